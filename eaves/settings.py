"""Django's settings. Whatever an administrator may change comes from the environment."""

import os
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import rasterio
import shapely

from core.threads import HAS_GPU
from eaves import postgres
from eaves.languages import CATALOGUES, offered_languages
from eaves.paths import ASSETS, DATA_DIR, private_folder, secret_key
from eaves.policy import content_security_policy
from eaves.storage import storage

DEBUG = False
SECRET_KEY = os.environ.get("EAVES_SECRET_KEY") or secret_key()

# Addresses

PUBLIC_URL = urlsplit(os.environ.get("EAVES_PUBLIC_URL", ""))
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("EAVES_HOSTS", "").split()]
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(PUBLIC_URL.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
if PUBLIC_URL.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Short, since it binds every port of the host, and too short for browsers' preload lists.
    SECURE_HSTS_SECONDS = int(os.environ.get("EAVES_HSTS_SECONDS", "3600"))
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SESSION_COOKIE_NAME = "eaves_session"
CSRF_COOKIE_NAME = "eaves_csrf"

# The application

ROOT_URLCONF = "eaves.urls"
INSTALLED_APPS = [
    "frontend",
    "imagery",
    "imagery.review",
    "imagery.training",
    "retrieval",
    "buildings",
    "buildings.corrections",
    "buildings.districts",
    "buildings.editions",
    "buildings.lookalikes",
    "core",
    "core.people",
    "core.versions",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "channels_postgres",
    "django_q",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "leaflet",
    "rest_framework",
    "rest_framework_gis",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.gis",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "core.people.tls.assume_tls",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.people.access.RoleMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
MODEL_KINDS = {
    "use": "buildings.retraining.kinds.USE",
    "detector": "imagery.training.kinds.DETECTOR",
    "shape": "buildings.retraining.kinds.SHAPE",
}
TIME_ZONE = "UTC"
LOCALE_PATHS = [CATALOGUES]
LANGUAGES = [(code, code) for code in offered_languages()]
LANGUAGE_CODE = LANGUAGES[0][0]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {
        # asyncio would print a traceback for each tile that a moving map no longer waits for.
        "unless_abandoned": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: "CancelledError exception in shield" not in str(record.msg),
        }
    },
    "handlers": {"terminal": {"class": "logging.StreamHandler", "filters": ["unless_abandoned"]}},
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    # These two warn of every refused request, and of every announcement that no page hears.
    "loggers": {"django": {"level": "ERROR"}, "channels_postgres": {"level": "ERROR"}},
}

# Accounts

AUTH_USER_MODEL = "core.User"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "map"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60  # Also the life of a sign-in link.
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
OIDC = {
    "url": os.environ.get("EAVES_OIDC_URL", "").rstrip("/"),
    "name": os.environ.get("EAVES_OIDC_NAME", ""),
    "admits_newcomers": not os.environ.get("EAVES_OIDC_ADDED_ONLY"),
}
_provider = {
    "provider_id": "oidc",
    "client_id": os.environ.get("EAVES_OIDC_CLIENT_ID", ""),
    "secret": os.environ.get("EAVES_OIDC_SECRET", ""),
    "settings": {
        "server_url": OIDC["url"],
        "oauth_pkce_enabled": True,
        # The standard's default. allauth would guess the other from what the provider offers.
        "token_auth_method": os.environ.get("EAVES_OIDC_AUTH_METHOD", "client_secret_basic"),
    },
}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider] if OIDC["url"] else []}}
SOCIALACCOUNT_ADAPTER = "core.people.oidc.Adapter"

# The database, which also carries the job queue and the live updates

_database = dj_database_url.parse(
    os.environ.get("DATABASE_URL") or postgres.url(),
    engine="django.contrib.gis.db.backends.postgis",
)
# Either end then notices within a minute that the other's machine is gone. PostgreSQL would
# otherwise keep a dead worker's locks for two hours.
_keepalives = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_of_server = " ".join(f"-c tcp_{name}={value}" for name, value in _keepalives.items())
_database["OPTIONS"] = {**_keepalives, "options": _of_server, **_database.get("OPTIONS", {})}
# `up` asks only the web server to pool. django-q2 forks, so its processes keep a connection each.
_pool: dict[str, Any] = {
    "OPTIONS": {**_database["OPTIONS"], "pool": {"min_size": 2, "max_size": 16}}
}
_reuse = _pool if os.environ.get("EAVES_POOL") else {"CONN_MAX_AGE": None}
DATABASES = {
    "default": {**_database, **_reuse, "CONN_HEALTH_CHECKS": True},
    "channels_postgres": {**_database, "TEST": {"MIRROR": "default"}},
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CHANNEL_LAYERS = {
    "default": {
        "BACKEND": "channels_postgres.core.PostgresChannelLayer",
        "CONFIG": {
            **_database,
            "TIME_ZONE": TIME_ZONE,
            "group_expiry": 24 * 60 * 60,
            "PSYCOPG_OPTIONS": {"min_size": 1, "max_size": 2},
        },
    }
}
_WEEK_SECONDS = 7 * 24 * 60 * 60
Q_CLUSTER = {
    "name": "eaves",
    "cluster_name": "cpu",
    "orm": "default",
    # Two, so that a preview or a download need not wait for a long job.
    "workers": int(os.environ.get("EAVES_WORKERS", "2")),
    # A worker with a GPU looks more often, so that a call seldom goes to one that leaves it.
    "ALT_CLUSTERS": {"gpu": {"workers": 1, "poll": 0.1 if HAS_GPU else 1}},
    "daemonize_workers": False,  # Each starts a child for its job.
    "queue_limit": 1,
    "poll": 0.1,
    # Eaves' own job row decides what has failed and what runs again.
    "timeout": _WEEK_SECONDS,
    "retry": _WEEK_SECONDS + 60,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 0,
    "scheduler": False,
    "log_level": "ERROR",
}
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}


def _bundled(package: ModuleType, library: str) -> str | None:
    """A library that came in a package's wheel. Without one, GeoDjango takes the system's."""
    folder = Path(package.__path__[0]).with_suffix(".libs")
    return next(map(str, folder.glob(f"{library}-*")), None)


GDAL_LIBRARY_PATH = _bundled(rasterio, "libgdal")
GEOS_LIBRARY_PATH = _bundled(shapely, "libgeos_c")

# Files

MEDIA_ROOT = private_folder("files")
STORAGES = {
    "default": storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_TEMP_DIR = private_folder("scratch")
MODELS_DIR = DATA_DIR / "models"
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

# The API and the map

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.people.authentication.TokenInHeader",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.people.access.ByRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "core.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "core.openapi.Schema",
    "DEFAULT_METADATA_CLASS": None,  # OPTIONS would want one serializer of each view.
    "UNICODE_JSON": False,  # An error may quote input that UTF-8 cannot encode.
    "EXCEPTION_HANDLER": "core.rest.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Eaves",
    "DESCRIPTION": "Everything that the pages do. Send `Authorization: Token KEY`.",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["core.people.access.ByRole"],
    # The page draws only the routes in view, so the browser's own search misses the rest.
    # Deep links would put a link inside each button, where a screen reader cannot reach it.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False, "filter": True},
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "Use": "buildings.models.USES",
        "Holds": "buildings.models.Layer.Holds",
        "Contents": "buildings.serializers.CONTENTS",
        "Shape": "buildings.models.SHAPES",
        "Basis": "buildings.districts.serializers.BASES",
        "Fate": "buildings.editions.models.FATES",
        "Ours": "buildings.editions.models.OUTCOMES",
        "Topology": "retrieval.models.TOPOLOGIES",
        "UpAxis": "retrieval.models.AXES",
        "QueryState": "retrieval.serializers.QUERY_STATES",
        "StateEnum": "core.models.Job.State",
        "TrainingMethodId": "imagery.training.models.METHOD_CHOICES",
        "TrainingBands": "imagery.training.serializers.TRAINING_BANDS",
        "TrainingSource": "imagery.training.models.StoredSet.Origin",
        "Suspicion": "imagery.training.models.Suspect.Suspicion",
        "CollectionState": "imagery.models.Collection.State",
        "ComparisonState": "imagery.review.models.Comparison.State",
        "CaseChange": "imagery.review.models.Case.Kind",
        "CaseState": "imagery.review.models.Case.State",
        "CaseOrigin": "imagery.review.models.Case.Origin",
        "CaseOrder": "imagery.review.case_serializers.CASE_ORDERS",
        "Effect": "imagery.review.models.Decision.Effect",
        "CaseVerdict": "imagery.review.models.Decision.Verdict",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
MAP_BACKGROUND = {
    "url": os.environ.get("EAVES_BACKGROUND_URL", ""),
    "attribution": os.environ.get("EAVES_BACKGROUND_ATTRIBUTION", ""),
}
SECURE_CSP = content_security_policy(MAP_BACKGROUND["url"])

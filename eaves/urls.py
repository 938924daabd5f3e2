from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

import buildings.urls
import core.urls
import imagery.urls
import retrieval.urls
from core.jobs.live import JobsConsumer
from core.people.sockets import signed_in_only

admin.site.site_header = admin.site.site_title = "Eaves administration"

api = DefaultRouter(use_regex_path=False)
api.include_format_suffixes = False
APPS = (core.urls, buildings.urls, imagery.urls, retrieval.urls)
api.registry = [route for app in APPS for route in app.router.registry]
reference = SpectacularSwaggerSplitView.as_view(template_name="api_docs.html")

urlpatterns = [
    path("", include("frontend.urls")),
    *(path("", include(app)) for app in APPS),
    path("api/", include(api.urls)),
    path("api/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/docs/", reference, name="api-docs"),
    path("admin/login/", RedirectView.as_view(pattern_name=settings.LOGIN_REDIRECT_URL)),
    path("admin/", admin.site.urls),
]
SOCKETS = [path("ws/jobs/", JobsConsumer.as_asgi())]
websockets = signed_in_only(URLRouter([*SOCKETS, re_path("", WebsocketDenier.as_asgi())]))

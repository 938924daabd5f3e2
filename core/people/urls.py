from django.urls import path
from rest_framework.routers import SimpleRouter

from core.people import api, oidc

router = SimpleRouter()
router.register("people", api.PersonViewSet, "person")
router.register("tokens", api.TokenViewSet, "token")

urlpatterns = [
    path("sign-in/oidc/", oidc.start, name="oidc"),
    path(
        "sign-in/oidc/callback/",
        oidc.finish,
        {"provider_id": oidc.PROVIDER},
        "openid_connect_callback",
    ),
]

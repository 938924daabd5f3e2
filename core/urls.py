from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path
from rest_framework.routers import SimpleRouter

from core import api, views
from core.versions import urls as versions

router = SimpleRouter()
router.register("uploads", api.UploadViewSet, "upload")
router.register("jobs", api.JobViewSet, "job")
router.register("tokens", api.TokenViewSet, "token")
router.registry += versions.router.registry

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("sign-in/", LoginView.as_view(template_name="sign_in.html"), name="login"),
    path("sign-in/<int:user_id>/<token>", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("password/", views.PasswordView.as_view(), name="password"),
]

from django.contrib.auth.views import LogoutView
from django.urls import path
from rest_framework.routers import SimpleRouter

from core import api, views
from core.people import urls as people
from core.versions import urls as versions

router = SimpleRouter()
router.register("uploads", api.UploadViewSet, "upload")
router.register("jobs", api.JobViewSet, "job")
router.registry += people.router.registry + versions.router.registry

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("sign-in/", views.SignInView.as_view(), name="login"),
    path("sign-in/<int:user_id>/<token>", views.sign_in_by_link, name="sign-in-link"),
    path("welcome/<uidb64>/<token>/", views.InvitationView.as_view(), name="invitation"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("password/", views.PasswordView.as_view(), name="password"),
    *people.urlpatterns,
]

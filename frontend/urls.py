from django.urls import path

from frontend import views

urlpatterns = [
    path("", views.app, name="map"),
    path("data/", views.app, name="data"),
    path("library/", views.app, name="library"),
]

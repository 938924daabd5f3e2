from django.urls import path
from django.views.i18n import JavaScriptCatalog

from frontend import views

urlpatterns = [
    path("", views.app, name="map"),
    path("data/", views.app, name="data"),
    path("summary/", views.app, name="summary"),
    path("review/", views.app, name="review"),
    path("models/", views.app, name="models"),
    path("library/", views.app, name="library"),
    path("people/", views.app, name="people"),
    path("catalogue.js", JavaScriptCatalog.as_view(packages=["frontend"]), name="catalogue"),
]

from django.urls import path

from imagery.handover import api, views

urlpatterns = [
    path("api/layers/<int:id>/handover/", api.HandoverView.as_view()),
    path("print/cases/<int:id>/", views.case_sheet, name="case-sheet"),
    path("print/cases/<int:id>/<slug:flight>.jpg", views.picture, name="case-sheet-picture"),
    path("print/comparisons/<int:id>/", views.site_visits, name="site-visits"),
]

from django.urls import path
from rest_framework.routers import SimpleRouter

from retrieval import api

router = SimpleRouter()
router.register("library", api.LibraryViewSet, "entry")
router.register("queries", api.QueryViewSet, "query")

urlpatterns = [path("api/library/tiles/<int:z>/<int:x>/<int:y>.mvt", api.PlaceTileView.as_view())]

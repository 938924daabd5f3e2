from django.urls import path
from rest_framework.routers import SimpleRouter

from buildings import api

router = SimpleRouter()
router.register("previews", api.PreviewViewSet, "preview")
router.register("layers", api.LayerViewSet, "layer")
router.register("buildings", api.BuildingViewSet, "building")

TILE = "<int:z>/<int:x>/<int:y>.mvt"
urlpatterns = [
    path(f"api/layers/<int:id>/tiles/{TILE}", api.BuildingTileView.as_view()),
    path(f"api/layers/<int:id>/background/{TILE}", api.BackgroundTileView.as_view()),
]

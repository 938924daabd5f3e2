from django.urls import path
from rest_framework.routers import SimpleRouter

from buildings import api
from buildings.corrections import urls as corrections
from buildings.districts import urls as districts
from buildings.editions import urls as editions
from buildings.lookalikes import urls as lookalikes
from buildings.ogc import urls as ogc
from buildings.register import urls as register
from buildings.retraining import urls as retraining
from buildings.surroundings import urls as surroundings

router = SimpleRouter()
router.register("previews", api.PreviewViewSet, "preview")
router.register("layers", api.LayerViewSet, "layer")
router.register("buildings", api.BuildingViewSet, "building")
for part in (corrections, districts, editions, lookalikes, register, retraining, surroundings):
    router.registry += part.router.registry

TILE = "<int:z>/<int:x>/<int:y>.mvt"
urlpatterns = [
    path(f"api/layers/<int:id>/tiles/{TILE}", api.BuildingTileView.as_view()),
    path(f"api/layers/<int:id>/background/{TILE}", api.BackgroundTileView.as_view()),
    *ogc.urlpatterns,
]

from rest_framework.routers import SimpleRouter

from buildings.corrections import api

router = SimpleRouter()
router.register("buildings", api.BuildingCorrectionViewSet, "building-correction")
router.register("layers", api.LayerCorrectionViewSet, "layer-correction")
router.register("changes", api.ChangeViewSet, "change")

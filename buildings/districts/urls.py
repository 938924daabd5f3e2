from rest_framework.routers import SimpleRouter

from buildings.districts import api

router = SimpleRouter()
router.register("layers", api.LayerSummaryViewSet, "layer-summary")
router.register("buildings", api.BuildingResidentsViewSet, "building-residents")
router.register("districts", api.DistrictViewSet, "district")

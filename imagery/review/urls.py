from django.urls import path
from rest_framework.routers import SimpleRouter

from imagery.review import api

router = SimpleRouter()
router.register("comparisons", api.ComparisonViewSet, "comparison")
router.register("comparisons", api.QueueViewSet, "comparison-queue")
router.register("layers", api.LayerAttributesViewSet, "layer-attributes")
router.register("cases", api.CaseViewSet, "case")
router.register("batches", api.BatchViewSet, "batch")

urlpatterns = [
    path("api/comparisons/<int:id>/tiles/<int:z>/<int:x>/<int:y>.mvt", api.CaseTileView.as_view()),
]

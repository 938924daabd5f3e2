from django.urls import include, path
from rest_framework.routers import SimpleRouter

from imagery import api, xyz
from imagery.review import urls as review
from imagery.training import urls as training

router = SimpleRouter()
router.register("collections", api.CollectionViewSet, "collection")
router.register("detectors", api.DetectorViewSet, "detector")
router.registry += review.router.registry + training.router.registry

urlpatterns = [
    *review.urlpatterns,
    path("api/collections/<int:id>/tiles/<int:z>/<int:x>/<int:y>", api.ImageTileView.as_view()),
    path("ogc/imagery/<int:collection>/tiles/<int:z>/<int:x>/<int:y>", xyz.XyzTileView.as_view()),
    path("ogc/imagery/<int:collection>/tiles.json", xyz.XyzTileJsonView.as_view()),
    path("", include("imagery.handover.urls")),
]

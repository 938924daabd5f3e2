from rest_framework.routers import SimpleRouter

from buildings.surroundings import api

router = SimpleRouter()
router.register("buildings", api.PlacesViewSet, "building-places")

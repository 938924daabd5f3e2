from rest_framework.routers import SimpleRouter

from buildings.editions import api

router = SimpleRouter()
router.register("editions", api.EditionViewSet, "edition")

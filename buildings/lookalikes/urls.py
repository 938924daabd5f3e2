from rest_framework.routers import SimpleRouter

from buildings.lookalikes import api

router = SimpleRouter()
router.register("lookalikes", api.LookalikeViewSet, "lookalike")

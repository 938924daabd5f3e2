from rest_framework.routers import SimpleRouter

from buildings.register import api

router = SimpleRouter()
router.register("layers", api.RegisterViewSet, "layer-register")

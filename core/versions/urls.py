from rest_framework.routers import SimpleRouter

from core.versions import api

router = SimpleRouter()
router.register("models", api.ModelTaskViewSet, "model")
router.register("versions", api.VersionViewSet, "version")

from rest_framework.routers import SimpleRouter

from buildings.retraining import api

router = SimpleRouter()
router.register("retraining", api.RetrainingViewSet, "retraining")

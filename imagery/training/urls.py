from rest_framework.routers import SimpleRouter

from imagery.training import api

router = SimpleRouter()
router.register("training-methods", api.TrainingMethodViewSet, "training-method")
router.register("training-sets", api.TrainingSetViewSet, "training-set")
router.register("training-runs", api.TrainingRunViewSet, "training-run")
router.register("suspects", api.SuspectViewSet, "suspect")
router.register("exams", api.ExamPictureViewSet, "exam")
router.register("masks", api.MaskViewSet, "mask")
router.register("mask-previews", api.MaskPreviewViewSet, "mask-preview")

from django.urls import path

from buildings.ogc import api, tiles
from buildings.ogc.service import ID_PREFIX

LAYER = f"ogc/collections/{ID_PREFIX}<int:layer>"
urlpatterns = [
    path("ogc/", api.LandingView.as_view()),
    path("ogc/api", api.DefinitionView.as_view()),
    path("ogc/conformance", api.ConformanceView.as_view()),
    path("ogc/collections", api.CollectionsView.as_view()),
    path(LAYER, api.CollectionView.as_view()),
    path(f"{LAYER}/schema", api.SchemaView.as_view()),
    path(f"{LAYER}/queryables", api.QueryablesView.as_view()),
    path(f"{LAYER}/items", api.FeaturesView.as_view()),
    path(f"{LAYER}/items/<int:building>", api.FeatureView.as_view()),
    path(f"{LAYER}/tiles/<int:z>/<int:x>/<int:y>.mvt", tiles.BuildingTileView.as_view()),
    path(f"{LAYER}/tiles.json", tiles.TileJsonView.as_view()),
    path(f"{LAYER}/style.json", tiles.StyleView.as_view()),
]

"""Which stored layers surround which."""

from django.contrib.gis.geos import Polygon
from django.db.models import Exists, OuterRef

from buildings.context import MARGIN_DEGREES
from buildings.models import Feature, Layer, LayerQuerySet

# The model looks a kilometre around a building. This is more, as far north as there are cities.
REACH_DEGREES = 0.03


def widened(geometry: Polygon, degrees: float = MARGIN_DEGREES) -> Polygon:
    west, south, east, north = geometry.extent
    return Polygon.from_bbox((west - degrees, south - degrees, east + degrees, north + degrees))


def own_layers_around(layer: Layer) -> LayerQuerySet:
    """The layers of POIs, roads and land use that have anything near a layer, oldest first."""
    reach = widened(layer.extent, REACH_DEGREES)
    near = Feature.objects.filter(layer=OuterRef("pk"), geometry__bboverlaps=reach)
    own = Layer.objects.live().exclude(holds=Layer.Holds.BUILDINGS)
    return own.filter(Exists(near), extent__bboverlaps=reach).defer("flaws").order_by("id")


def sources_of(layer: Layer) -> list[Layer]:
    """A layer's extract, unless that has been deleted, and then the city's own layers."""
    chosen = [layer.context_id] if layer.context_id else []
    extract = Layer.objects.live().filter(pk__in=chosen).defer("flaws")
    return [*extract, *own_layers_around(layer)]


def layers_surrounded_by(source: Layer) -> list[Layer]:
    """The layers of buildings that a source's coming or going changes."""
    layers = Layer.objects.live().filter(building_count__gt=0).defer("flaws")
    near = layers.filter(extent__bboverlaps=widened(source.extent, REACH_DEGREES))
    reaches = {layer: widened(layer.extent, REACH_DEGREES) for layer in near}
    features = source.features
    return [each for each in near if features.filter(geometry__bboverlaps=reaches[each]).exists()]

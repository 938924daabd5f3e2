"""Footprints in metres, and the ways in which the same one may be drawn."""

import numpy as np
import shapely
from hypothesis import strategies as st
from shapely import affinity, box

BLOCK = box(0, 0, 30, 20)
COURT = BLOCK - box(6, 6, 14, 13)
ELL = box(0, 0, 30, 20) - box(9, 8, 30, 20)
FOOTPRINTS = [
    BLOCK,
    COURT,
    ELL,
    box(0, 0, 90, 6),
    box(0, 0, 30, 24) - box(8, 8, 20, 24),
    box(0, 0, 20, 8) | box(14, 8, 38, 15),
    shapely.MultiPolygon([box(0, 0, 20, 10), box(24, 0, 30, 7)]),
]


def _from_vertex(ring, first):
    return np.roll(shapely.get_coordinates(ring)[:-1], first, axis=0)


@st.composite
def redrawn(draw, outline):
    """Turned, scaled, moved, perhaps mirrored, with extra vertices and another first vertex."""
    dense = shapely.segmentize(outline, draw(st.sampled_from([0.7, 5, 100])))
    first = draw(st.integers(0, 50))
    parts = [
        shapely.Polygon(_from_vertex(part.exterior, first), part.interiors)
        for part in shapely.get_parts(dense)
    ]
    scale, mirror = draw(st.floats(0.1, 10)), draw(st.sampled_from([1, -1]))
    scaled = affinity.scale(shapely.MultiPolygon(parts), scale * mirror, scale)
    return affinity.translate(affinity.rotate(scaled, draw(st.floats(0, 360))), 4e5, 6e6)


pairs = st.sampled_from(FOOTPRINTS).flatmap(lambda each: st.tuples(st.just(each), redrawn(each)))

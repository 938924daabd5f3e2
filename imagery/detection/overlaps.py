"""Makes outlines give way to each other, so that no ground belongs to two buildings."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries
from core.polygons import largest_parts


def separate(polygons: Geometries, confidences: Floats) -> Geometries:
    """Cut from each polygon what a more confident one covers, and keep its largest part.

    A polygon with nothing left is empty. Ties go by position, so the order given does not matter.
    """
    rank = np.argsort(np.lexsort((*shapely.bounds(polygons).T, confidences)))
    loser, winner = shapely.STRtree(polygons).query(polygons)
    in_turn = np.lexsort((-rank[winner], loser))
    in_turn = in_turn[(rank[loser] < rank[winner])[in_turn]]
    in_turn = in_turn[shapely.intersects(polygons[loser[in_turn]], polygons[winner[in_turn]])]
    loser, winner = loser[in_turn], winner[in_turn]

    left = polygons.copy()
    turns = np.arange(len(loser)) - np.searchsorted(loser, loser)
    for turn in np.unique(turns):
        now = turns == turn
        left[loser[now]] = shapely.difference(left[loser[now]], polygons[winner[now]])
    return largest_parts(left)

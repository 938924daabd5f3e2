"""QDAH as the paper gives it, from every pair of pixels. The tests take it as their reference."""

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from core.arrays import Floats, Mask
from retrieval.descriptors.inner_distances import TOLERANCE_PX
from retrieval.descriptors.qdah import coarse, qdah_of


def all_inner_distances(mask: Mask) -> Floats:
    """Between all set pixels, in the order of `np.argwhere`."""
    tree = KDTree(np.argwhere(mask))
    steps = tree.sparse_distance_matrix(tree, TOLERANCE_PX * 1.001, output_type="coo_matrix")
    return dijkstra(steps.tocsr())


def all_pairs_qdah(silhouette: Mask) -> Floats:
    mask = coarse(silhouette)
    inner = squareform(all_inner_distances(mask), checks=False)
    return qdah_of(mask, inner / pdist(np.argwhere(mask)))

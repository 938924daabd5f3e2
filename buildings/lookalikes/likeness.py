"""Lays outlines over a query as well as they fit, and ranks them by how much they then share."""

import numpy as np
import shapely

from buildings.lookalikes.harmonics import Harmonics, harmonics, standardised
from core.arrays import Floats, Geometries, Integers, Mask

RADII_SIZES = np.geomspace(0.2, 6, 24)
ORDERS, STEPS = 24, 256
TURNS = 360
SPARE_CANDIDATES = 300  # How many more than are wanted the vectors should offer.
# A small courtyard hardly changes the overlap, yet it is the first thing that a person sees.
UNLIKE_COURTYARD_FACTOR = 0.8


def rank(
    query: shapely.Geometry, query_courtyards: int, outlines: Geometries, courtyards: Integers
) -> tuple[Integers, Floats, Geometries]:
    """Order planar outlines by likeness and, where that is the same to 1%, by nearness in area.

    Also gives each one's likeness, from 0 to 1, and how it lies on the standardised query.
    """
    laid, overlap = overlay(query, outlines)
    # By overlap alone, a plain block would beat a shape whose wings are only a little off.
    solidities = _solidity(outlines) / _solidity(np.array([query]))
    likeness = overlap * np.minimum(solidities, 1 / solidities)
    likeness[(courtyards > 0) != (query_courtyards > 0)] *= UNLIKE_COURTYARD_FACTOR
    unlike_size = abs(np.log(shapely.area(outlines) / query.area))
    likeness = likeness.round(2)
    return np.lexsort((unlike_size, -likeness)), likeness, laid


def overlay(query: shapely.Geometry, outlines: Geometries) -> tuple[Geometries, Floats]:
    """Standardise planar outlines, and turn and mirror each to fit the standardised query.

    Gives them as they then lie, and their intersection over union with it.
    """
    standard = standardised(np.append(outlines, np.array([query])))
    series = harmonics(standard, RADII_SIZES, ORDERS, STEPS).astype(complex)
    mirrored, angle = _best_poses(series[-1], series[:-1])

    coordinates, owner = shapely.get_coordinates(standard[:-1], return_index=True)
    points = coordinates.view(complex).ravel()
    points = np.where(mirrored[owner], points.conj(), points)
    points *= np.exp(1j * angle)[owner]
    shapely.set_coordinates(standard[:-1], np.column_stack([points.real, points.imag]))
    # Rounding can make a wall that touched another cross it.
    laid = shapely.make_valid(standard, method="structure", keep_collapsed=False)
    common = shapely.area(shapely.intersection(laid[:-1], laid[-1]))
    return laid[:-1], common / (2 - common)


def _solidity(outlines: Geometries) -> Floats:
    return shapely.area(outlines) / shapely.area(shapely.convex_hull(outlines))


def _best_poses(query: Harmonics, series: Harmonics) -> tuple[Mask, Floats]:
    """Whether to mirror each, and its turn in radians: the peak of the cross-correlation."""
    spectra = (np.stack([series, series.conj()], axis=1) * query.conj()).sum(axis=2)
    shared = np.fft.irfft(spectra, TURNS)
    mirrored, turn = np.divmod(shared.reshape(len(series), 2 * TURNS).argmax(axis=1), TURNS)
    # A terrace needs a finer angle than a step, so take the top of a parabola through three.
    before, peak, after = (
        shared[range(len(series)), mirrored, (turn + n) % TURNS] for n in (-1, 0, 1)
    )
    bend = 2 * peak - before - after
    shift = np.divide(after - before, 2 * bend, out=np.zeros_like(bend), where=bend > 0)
    return mirrored > 0, 2 * np.pi * (turn + shift) / TURNS

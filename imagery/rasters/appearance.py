"""Deciding band roles and a stretch for all sheets of a kind, from one sample of their pixels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Integers
from core.errors import EavesError
from imagery.rasters.bands import LIGHT, fit_chosen, infer_roles
from imagery.rasters.decoding import decode, fill_values, is_filled
from imagery.rasters.grid import Box, overlap, shifted
from imagery.rasters.lattice import Lattice, find_lattices
from imagery.rasters.sheet import Sheet
from imagery.rasters.stretch import UNIT, fit_stretch

CELL_PIXELS = 128
# 8-bit imagery needs a look. Deeper imagery needs percentiles.
CELLS_FOR_8_BITS, CELLS_FOR_MORE = 24, 128
# Cells far from each other, in a large flight, are picked on a coarser grid.
MAX_LISTED_CELLS = 100_000
MAX_CLASS_COLOURS = 15
GOLDEN_RATIO = (5**0.5 - 1) / 2


def with_appearance(sheets: Sequence[Sheet], chosen: tuple[str, ...] | None) -> list[Sheet]:
    """Replace the roles that tags claim by the final ones, and add the stretch."""
    kinds = defaultdict(list)
    for sheet in sheets:
        kinds[sheet.dtype, sheet.bands].append(sheet)
    roles, pooled = {}, defaultdict(list)
    for (dtype, tagged), members in kinds.items():
        name = members[0].path.name
        # A band that is tagged as alpha may be anything, so nothing is hidden by it yet.
        unmasked = tuple("none" if role == "alpha" else role for role in tagged)
        sample = _sample([replace(sheet, bands=unmasked) for sheet in members])
        if members[0].palette and 1 < len(np.unique(sample, axis=0)) <= MAX_CLASS_COLOURS:
            raise EavesError(
                f"{name} has only a few flat colours, so it is a map of classes, such as land "
                "cover. Give an aerial or satellite photograph."
            )
        final = roles[dtype, tagged] = (
            fit_chosen(name, chosen, tagged, sample)
            if chosen
            else infer_roles(name, tagged, sample)
        )
        shown = sample[:, final.index("alpha")] > 0 if "alpha" in final else True
        for fill in fill_values(members[0]):
            shown = shown & ~is_filled(sample, final, fill)
        # Sheets at the edge of a flight may have an alpha band, and must match those without.
        light = _light(final)
        pooled[dtype, light].append(sample[shown][:, [final.index(role) for role in light]])
    curves = {key: fit_stretch(np.concatenate(parts), key[1]) for key, parts in pooled.items()}

    def settled(sheet: Sheet) -> Sheet:
        final = roles[sheet.dtype, sheet.bands]
        by_role = curves[sheet.dtype, _light(final)]
        stretch = tuple(by_role.get(role, UNIT) for role in final) if by_role else ()
        return replace(sheet, bands=final, stretch=stretch)

    return [settled(sheet) for sheet in sheets]


def _light(roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(role for role in LIGHT if role in roles)


def _sample(sheets: list[Sheet]) -> NDArray:
    """Pixels, one a row, from cells that are the same however the scene is cut into sheets."""
    lattices = find_lattices(sheets)
    area = sum(sheet.width * sheet.height for sheet in sheets)
    spacing = CELL_PIXELS * max(int((area / MAX_LISTED_CELLS) ** 0.5 / CELL_PIXELS), 1)
    cells = np.concatenate([_cells(lattice, n, spacing) for n, lattice in enumerate(lattices)])
    count = CELLS_FOR_8_BITS if sheets[0].dtype == "uint8" else CELLS_FOR_MORE
    if len(cells) > count:
        # One from each run of cells, at a place that does not fall into step with the rows.
        places = np.arange(count) + np.arange(count) * GOLDEN_RATIO % 1
        cells = cells[(places * len(cells) / count).astype(int)]
    parts = [
        part
        for number, top, left in cells.tolist()
        for part in _read(lattices[number], (left, top, left + CELL_PIXELS, top + CELL_PIXELS))
    ]
    return np.concatenate([np.empty((0, len(sheets[0].bands)), sheets[0].dtype), *parts])


def _cells(lattice: Lattice, number: int, spacing: int) -> Integers:
    """The lattice's number, and the top and left, of each cell that starts on a sheet."""
    firsts = -(-lattice.boxes // spacing)
    cells = [np.mgrid[top:bottom, left:right].reshape(2, -1) for left, top, right, bottom in firsts]
    corners = np.unique(np.hstack(cells).T, axis=0) * spacing
    return np.column_stack([np.full(len(corners), number), corners])


def _read(lattice: Lattice, cell: Box) -> Iterator[NDArray]:
    for sheet, place in lattice.sheets_in(cell):
        if box := overlap(shifted(cell, -place[0], -place[1]), sheet.box):
            values, valid = decode(sheet, sheet.levels[0], box)
            yield values.reshape(valid.size, -1).compress(valid.ravel(), axis=0)

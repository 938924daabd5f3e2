"""What the method is given: a stored layer as one side of a comparison, and the height models."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from buildings import attributes, store
from buildings.models import Layer
from buildings.records import texts
from buildings.selection import select
from core import uploads
from core.arrays import Integers
from core.errors import EavesError
from imagery import detectors
from imagery.changes.finding import LeaveOut, Side, confidences_in, listed
from imagery.changes.heights import HeightModel, open_heights
from imagery.detection.detector import Detector, load_detector
from imagery.models import Collection, Detection
from imagery.mosaics import mosaic_of
from imagery.review import columns
from imagery.review.models import detection_of

type Options = dict[str, Any]


def read_register(layer: Layer, options: Options) -> tuple[Integers, Side, LeaveOut]:
    rules = options.get("leave_out_values", [])
    ids, side, table = _read(layer, needs_attributes=bool(rules))
    masks = [listed(texts(table, rule["column"]), rule["values"]) for rule in rules]
    leave_out = LeaveOut(
        footprints=np.any(masks, axis=0) if masks else None,
        below_m2=options["leave_out_below_m2"],
        within=shapely.from_wkt(options.get("leave_out_area") or None),
    )
    return ids, side, leave_out


def read_roofs(layer: Layer, collection: Collection | None) -> Side:
    """`collection` is the imagery that imported roofs came from, if it is here."""
    _, side, _ = _read(layer)
    if collection and not detection_of(layer):
        return replace(side, mosaic=mosaic_of(collection), detector=_load(""))
    return side


def read_heights(options: Options, scratch: Path) -> HeightModel | None:
    if not options.get("surface"):
        return None
    surface, terrain = (
        uploads.lay_side_by_side([*map(uploads.by_id, options.get(part, []))], scratch / part)
        for part in ("surface", "terrain")
    )
    return open_heights(
        surface,
        terrain,
        crs=options.get("height_crs") or None,
        unit=options.get("height_unit"),
        is_older=options["heights_are_older"],
        unpack_to=scratch / "unpacked",
    )


def _read(layer: Layer, needs_attributes: bool = False) -> tuple[Integers, Side, pa.Table]:
    """The source's table comes empty unless it is needed, since it takes longest to read."""
    table, detection = attributes.read_schema(layer.schema).empty_table(), detection_of(layer)
    needs_attributes |= not detection and confidences_in(table) is not None
    buildings = select(layer).annotate(json=store.ATTRIBUTES_AS_TEXT)
    names = ("id", "detection_confidence", *["json"] * needs_attributes)
    rows = columns.read(buildings, *names, outline="geometry")
    if needs_attributes:
        table = store.source_columns(layer, rows["json"])
    side = _detected(rows, detection) if detection else Side(rows["outline"], confidences_in(table))
    return rows["id"].astype(int), side, table


def _detected(rows: columns.Table, detection: Detection) -> Side:
    """With the imagery and the detector that found the roofs, as far as they are still here."""
    collection, mosaic, detector = detection.collection, None, None
    if collection and collection.revision == detection.collection_revision:
        mosaic = mosaic_of(collection)
        with suppress(EavesError):
            if detectors.find(detection.detector).card.version == detection.version:
                detector = _load(detection.detector)
    searched = detection.area if mosaic else detection.ground or detection.area
    area = shapely.from_wkb(bytes(searched.wkb)) if searched else None
    confidences = rows["detection_confidence"].astype(float)
    return Side(rows["outline"], confidences, mosaic=mosaic, detector=detector, area=area)


def _load(id: str) -> Detector:
    with detectors.find(id).folder() as folder:
        return load_detector(folder)

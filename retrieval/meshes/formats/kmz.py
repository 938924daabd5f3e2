"""KMZ: COLLADA models, and the KML that puts each on Earth."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from core.errors import EavesError
from retrieval.meshes.files import File, unzipped
from retrieval.meshes.formats import collada, xml
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.formats.xml import Element
from retrieval.meshes.mesh import Mesh, Placement

PLACEMARK_NAME = "normalize-space(ancestor::*[local-name()='Placemark']/*[local-name()='name'])"


def read(file: File) -> Iterator[RawModel]:
    with unzipped(file) as files:
        placed = [
            (kml, model)
            for kml in files
            if kml.suffix == ".kml"
            for model in xml.parse(kml.read()).iter("{*}Model")
        ]
        loose = [] if placed else [each for each in files if each.suffix == ".dae"]
        if not (placed or loose):
            raise EavesError("It holds no 3D model. A KMZ needs a COLLADA (.dae) file in it.")
        for dae in loose:
            yield replace(next(collada.read(dae)), part=dae.name if len(loose) > 1 else "")
        for number, (kml, model) in enumerate(placed, 1):
            raw = _placed(kml, model)
            # A lone placemark is mostly called "Model", and the file's own name says more.
            yield replace(raw, part=str(number)) if len(placed) > 1 else replace(raw, name="")


def _placed(kml: File, model: Element) -> RawModel:
    def number(group: str, name: str, default: float = 0.0) -> float:
        return float(model.findtext(f"{{*}}{group}/{{*}}{name}", "").strip() or default)

    dae = kml.beside(model.findtext("{*}Link/{*}href", ""))
    kml.allowance.spend(dae.size)  # Many placemarks may name one file.
    raw = next(collada.read(dae))
    scale = [number("Scale", axis, 1.0) for axis in ("xzy" if raw.up == "y" else "xyz")]
    raw = replace(raw, load=partial(_scaled, raw, scale), name=model.xpath(PLACEMARK_NAME))
    longitude, latitude = number("Location", "longitude"), number("Location", "latitude")
    heading = number("Orientation", "heading") % 360
    # SketchUp puts a model that has no location at 0, 0.
    if (longitude or latitude) and abs(longitude) <= 180 and abs(latitude) <= 90 and heading >= 0:
        return replace(raw, anchor=Placement(longitude, latitude, heading))
    return raw


def _scaled(raw: RawModel, scale: list[float]) -> Mesh:
    mesh = raw.load()
    return Mesh(mesh.vertices * np.array(scale), mesh.triangles)

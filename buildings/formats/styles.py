"""The QGIS styles that travel inside a GeoPackage."""

from xml.etree.ElementTree import Element, SubElement, tostring

import pyarrow as pa

from buildings.formats.handover import ACTIONS, is_handover
from buildings.palette import CHANGES, SHAPES, USES, Swatch

PALETTES = {"use": USES, "shape": SHAPES, "change": CHANGES}
UNCLASSIFIED = Swatch("Not classified", "#d9d9d9")
OUTLINE_MM = 0.06


def layer_styles(layer: str, geometry_column: str, names: list[str]) -> pa.Table:
    """The rows of QGIS's `layer_styles` table. The first is the one that the layer opens with."""
    palettes = {"action": ACTIONS} if is_handover(names) else PALETTES
    columns = [name for name in palettes if name in names]
    # Cases start with their `change`, whatever `use` the register brought along.
    columns.sort(key=lambda name: not name == names[0] == "change")
    rows = [
        {
            "f_table_catalog": "",
            "f_table_schema": "",
            "f_table_name": layer,
            "f_geometry_column": geometry_column,
            "styleName": f"By {column}",
            "styleQML": _qml(column, palettes[column]),
            "styleSLD": "",
            "useAsDefault": column == columns[0],
            "description": f"Buildings coloured by {column}",
            "owner": "",
            "ui": "",
            "update_time": "",
        }
        for column in columns
    ]
    return pa.Table.from_pylist(rows)


def _qml(column: str, palette: dict[str, Swatch]) -> str:
    root = Element("qgis", version="3.22.0", styleCategories="Symbology")
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=column)
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    # To QGIS, the empty value stands for all others.
    for number, (value, swatch) in enumerate((palette | {"": UNCLASSIFIED}).items()):
        name = str(number)
        SubElement(
            categories, "category", value=value, label=swatch.label, symbol=name, render="true"
        )
        symbol = SubElement(symbols, "symbol", name=name, type="fill", alpha="1")
        fill = SubElement(
            SubElement(symbol, "layer", {"class": "SimpleFill"}), "Option", type="Map"
        )
        settings = {"color": swatch.colour, "outline_color": "#404040", "outline_width": OUTLINE_MM}
        for key, setting in settings.items():
            SubElement(fill, "Option", name=key, value=str(setting), type="QString")
    return tostring(root, encoding="unicode")

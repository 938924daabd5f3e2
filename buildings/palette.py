"""The plain name and the colour of each class, shared by the map and the QGIS styles.

The colours come from Okabe and Ito's and Paul Tol's schemes, which colour-blind readers can
tell apart.
"""

from typing import NamedTuple


class Swatch(NamedTuple):
    label: str
    colour: str


USES = {
    "residential": Swatch("Residential", "#e69f00"),
    "non_residential": Swatch("Non-residential", "#0072b2"),
}
SHAPES = {
    "O": Swatch("O: compact block", "#ddcc77"),
    "I": Swatch("I: long block", "#88ccee"),
    "L": Swatch("L: one corner", "#117733"),
    "T": Swatch("T: a middle wing", "#cc6677"),
    "U": Swatch("U: two end wings", "#332288"),
    "Z": Swatch("Z: staggered", "#44aa99"),
    "H": Swatch("H: linked bars", "#882255"),
    "E": Swatch("E: three wings", "#aa4499"),
    "F": Swatch("F: two side wings", "#999933"),
    "Y": Swatch("Y: three arms", "#1a1a1a"),
    "other": Swatch("Other", "#8d8d8d"),
}
CHANGES = {
    "new": Swatch("New", "#0072b2"),
    "demolished": Swatch("Demolished", "#d55e00"),
    "modified": Swatch("Modified", "#f0e442"),
    "ambiguous": Swatch("Ambiguous", "#cc79a7"),
    "unchanged": Swatch("Unchanged", "#f2f2f2"),
    "not_observed": Swatch("Not observed", "#8d8d8d"),
}
CONFIDENCES = {
    "known": Swatch("Recorded or corrected", "#a9b1b7"),
    "high": Swatch("Sure: 90% or more", "#0072b2"),
    "medium": Swatch("Likely: 70 to 90%", "#eec643"),
    "low": Swatch("Unsure: under 70%", "#c23b00"),
}
LEGENDS = {"use": USES, "shape": SHAPES, "confidence": CONFIDENCES}
"""What the map can be coloured and filtered by."""

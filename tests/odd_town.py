"""A made-up town with a rule that the shipped model cannot know: its homes lie east to west."""

import numpy as np
import pyarrow as pa
import pyogrio
import shapely

COLUMNS = {"use": "kind", "residential": ["home"]}


def layout(side=20, spacing_m=90, seed=0):
    """Outlines in the Finnish grid, and which of them are homes."""
    random = np.random.default_rng(seed)
    x, y = np.mgrid[:side, :side].reshape(2, -1) * spacing_m + [[400_000], [6_700_000]]
    home = random.random(len(x)) < 0.65
    short, long = random.uniform([[8], [13]], [[11], [18]], (2, len(x)))
    return shapely.box(x, y, x + np.where(home, long, short), y + np.where(home, short, long)), home


def write(path, outlines, home, recorded=True):
    kinds = np.where(recorded, np.where(home, "home", "works"), "")
    table = pa.table({"kind": kinds, "geometry": shapely.to_wkb(outlines)})
    pyogrio.write_arrow(
        table, path, geometry_name="geometry", geometry_type="Polygon", crs="EPSG:3067"
    )
    return path

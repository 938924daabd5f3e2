"""A made-up register of houses in rows, whose later editions the tests write."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyogrio
import shapely
from pyproj import CRS

from core.crs import reproject
from tests import town

MEANINGS = {"id": "ref", "address": ["street"], "use": "kind", "residential": ["home"]}


def house(place, width=10, east=0):
    """Ten to a row, 20 m apart."""
    x, y = town.EAST + 20 * (place % 10) + east, town.NORTH + 20 * (place // 10)
    return shapely.box(x, y, x + width, y + 8)


def in_degrees(*outlines):
    return reproject(shapely.force_2d(list(outlines)), CRS(town.CRS), CRS(4326))


@dataclass
class Register:
    rows: dict = field(default_factory=dict)
    """By their place in the street."""

    @classmethod
    def of(cls, count):
        register = cls()
        for place in range(count):
            register.add(place)
        return register

    def add(self, place, **values):
        self.rows[place] = {
            "ref": f"{place + 1:03}",
            "street": f"Katu {place}",
            "kind": "shop" if place % 3 else "home",
            "construction_year": 1950 + place,
            "geometry": house(place),
        } | values

    def each(self, **changes):
        """Work out columns from each row."""
        for row in self.rows.values():
            row |= {name: change(row) for name, change in changes.items()}
        return self

    def without(self, *columns):
        self.rows = {
            place: {name: value for name, value in row.items() if name not in columns}
            for place, row in self.rows.items()
        }
        return self

    def only(self, places):
        self.rows = {place: self.rows[place] for place in places}
        return self

    def write(self, path, crs=town.CRS):
        names = dict.fromkeys(name for row in self.rows.values() for name in row)
        columns = {name: [row.get(name) for row in self.rows.values()] for name in names}
        geometry = reproject(shapely.force_2d(columns["geometry"]), CRS(town.CRS), CRS(crs))
        table = pa.table(columns | {"geometry": shapely.to_wkb(geometry)})
        options = {"GEOMETRY": "AS_WKT"} if path.suffix == ".csv" else {}
        path.unlink(missing_ok=True)
        pyogrio.write_arrow(
            table, path, geometry_name="geometry", geometry_type="Unknown", crs=crs, **options
        )
        return path

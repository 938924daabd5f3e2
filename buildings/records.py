"""What a source records about its buildings, read from the columns that the user names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from buildings.clues import Clues
from buildings.footprints import Footprints
from buildings.formats import osm
from buildings.formats.names import SOURCE_SUFFIX
from buildings.labels import NON_RESIDENTIAL, RESIDENTIAL, Labels, either
from buildings.type_words import type_named_by
from core.arrays import Floats, Texts
from core.errors import ChoiceError

OSM_RESIDENTIAL = (
    *("house", "residential", "apartments", "detached", "semidetached_house", "semi"),
    *("semi-detached", "terrace", "bungalow", "dormitory", "flats", "duplex", "townhouse"),
    *("farm", "cabin", "houseboat", "static_caravan"),
)
# Values by which OpenStreetMap and some national registers say that they do not know the use.
UNKNOWN_USES = (
    *("yes", "construction", "ruins", "collapsed"),
    *("unknown", "indifférencié", "inconnu", "unbekannt", "onbekend", "desconocido"),
)
MISSPELT_FROM = 0.86  # Just above the likeness of `residential` to `non-residential`.
LEADING_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Columns:
    """Which of the source's columns mean what. An empty name means that there is none."""

    id: str = ""
    name: str = ""
    address: Sequence[str] = ()
    """Joined with spaces, in this order."""
    floors: str = ""
    use: str = ""
    residential: Sequence[str] = ()
    """The values of `use` that mean residential."""
    unknown: Sequence[str] = UNKNOWN_USES
    """The values of `use` that record nothing. Any other value means non-residential."""

    def completed_for(self, footprints: Footprints) -> Self:
        """Fill in what the user left open, where the source makes it evident."""
        present = {name.lower(): name for name in footprints.attributes.column_names}
        from_osm = footprints.format == osm.FORMAT
        use = self.use or ("building" if from_osm else "")
        address = [present[key] for key in ("addr:housenumber", "addr:street") if key in present]
        return replace(
            self,
            name=self.name or present.get("name", ""),
            address=self.address or address,
            floors=self.floors or present.get("building:levels", ""),
            use=use,
            residential=self.residential or (OSM_RESIDENTIAL if use == "building" else ()),
        )


@dataclass(frozen=True)
class Records(Labels):
    """One entry for each building. An empty text or a NaN means that nothing is recorded."""

    source_id: Texts
    name: Texts
    address: Texts
    floors: Floats
    clues: Clues


def read_records(footprints: Footprints, columns: Columns) -> Records:
    table = footprints.attributes
    columns = columns.completed_for(footprints)
    if footprints.exported:
        columns = _for_export(columns, table)
    ids = texts(table, columns.id, "id-column")
    address_parts = [texts(table, name, "address-column") for name in columns.address or [""]]
    use, use_type = _recorded_use(table, columns)
    exported = footprints.exported or Labels(*[texts(table, "")] * len(fields(Labels)))
    return Records(
        source_id=_with_stand_ins(ids, footprints.ids) if columns.id else footprints.ids,
        name=texts(table, columns.name, "name-column"),
        address=np.array(
            [" ".join(filter(None, parts)) for parts in zip(*address_parts, strict=True)], object
        ),
        floors=numbers(texts(table, columns.floors, "floors-column")),
        clues=Clues.of(table, columns.use, len(footprints)),
        recorded_use=either(use, exported.recorded_use),
        corrected_use=exported.corrected_use,
        recorded_type=either(use_type, exported.recorded_type),
        corrected_type=exported.corrected_type,
        corrected_shape=exported.corrected_shape,
    )


def _with_stand_ins(official: Texts, own: Texts) -> Texts:
    """Where the official id is blank, take the file's own, in a form that cannot pass for one."""
    blank, ids = official == "", official.copy()
    ids[blank] = [f"feature {id}" if id.isdigit() else id for id in own[blank]]
    return ids


def _for_export(columns: Columns, table: pa.Table) -> Columns:
    """Translate the names that a user sees in one of our exports to those of its source.

    Our own `source_id` and `use` are no longer in the table, and count without being named.
    """
    present = {name.lower() for name in table.column_names}

    def in_source(name: str, ours: str) -> str:
        if name.lower() in present:
            return name
        return "" if name.lower() == ours else name.removesuffix(SOURCE_SUFFIX)

    use = in_source(columns.use, "use")
    # The source may have a `use` too, but one that speaks another language than ours.
    if use.lower() == "use" and list(columns.residential) == [RESIDENTIAL]:
        use = use if RESIDENTIAL in texts(table, use) else ""
    return replace(
        columns,
        id=in_source(columns.id, "source_id"),
        use=use,
        residential=columns.residential if use or not columns.use else (),
    )


def texts(table: pa.Table, name: str, option: str = "column") -> Texts:
    """A column as trimmed text, found whatever its case. No name gives empty texts."""
    if not name:
        return np.full(len(table), "", dtype=object)
    names = table.column_names
    found = name if name in names else {each.lower(): each for each in names}.get(name.lower())
    if found is None or pa.types.is_binary(table[found].type):
        raise ChoiceError(f"There is no text or number column called {name!r}.", option, names)
    column = table[found]
    if pa.types.is_floating(column.type):
        # A Shapefile keeps long ids as real numbers, which must not be spelt as 3.6e+14.
        return np.array([_digits(number) for number in column.to_numpy()], dtype=object)
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("").to_numpy()


def _digits(number: float) -> str:
    return "" if np.isnan(number) else np.format_float_positional(number, trim="-")


def _folded(value: str) -> str:
    """Spell a value so that case and the way its accents are composed do not matter."""
    return unicodedata.normalize("NFC", value.strip().casefold())


def numbers(values: Texts) -> Floats:
    """The number that each text starts with, so that `3;4` is 3 and `2,5` is 2.5."""
    matches = {text: LEADING_NUMBER.match(text) for text in set(values)}
    parsed = {text: float(match[0].replace(",", ".")) for text, match in matches.items() if match}
    found = np.array([parsed.get(text, np.nan) for text in values], dtype=float)
    return np.where(np.isfinite(found), found, np.nan)


def _recorded_use(table: pa.Table, columns: Columns) -> tuple[Texts, Texts]:
    """Each building's use, and the finer type that its value names."""
    if columns.residential and not columns.use:
        message = "Residential values were given without the column that holds them."
        raise ChoiceError(message, "use-column", table.column_names)
    values = texts(table, columns.use, "use-column")
    residential = set(map(_folded, columns.residential))
    unknown = {"", *map(_folded, columns.unknown)}

    def meaning(value: str) -> str:
        return RESIDENTIAL if value in residential else "" if value in unknown else NON_RESIDENTIAL

    meanings = {value: meaning(_folded(value)) for value in set(values)}
    # OpenStreetMap's values are known, and an industrial estate may well have none of them.
    if columns.use and tuple(columns.residential) != OSM_RESIDENTIAL:
        _check_spelling(columns, meanings)
    types = {value: type_named_by(value) for value in meanings}
    return (
        np.array([meanings[value] for value in values], dtype=object),
        np.array([types[value] for value in values], dtype=object),
    )


def _check_spelling(columns: Columns, meanings: dict[str, str]) -> None:
    """A misspelt residential value would silently record its homes as non-residential."""
    choices = sorted(filter(None, meanings))
    if RESIDENTIAL not in meanings.values():
        message = f"No value of {columns.use!r} was named as residential."
        raise ChoiceError(message, "residential", choices)
    others = {_folded(value): value for value in choices if meanings[value] == NON_RESIDENTIAL}
    for absent in sorted(set(map(_folded, columns.residential)) - set(map(_folded, choices))):
        # Codes that differ by one digit are different codes.
        if not re.search(r"\d", absent) and (
            alike := get_close_matches(absent, others, 1, MISSPELT_FROM)
        ):
            message = f"{columns.use!r} has no value {absent!r}, but it has {others[alike[0]]!r}."
            raise ChoiceError(message, "residential", choices)

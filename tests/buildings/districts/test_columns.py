import pyarrow as pa
import pytest

from buildings.districts.columns import DistrictColumns, guess_columns

NAMES, CODES, PEOPLE, SAME = ["Alpha", "Beta"], ["E01", "E02"], [1200, 3400], ["City", "City"]


@pytest.mark.parametrize(
    ("table", "name", "population"),
    [
        ({"WD21CD": CODES, "WD21NM": NAMES, "LAD21NM": SAME}, "WD21NM", ""),
        (
            {"id": [1, 2], "name": NAMES, "pop_density": PEOPLE, "POP2021": PEOPLE},
            "name",
            "POP2021",
        ),
        ({"nom_com": SAME, "libelle": NAMES, "P20_POP": PEOPLE}, "libelle", "P20_POP"),
        ({"Stadtteil": NAMES, "Einwohner": ["1.200", "3.400"]}, "Stadtteil", "Einwohner"),
        ({"code": CODES, "wijk": NAMES, "aantal_inwoners": PEOPLE}, "wijk", "aantal_inwoners"),
        ({"name": NAMES, "pop_0_14": PEOPLE, "pop_total": PEOPLE}, "name", "pop_total"),
        ({"ward": [1, 2], "residential": PEOPLE, "popup": NAMES[:1] * 2}, "ward", ""),
        ({"county_name": SAME, "ward": NAMES}, "ward", ""),
        ({"population": PEOPLE}, "", "population"),
    ],
)
def test_the_name_and_the_population_are_guessed(table, name, population):
    assert guess_columns(pa.table(table)) == DistrictColumns(name, population)

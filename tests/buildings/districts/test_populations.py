import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildings.districts.populations import read_populations
from core.errors import EavesError


def read(*cells):
    return read_populations(cells, ["North", "South", "East"][: len(cells)])


@given(
    st.lists(st.integers(0, 30_000_000), min_size=1, max_size=3),
    st.sampled_from(["", ",", ".", " ", "\u00a0", "\u202f", "'", "\u2019"]),
)
def test_whole_numbers_are_read_whatever_parts_their_thousands(numbers, mark):
    assert read(*(f"{number:,}".replace(",", mark) for number in numbers)) == numbers


@pytest.mark.parametrize(
    ("cells", "people"),
    [
        (("1,234.00", "56.0"), [1234, 56]),
        (("1.234,00", "1 234,6"), [1234, 1235]),
        (("1,23,456", "007"), [123456, 7]),
        (("12.345", "1234.567"), [12, 1235]),
        (("0.125", "2.750"), [0, 3]),
        (("1,245E+04", "NaN"), [12450, None]),
        (("230.000", "1.000"), [230_000, 1000]),
        (("230.000", "1200.000"), [230, 1200]),
        (("", "n/a", "-"), [None, None, None]),
        (("NULL", "..", "0"), [None, None, 0]),
    ],
)
def test_decimals_and_blanks(cells, people):
    assert read(*cells) == people


@pytest.mark.parametrize("cell", ["-999", "about 300", "12,34,5", "1 23", "12%", "9" * 400, "1.2k"])
def test_what_is_no_number_of_people_is_refused_by_name(cell):
    with pytest.raises(EavesError, match=f"population of South is “{cell[:40]}”"):
        read("100", cell)


@pytest.mark.parametrize("cells", [("1,234", "5.678"), ("1,000", "2.000"), ("12,5", "1.5")])
def test_a_column_that_mixes_notations_is_refused(cells):
    with pytest.raises(EavesError, match=r"North is .* and that of South is"):
        read(*cells)

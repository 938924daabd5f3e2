import pytest
from hypothesis import given
from hypothesis import strategies as st

from buildings.surroundings.guessing import category_named_by, guess_categories
from buildings.surroundings.kinds import KINDS, LAND_USE, POIS, ROADS


@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        (POIS, {"fast_food": "food", "pizza_restaurant": "food", "PRIMARY SCHOOLS": "education"}),
        (POIS, {"Pharmacies": "shop", "school supply store": "shop", "Car Park": "parking"}),
        (
            POIS,
            {"École maternelle": "education", "Grundschule": "education", "FireStation": "public"},
        ),
        (POIS, {"shop=telephone": "shop", "amenity=telephone": "none", "Public house": "food"}),
        (POIS, {"barn": "", "publisher": "", "学校": "", "17": ""}),
        (ROADS, {"primary_link": "main", "A Road": "main", "Secondary Access Road": "service"}),
        (ROADS, {"living_street": "street", "track_grade2": "track", "Road": ""}),
        (LAND_USE, {"Industrial park": "industrial", "Mixed residential": "other"}),
        (LAND_USE, {"Non-residential": "other", "Allgemeines Wohngebiet": "residential"}),
    ],
)
def test_words_name_their_category(kind, examples):
    assert {text: category_named_by(text, kind) for text in examples} == examples


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_no_word_is_taken_by_another_category(kind):
    for name, category in kind.categories.items():
        words = filter(None, category.words.replace("*", "").split(","))
        assert {category_named_by(word, kind) for word in words} <= {name}


def test_copernicus_codes_count_only_if_all_values_are_such():
    codes = {"112": "residential", "11220": "residential", "12230": "works", "12220": "other"}
    codes |= {"14100": "recreation", "231": "farmland", "31000": "forest", "512": "water"}
    assert guess_categories([*codes, ""], LAND_USE) == codes
    assert guess_categories(["111", "112", "170"], LAND_USE) == {}


@given(st.text(), st.sampled_from(list(KINDS.values())))
def test_any_text_has_a_category_or_none(text, kind):
    assert category_named_by(text, kind) in {"", *kind.categories}

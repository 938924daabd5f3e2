import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from buildings.corrections.teaching import most_instructive


def drawn(p, centres, count, answered=()):
    known = np.isin(np.arange(len(p)), answered)
    area = np.full(len(p), 80.0)
    return most_instructive(np.array(p), centres, area, known, count, np.random.default_rng(0))


def apart(count):
    return np.column_stack([1000.0 * np.arange(count), np.zeros(count)])


def test_it_prefers_the_unsure_but_does_not_forget_the_sure():
    unsure = drawn([0.5] * 500 + [0.99] * 4500, apart(5000), 100) < 500
    assert 75 < unsure.sum() < 100


def test_an_estate_of_twins_is_asked_about_once():
    centres = np.vstack([np.full((100, 2), -5000.0), apart(20)])
    p = [0.5] * 100 + [0.7] * 20
    assert (drawn(p, centres, 20) < 100).sum() == 1
    assert (drawn(p, centres, 20, answered=[0]) < 100).sum() == 0


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 2), st.booleans()), min_size=1))
def test_every_unanswered_building_comes_once(buildings):
    p, place, answered = map(np.array, zip(*buildings, strict=True))
    order = drawn(p, apart(3)[place], 1000, np.flatnonzero(answered))
    assert sorted(order) == list(np.flatnonzero(~answered))

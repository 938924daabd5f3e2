"""Says in plain words what most led the model to each building's answer.

Features are grouped into themes. The model says how far each theme moved its log-odds, and the
themes that moved them furthest towards the answer are worded as facts about the building.
"""

from collections.abc import Callable
from math import exp
from typing import NamedTuple

import numpy as np

from buildings.use.features import Features, fits
from core.arrays import Floats, Texts

MOST_REASONS = 3
LEAST_LOG_ODDS = 0.05
SIMILAR_WITHIN_RATIO = 1.3
SET_BACK_FROM_M = 5.0
# Not features, but what the model makes of the neighbours, and what they record.
LOOKS_OF_NEIGHBOURS, USES_OF_NEIGHBOURS = "around.predicted", "around.recorded"
# An input of adaptation. It sums up the other themes, so it is never given as a reason itself.
FIRST_ANSWER = "first.answer"
CLUE = "source.clue"

LAND_WORDS = {
    "institution": "the grounds of a school or other amenity",
    "industrial": "industrial land",
    "works": "works, railway or port land",
    "retail": "retail land",
    "commercial": "commercial land",
    "farmyard": "a farmyard",
    "tourism": "a tourist site",
    "recreation": "recreation grounds",
    "fields": "farmland",
    "forest": "woodland",
}
OCCUPANT_WORDS = {
    "worship": "a place of worship",
    "education": "a school or cultural venue",
    "public": "a public service",
    "lodging": "a hotel or guest house",
    "shops": "a shop",
    "industry": "a firm or workshop",
    "business": "a business",
    "any": "a point of interest",
}

type Fact = Callable[[str], float]
"""Gives one building's value of a feature."""


class Theme(NamedTuple):
    patterns: str
    """Of the names of its features, with spaces between them. The first theme that fits counts."""
    needs: str
    """Where this feature is missing, the theme has no fact to state and is passed over."""
    words: Callable[[Fact], str]


def _some(count: float, noun: str) -> str:
    return f"{count:g} {noun}{'s' * (count != 1)}" if count else f"no {noun}"


def _size(fact: Fact) -> str:
    area, length, width = fact("shape.area"), fact("shape.length"), fact("shape.width")
    return f"covers {area:,.0f} m², {length:.0f} m by {width:.0f} m"


def _outline(fact: Fact) -> str:
    if (corners := fact("shape.corners")) == 4 and fact("shape.right_angles") == 1:
        return "is a plain rectangle"
    return f"has an outline with {corners:.0f} corners"


def _walls(fact: Fact) -> str:
    if not (touching := fact("attachment.touching")):
        return "shares no wall"
    block = fact("attachment.buildings_in_block")
    return f"shares walls with {_some(touching, 'building')}, in a group of {block:,.0f}"


def _relative_size(fact: Fact) -> str:
    ratio = exp(fact("neighbours.size_over_8"))
    if ratio > SIMILAR_WITHIN_RATIO:
        return f"is {ratio:.1f} times the size of its neighbours"
    if ratio < 1 / SIMILAR_WITHIN_RATIO:
        return f"is only {max(ratio, 0.01):.0%} of the size of its neighbours"
    return "is about the size of its neighbours"


def _twins(fact: Fact) -> str:
    return f"has {_some(fact('neighbours.twins_among_32'), 'look-alike')} among its 32 neighbours"


def _district(fact: Fact) -> str:
    area, reach = exp(fact("neighbours.size_of_8")), fact("neighbours.spacing_of_8")
    return f"has 8 neighbours of about {area:,.0f} m² within {reach:,.0f} m"


def _residential_land(fact: Fact) -> str:
    return f"is {'inside' if fact('land.inside_residential') else 'outside'} residential land"


def _other_land(fact: Fact) -> str:
    inside = (words for name, words in LAND_WORDS.items() if fact(f"land.inside_{name}"))
    return f"is inside {next(inside, 'no industrial, commercial or public grounds')}"


def _setback(fact: Fact) -> str:
    if (further := fact("roads.setback_over_8")) >= SET_BACK_FROM_M:
        return f"stands {further:.0f} m further from the street than its neighbours"
    return f"stands {fact('roads.distance_to_street'):.0f} m from the street"


def _pois(fact: Fact) -> str:
    held = (words for name, words in OCCUPANT_WORDS.items() if fact(f"pois.{name}_inside"))
    if words := next(held, ""):
        return f"holds {words}"
    if fact("pois.occupied_in_block") > 0:
        return "is joined to buildings with shops or other points of interest"
    return (
        f"is {fact('pois.distance_to_any'):.0f} m from the nearest shop or other point of interest"
    )


def _stating(patterns: str, name: str, template: str) -> Theme:
    return Theme(patterns, name, lambda fact: template.format(fact(name)))


def _either(patterns: str, name: str, yes: str, no: str) -> Theme:
    return Theme(patterns, name, lambda fact: yes if fact(name) else no)


THEMES = (
    Theme(FIRST_ANSWER, FIRST_ANSWER, lambda fact: ""),
    _either(
        f"{USES_OF_NEIGHBOURS}*",
        USES_OF_NEIGHBOURS,
        "is most like neighbours that are recorded as homes",
        "is most like neighbours that are recorded with other uses",
    ),
    _either(
        f"{LOOKS_OF_NEIGHBOURS}*",
        LOOKS_OF_NEIGHBOURS,
        "is most like neighbours that look like homes",
        "is most like neighbours that do not look like homes",
    ),
    Theme(
        "shape.area shape.perimeter shape.length shape.width shape.thickness shape.elongation "
        "shape.longest_side city.size_rank city.area* city.width* city.thick* city.elong*",
        "shape.area",
        _size,
    ),
    Theme("shape.* city.corners*", "shape.corners", _outline),
    Theme("attachment.* city.block*", "attachment.touching", _walls),
    Theme("*.size_over* *.smaller* *_to_much_*", "neighbours.size_over_8", _relative_size),
    Theme("*twin* *alike* *unlike*", "neighbours.twins_among_32", _twins),
    Theme("neighbours.* city.*", "neighbours.size_of_8", _district),
    Theme("land.*residential*", "land.inside_residential", _residential_land),
    Theme("land.inside* land.area*", "land.inside_residential", _other_land),
    _stating("*car_park", "land.distance_to_car_park", "is {:.0f} m from a car park"),
    _stating("*to_school", "land.distance_to_school", "is {:.0f} m from a school"),
    _stating("*to_park", "land.distance_to_park", "is {:.0f} m from a park"),
    _stating("*sports*", "land.distance_to_sports_ground", "is {:.0f} m from a sports ground"),
    _stating(
        "roads.*residential*",
        "roads.distance_to_residential",
        "is {:.0f} m from a residential road",
    ),
    _stating("roads.*service", "roads.distance_to_service", "is {:.0f} m from a service road"),
    _stating("roads.*main", "roads.distance_to_main", "is {:.0f} m from a main road"),
    Theme("roads.*", "roads.distance_to_street", _setback),
    Theme("pois.*", "pois.distance_to_any", _pois),
    _either("record.*name*", "record.has_name", "has a name of its own", "has no name of its own"),
    _either("record.*address*", "record.has_address", "has an address", "has no address"),
    Theme("record.*", "record.floors", lambda fact: f"has {_some(fact('record.floors'), 'floor')}"),
    _stating("light.*", "light.class", "has night light of class {:.0f}, on a scale of 0 to 5"),
)


def theme_of(feature: str) -> int:
    """Its place in `THEMES`."""
    return next(at for at, theme in enumerate(THEMES) if fits(feature, theme.patterns))


def reasons(
    features: Features, log_odds: Floats, credits: Floats, clue: tuple[Floats, Texts] | None = None
) -> Texts:
    """A list for each row. `credits` is how far each theme moved the log-odds.

    `clue` is how far the weightiest of the source's own columns moved them, and its words.
    """
    facts = dict(zip(features.names, features.values.T, strict=True)) | _around(features, log_odds)
    push = credits * np.where(log_odds >= 0, 1, -1)[:, None]
    push[np.isnan([facts[theme.needs] for theme in THEMES]).T] = 0
    words = [theme.words for theme in THEMES]
    if clue:
        push, facts[CLUE] = np.column_stack([push, clue[0]]), clue[1]
        words.append(lambda fact: str(fact(CLUE)))
    best = np.argsort(-push, axis=1)[:, :MOST_REASONS]
    counts = (np.take_along_axis(push, best, axis=1) >= LEAST_LOG_ODDS).sum(axis=1)

    def worded(row: int, themes: list[int], count: int) -> list[str]:
        return [words[at](lambda name: facts[name].item(row)) for at in themes[:count]]

    return np.fromiter(
        map(worded, range(len(best)), best.tolist(), counts, strict=True), dtype=object
    )


def _around(features: Features, log_odds: Floats) -> dict[str, Floats]:
    """Whether the look-alike neighbours are homes, by prediction and by record. NaN if unknown."""
    near, answer = features.neighbours, log_odds >= 0
    leanings = {
        LOOKS_OF_NEIGHBOURS: log_odds,
        USES_OF_NEIGHBOURS: np.nan_to_num(features.residential - 0.5),
    }
    facts = {FIRST_ANSWER: np.full(len(answer), np.nan)}
    for name, values in leanings.items():
        leaning = np.nansum(near.votes() * near.values(values), axis=0)
        # That the neighbours are homes must never be given as the reason why a building is not.
        facts[name] = np.where(np.where(answer, leaning > 0, leaning < 0), answer, np.nan)
    return facts

"""Which plain category a file's own word or code stands for."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from buildings.surroundings.kinds import LAND_USE, OTHER, Kind

# CORINE's classes have three digits, and Urban Atlas adds two. The longest start that fits counts.
COPERNICUS_CODE = re.compile(r"(1[1-4]|2[0-5]|3[0-3]|4[0-2]|5[0-2])[0-5]([0-4]0)?|99[059]")
COPERNICUS_STARTS = {
    "111": "residential",
    "112": "residential",
    "121": "commercial",
    "1223": "works",
    "123": "works",
    "124": "works",
    "131": "works",
    "132": "works",
    "14": "recreation",
    "2": "farmland",
    "30": "forest",
    "31": "forest",
    "5": "water",
}
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def guess_categories(values: Collection[str], kind: Kind) -> dict[str, str]:
    """The category of each of a column's distinct values, for those that say one."""
    # A city's own codes may look like these, but hardly all of them.
    if kind is LAND_USE and all(map(COPERNICUS_CODE.fullmatch, filter(None, values))):
        return {code: _copernicus(code) for code in values if code}
    return {value: found for value in values if (found := category_named_by(value, kind))}


def category_named_by(text: str, kind: Kind) -> str:
    """The category of the word in a text that counts, or an empty text."""
    key, is_tag, _ = text.partition("=")
    if is_tag and (category := category_named_by(key, kind)):
        return category  # `shop=telephone` is a shop, and not a telephone box.
    plain = unicodedata.normalize("NFKD", CAMEL_HUMP.sub(" ", text).casefold())
    words = " ".join(re.findall("[a-z]+", plain.encode("ascii", "ignore").decode()))
    pattern, categories = _vocabulary(kind)
    found = [categories[match.lastindex or 0] for match in pattern.finditer(words)]
    return found[-1 if kind.last_word_counts else 0] if found else ""


@cache
def _vocabulary(kind: Kind) -> tuple[re.Pattern[str], dict[int, str]]:
    """A pattern with a group for each phrase or its plural, and the category of each group."""
    phrases = {
        " ".join(phrase.split()): name
        for name, category in kind.categories.items()
        for phrase in filter(None, category.words.split(","))
    }
    longest_first = sorted(phrases, key=len, reverse=True)
    groups = (re.sub("y$", "(?:y|ie)", each).replace("*", "[a-z]*") for each in longest_first)
    pattern = re.compile(rf"\b(?:({')|('.join(groups)}))(?:e?s)?\b")
    return pattern, dict(enumerate(map(phrases.__getitem__, longest_first), 1))


def _copernicus(code: str) -> str:
    starts = (code[:length] for length in (4, 3, 2, 1))
    return next(filter(None, map(COPERNICUS_STARTS.get, starts)), OTHER)

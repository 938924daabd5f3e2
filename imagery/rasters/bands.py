"""What each band shows: by the user's word, else by the file's tags, else by its pixels."""

import re
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from core.errors import ChoiceError
from imagery.rasters.grid import Pixels

RGB = ("red", "green", "blue")
LIGHT = (*RGB, "nir", "pan")
ROLES = (*LIGHT, "alpha", "none")
UNKNOWN = ""
LETTERS = {"r": "red", "g": "green", "b": "blue", "n": "nir", "p": "pan", "a": "alpha", "x": "none"}
SHORT_NAMES = {"cir": "nrg", "irg": "nrg", "rgbi": "rgbn", "pan": "p", "grey": "p", "gray": "p"}
USUAL_ORDERS = {
    1: ("pan",),
    2: ("pan,alpha", "pan,none"),
    3: ("rgb", "nrg", "bgr"),
    4: ("rgbn", "rgba", "bgrn", "nrgb", "rgbx"),
}
TAGGED_NAMES = {
    "red": "red", "r": "red", "green": "green", "g": "green", "blue": "blue", "b": "blue",
    "nir": "nir", "nir1": "nir", "n": "nir", "ir": "nir", "infrared": "nir", "nearir": "nir",
    "nearir1": "nir", "nearinfrared": "nir", "pan": "pan", "panchromatic": "pan", "alpha": "alpha",
}  # fmt: skip
# Where a sheet lacks the band that is asked for, the next of these stands in.
STAND_INS = {"red": ("pan",), "green": ("pan",), "blue": ("pan",), "pan": ("green",)}

MIN_OPAQUE_SHARE = 0.8
MIN_OPAQUE_VALUE = 128
# In false colour, plants are far brighter in the first band than in the second, and unlike tiles
# or soil they are no darker in the third. Nothing is green.
MIN_PLANT_RATIO = 1.25
MIN_FALSE_COLOUR_SHARE = 0.1
MAX_GREEN_SHARE = 0.02


def parse_bands(text: str) -> tuple[str, ...]:
    """Read roles as people type them: `red,green,blue,nir`, or a short name such as `rgbn`."""
    words = re.split(r"[,\s]+", text.strip().lower())
    if len(words) == 1:
        words = list(SHORT_NAMES.get(words[0], words[0]))
    roles = tuple(LETTERS.get(word, word) for word in words)
    used = [role for role in roles if role != "none"]
    if not set(roles) <= set(ROLES) or len(set(used)) < len(used) or not _shows_picture(roles):
        raise ChoiceError(
            f"{text[:80]!r} does not name the bands. Give each band's role, such as "
            f"red,green,blue,nir, from: {', '.join(ROLES)}. Red and green, or pan, must be among "
            "them. The short names rgb, rgbn, rgba, bgrn, nrg and pan also work.",
            "bands",
            [order for orders in USUAL_ORDERS.values() for order in orders],
        )
    return roles


def fit_chosen(name: str, chosen: tuple[str, ...], tagged: tuple[str, ...]) -> tuple[str, ...]:
    """The user's roles for one kind of sheet, which may have or lack a last, transparent band."""
    extra = tagged[len(chosen) :]
    if set(chosen[len(tagged) :]) - {"alpha", "none"}:
        raise _ask(f"{name} has {len(tagged)} bands, not {len(chosen)}.", len(tagged))
    return chosen[: len(tagged)] + tuple(role if role == "alpha" else "none" for role in extra)


def tagged_roles(names: Sequence[tuple[str | None, str]]) -> tuple[str, ...]:
    """Take each band's description and colour tag. Writers set the second by default."""
    described = [TAGGED_NAMES.get(re.sub(r"[\W_]", "", (text or "").lower())) for text, _ in names]
    roles: list[str] = []
    for own, (_, colour) in zip(described, names, strict=True):
        role = own or TAGGED_NAMES.get(colour, UNKNOWN)
        taken = role in roles or (not own and role in described)
        roles.append(UNKNOWN if taken else role)
    return tuple(roles)


def infer_roles(name: str, tagged: tuple[str, ...], sample: NDArray) -> tuple[str, ...]:
    """Complete and correct the tags from a sample of pixels, one a row."""
    count = len(tagged)
    colours = 1 if count < 3 else 3
    roles = list(tagged)
    if not any(tagged[:colours]) and count <= 4:
        roles[:colours] = ("pan",) if colours == 1 else RGB
    for band in range(colours, count):
        if roles[band] == "alpha" or (count <= 4 and roles[band] == UNKNOWN):
            role = _extra_role(sample[:, band], sample[:, :colours], roles[band])
            roles[band] = "none" if role in roles[:band] else role
    if count == 1:
        return ("pan",)
    if tuple(roles[:3]) == RGB and len(sample):
        if "nir" not in roles and _is_false_colour(sample):
            roles[:3] = "nir", "red", "green"
        elif "nir" in roles and not any(tagged[:3]) and _starts_with_blue(sample):
            roles[:3] = reversed(RGB)
    if not _shows_picture(roles):
        raise _ask(f"{name} has {count} bands, and its tags do not say what they show.", count)
    return tuple(role or "none" for role in roles)


def _extra_role(values: NDArray, colours: NDArray, tagged: str) -> str:
    """Tell a mask, which is either clear or opaque, from near-infrared, which is a picture."""
    # A white collar is as bright in infrared as a mask is opaque.
    values = values[(colours != colours.max(initial=0)).any(axis=1)]
    lit = values[values > 0]
    if len(lit) and np.mean(lit >= 0.98 * lit.max()) < MIN_OPAQUE_SHARE:
        return "nir" if colours.shape[1] == 3 else "none"
    if not len(lit):  # Either all that was sampled is clear, or the band was never filled.
        return "alpha" if tagged == "alpha" and len(np.unique(colours)) <= 2 else "none"
    if values.dtype == np.uint8 and lit.max() < MIN_OPAQUE_VALUE:
        return "none"
    return "alpha" if tagged == "alpha" or len(lit) < len(values) else "none"


def _is_false_colour(sample: NDArray) -> bool:
    first, second, third = sample[:, :3].astype(np.float32).T
    coloured = max(np.count_nonzero((first != second) | (second != third)), 1)
    plants = np.count_nonzero((first > MIN_PLANT_RATIO * second) & (third >= second))
    green = np.count_nonzero((second > 1.05 * first) & (second > 1.05 * third))
    return plants / coloured > MIN_FALSE_COLOUR_SHARE and green / coloured < MAX_GREEN_SHARE


def _starts_with_blue(sample: NDArray) -> bool:
    """Shade is lit by the sky, so blue gains on red as the scene gets darker."""
    light = sample[(sample[:, :4] > 0).all(axis=1), :4].astype(np.float32)
    if len(light) < 2:
        return False
    first, _, third, infrared = np.log(light).T
    return bool(np.cov(first - third, infrared)[0, 1] < 0)


def _shows_picture(roles: Sequence[str]) -> bool:
    return "pan" in roles or {"red", "green"} <= set(roles)


def sources(name: str, roles: tuple[str, ...], wanted: Sequence[str]) -> list[tuple[int, ...]]:
    """For each wanted role, the band that gives it, or the two whose minimum does.

    A missing blue is the lesser of red and green: grey stays grey, tiles red and plants green.
    """
    found: list[tuple[int, ...]] = []
    for role in wanted:
        if role == "blue" and role not in roles and {"red", "green"} <= set(roles):
            found.append((roles.index("red"), roles.index("green")))
        elif there := [r for r in (role, *STAND_INS.get(role, ())) if r in roles]:
            found.append((roles.index(there[0]),))
        else:
            raise _ask(f"{name} has no {role} band.", len(roles))
    return found


def compose(pixels: Pixels, picks: list[tuple[int, ...]]) -> Pixels:
    if picks == [(band,) for band in range(pixels.shape[2])]:
        return pixels
    planes = cv2.split(pixels)
    chosen = [
        cv2.min(planes[pick[0]], planes[pick[1]]) if len(pick) == 2 else planes[pick[0]]
        for pick in picks
    ]
    return np.atleast_3d(cv2.merge(chosen))


def _ask(problem: str, count: int) -> ChoiceError:
    example = ",".join((*RGB, "nir", *["none"] * count)[:count]) if count > 2 else "pan"
    return ChoiceError(
        f"{problem} Give each band's role in order, such as {example}.",
        "bands",
        USUAL_ORDERS.get(count, ()),
    )

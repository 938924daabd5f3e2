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

MIN_OPAQUE_SHARE = 0.8
MIN_OPAQUE_VALUE = 128
# In false colour, plants are brighter in the first band than in the second, and unlike tiles or
# soil they are no darker in the third. And infrared follows red far less than red follows green.
MIN_PLANT_RATIO = 1.1
MIN_PLANT_SHARE = 0.2
MIN_INDEPENDENCE_RATIO = 6.0
MIN_BLUE_SHADE_CORRELATION = 0.1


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


def fit_chosen(
    name: str, chosen: tuple[str, ...], tagged: tuple[str, ...], sample: NDArray
) -> tuple[str, ...]:
    """The user's roles for one kind of sheet, which may have or lack a last, transparent band."""
    if set(chosen[len(tagged) :]) - {"alpha", "none"}:
        raise _ask(f"{name} has {len(tagged)} bands, not {len(chosen)}.", len(tagged))
    roles = list(chosen[: len(tagged)])
    for band in range(len(roles), len(tagged)):
        role = _extra_role(sample[:, band], sample[:, : len(chosen)], tagged[band])
        roles.append("alpha" if role == tagged[band] == "alpha" else "none")
    return tuple(roles)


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
    if count == 1:
        return ("pan",)
    colours = 1 if count == 2 else 3
    roles = list(tagged)
    if not any(tagged[:colours]) and count <= 4:
        roles[:colours] = ("pan",) if colours == 1 else RGB
    for band in range(colours, count):
        if roles[band] == "alpha" or (count <= 5 and roles[band] == UNKNOWN):
            roles[band] = UNKNOWN
            role = _extra_role(sample[:, band], sample[:, :colours], tagged[band])
            roles[band] = "none" if role in roles else role
    if tuple(roles[:3]) == RGB and "nir" not in tagged:
        # Aerial surveys deliver 8 bits with red first. Satellites, blue first and deeper.
        like_satellite = roles[3:] == ["nir"] and sample.dtype != np.uint8 and not any(tagged[:3])
        if _is_false_colour(sample):
            roles = ["nir", "red", "green", *("blue" if r == "nir" else r for r in roles[3:])]
        elif like_satellite and _starts_with_blue(sample):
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
    first, second, third = _without_fill(sample[:, :3]).T
    plants = int(np.count_nonzero((first > MIN_PLANT_RATIO * second) & (third >= second)))
    return plants > MIN_PLANT_SHARE * len(first) and (
        1 - _correlation(first, second) > MIN_INDEPENDENCE_RATIO * (1 - _correlation(second, third))
    )


def _starts_with_blue(sample: NDArray) -> bool:
    """Shade is lit by the sky, so blue gains on red as the scene gets darker."""
    first, _, third, infrared = np.log(_without_fill(sample)).T
    return _correlation(first - third, infrared) < -MIN_BLUE_SHADE_CORRELATION


def _without_fill(sample: NDArray) -> NDArray:
    lit = (sample.min(axis=1) > 0) & (sample.min(axis=1) < sample.max(initial=0))
    return sample[lit].astype(np.float32)


def _correlation(one: NDArray, other: NDArray) -> float:
    """Pearson's; NaN, which passes no threshold, if either is constant."""
    varied = len(one) and np.ptp(one) and np.ptp(other)
    return float(np.corrcoef(one, other)[0, 1]) if varied else np.nan


def _shows_picture(roles: Sequence[str]) -> bool:
    return "pan" in roles or {"red", "green"} <= set(roles)


def compose(
    name: str, planes: Sequence[Pixels], roles: Sequence[str], wanted: Sequence[str]
) -> Pixels:
    """Stack the planes that have the wanted roles, or that can stand in for them."""
    by_role = dict(zip(roles, planes, strict=True))
    if "blue" not in by_role and {"red", "green"} <= by_role.keys():
        by_role["blue"] = estimated_blue(by_role["red"], by_role["green"])
    stand_ins = (
        dict.fromkeys(RGB, by_role["pan"]) if "pan" in by_role else {"pan": by_role["green"]}
    )
    by_role = stand_ins | by_role
    if missing := [role for role in wanted if role not in by_role]:
        raise _ask(f"{name} has no {missing[0]} band.", len(roles))
    return np.atleast_3d(cv2.merge([by_role[role] for role in wanted]))


def estimated_blue(red: Pixels, green: Pixels) -> NDArray:
    """min(red, green) - |red - green| / 2: grey stays grey, tiles brown-red and plants green."""
    return cv2.addWeighted(cv2.min(red, green), 1, cv2.absdiff(red, green), -0.5, 0)


def pan_sharpened(colours: Pixels, pan: Pixels) -> Pixels:
    """Brovey's method: each pixel keeps its hue, and takes its brightness from `pan`."""
    ratio = pan / (colours.mean(axis=2, dtype=np.float32) + 0.01)
    return (colours * ratio[..., None]).round().clip(0, 255).astype(np.uint8)


def _ask(problem: str, count: int) -> ChoiceError:
    example = ",".join((*RGB, "nir", *["none"] * count)[:count]) if count > 2 else "pan"
    return ChoiceError(
        f"{problem} Give each band's role in order, such as {example}.",
        "bands",
        USUAL_ORDERS.get(count, ()),
    )

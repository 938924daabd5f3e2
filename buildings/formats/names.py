"""Column names: keeping them apart from each other and from ours, in a way that can be undone."""

from collections.abc import Collection, Iterable, Sequence
from itertools import count

SOURCE_SUFFIX = "_src"


def free_name(name: str, taken: Iterable[str], max_bytes: int | None = None) -> str:
    """`name`, or else `name_2` and so on: the first that fits and differs by more than case."""
    used = {other.lower() for other in taken}
    endings = (f"_{number}" if number > 1 else "" for number in count(1))
    candidates = (
        name.encode()[: max_bytes and max_bytes - len(ending)].decode(errors="ignore") + ending
        for ending in endings
    )
    return next(candidate for candidate in candidates if candidate.lower() not in used)


def distinct_names(names: Sequence[str], max_bytes: int | None = None) -> list[str]:
    """Rename only the columns that a format which ignores case, or cuts names, would confuse."""
    kept: dict[str, int] = {}
    for index, name in enumerate(names):
        if max_bytes is None or len(name.encode()) <= max_bytes:
            kept.setdefault(name.lower(), index)
    result: list[str] = []
    for index, name in enumerate(names):
        stays = kept.get(name.lower()) == index
        result.append(name if stays else free_name(name, [*kept, *result], max_bytes))
    return result


def set_aside(names: Sequence[str], ours: Collection[str]) -> list[str]:
    """Add `_src` to the names that clash with ours, as often as it takes to make them new."""
    reserved = {name.lower() for name in ours}
    result = []
    for name in names:
        if name.lower() in reserved:
            while name in names:
                name += SOURCE_SUFFIX
        result.append(name)
    return result


def take_back(names: Sequence[str], ours: Collection[str]) -> list[str]:
    """Undo `set_aside`, once our own columns are gone."""
    reserved = {name.lower() for name in ours}
    originals = {}
    for name in names:
        stem = name.removesuffix(SOURCE_SUFFIX)
        if stem.lower() in reserved and stem not in names:
            while name + SOURCE_SUFFIX in names:
                name += SOURCE_SUFFIX
            originals[name] = stem
    return [originals.get(name, name) for name in names]

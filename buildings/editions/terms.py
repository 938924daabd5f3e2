"""The words for what an edition covers, and for what it does to a building."""

from enum import StrEnum


class Covers(StrEnum):
    """What an edition stands for, and so which of the buildings that it lacks are retired."""

    WHOLE = "whole"
    """All of them."""
    AREA = "area"
    """Those among its own buildings."""
    SELECTION = "selection"
    """None."""


class Fate(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    RESHAPED = "reshaped"
    UPDATED = "updated"
    """In its attributes only."""
    LINKED = "linked"
    """It was made here, and gets its official id and outline."""
    UNCOVERED = "uncovered"
    """The edition lacks it, but does not cover it either."""
    UNTOUCHED = "untouched"


class Ours(StrEnum):
    """What becomes of a building's creation, reshaping or retirement here."""

    KEPT = "kept"
    OVERRULED = "overruled"

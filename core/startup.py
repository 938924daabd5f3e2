"""Keeps a process that only classifies or serves from loading libraries it has no use for."""

import sys

# pyogrio, pyarrow and LightGBM import these whenever they are installed, which takes longer
# than classifying a city does.
UNUSED_LIBRARIES = ("geopandas", "matplotlib", "pandas", "sklearn")


def hide_unused_libraries() -> None:
    """Make them look uninstalled. Call it first, and never in a process that trains a network."""
    for name in UNUSED_LIBRARIES:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]

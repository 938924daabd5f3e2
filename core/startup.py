"""Keeps a process that only classifies or serves from loading libraries it has no use for."""

import sys

# pyogrio, pyarrow and LightGBM import these whenever they are installed, which takes longer
# than classifying a city does.
UNUSED_LIBRARIES = ("geopandas", "matplotlib", "pandas", "sklearn")


class _Refusal:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in UNUSED_LIBRARIES:
            raise ModuleNotFoundError(f"{name} is hidden from this process", name=name)


def hide_unused_libraries() -> None:
    """Make them look uninstalled. Call it first, and never in a process that trains a network."""
    sys.meta_path.insert(0, _Refusal())

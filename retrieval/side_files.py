"""The files that come with models: buffers, materials and textures, and sheets of details."""

from collections.abc import Collection
from pathlib import PureWindowsPath

# A file of the first kinds may refer to files of the second.
REFERRING_SUFFIXES = (".gltf", ".obj", ".dae")
SIDE_SUFFIXES = (".bin", ".mtl", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tga", ".bmp", ".ktx2")
SHEET_SUFFIXES = (".csv", ".tsv")


def side_files(model: str, names: Collection[str]) -> list[str]:
    """Those of these files that a model may refer to: all but the ones that are another's.

    A file is another model's if it has that model's name, or lies in that model's folder.
    """
    if not model.lower().endswith(REFERRING_SUFFIXES):
        return []
    own = PureWindowsPath(model)  # It knows both kinds of slash, and ignores case.
    models = [PureWindowsPath(name) for name in names if name.lower().endswith(REFERRING_SUFFIXES)]
    stems = {path.with_suffix("") for path in models} - {own.with_suffix("")}
    folders = {path.parent for path in models} - set(own.parents)
    return [
        name
        for name in names
        if name.lower().endswith(SIDE_SUFFIXES)
        and (path := PureWindowsPath(name)).with_suffix("") not in stems
        and folders.isdisjoint(path.parents)
    ]

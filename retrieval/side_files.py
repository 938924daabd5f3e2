"""The files that come with models: buffers, materials and textures, and sheets of details."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import PureWindowsPath as AnyPath  # It knows both kinds of slash, and ignores case.

# A file of the first kinds may refer to files of the second.
REFERRING_SUFFIXES = (".gltf", ".obj", ".dae")
SIDE_SUFFIXES = (".bin", ".mtl", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tga", ".bmp", ".ktx2")
SHEET_SUFFIXES = (".csv", ".tsv")


class SideFiles:
    """Tells which files a model may refer to, without reading it: all but another model's.

    A file is a model's if it has that model's name, or else lies in that model's folder.
    """

    def __init__(self, names: Collection[str]) -> None:
        models = [AnyPath(name) for name in names if name.lower().endswith(REFERRING_SUFFIXES)]
        stems = {model.with_suffix("") for model in models}
        folders = {model.parent for model in models}
        self._named: defaultdict[AnyPath, list[str]] = defaultdict(list)
        self._within: defaultdict[AnyPath | None, list[str]] = defaultdict(list)
        for name in names:
            if (path := AnyPath(name)).suffix.lower() not in SIDE_SUFFIXES:
                continue
            if (stem := path.with_suffix("")) in stems:
                self._named[stem].append(name)
            else:
                self._within[next(filter(folders.__contains__, path.parents), None)].append(name)

    def of(self, model: str) -> list[str]:
        if (path := AnyPath(model)).suffix.lower() not in REFERRING_SUFFIXES:
            return []
        shared = (name for folder in (*path.parents, None) for name in self._within[folder])
        return [*self._named[path.with_suffix("")], *shared]

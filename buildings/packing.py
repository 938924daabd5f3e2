"""Making one file of a Shapefile's loose parts, so that it can be stored like an upload."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

PARTS = {".shp": (".shp", ".shx", ".dbf", ".prj", ".cpg")}


@contextmanager
def packed(path: Path) -> Iterator[Path]:
    """Yield a zip of the file and its parts, or the file itself if its format has none."""
    suffixes = PARTS.get(path.suffix.lower())
    if not suffixes or not path.is_file():
        yield path
        return
    with TemporaryDirectory() as scratch:
        archive = Path(scratch, f"{path.stem}.zip")
        with ZipFile(archive, "w", strict_timestamps=False) as parts:
            for part in path.parent.iterdir():
                if part.stem == path.stem and part.suffix.lower() in suffixes:
                    parts.write(part, part.name)
        yield archive

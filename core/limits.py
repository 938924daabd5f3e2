"""How large one file may be. The upload and the readers of footprints share these."""

MAX_FILE_BYTES = 8_000_000_000
# Imagery is read a window at a time, so only the disk bounds it.
MAX_IMAGERY_BYTES = 200_000_000_000
IMAGERY_SUFFIXES = (".tif", ".tiff", ".gtif", ".jp2", ".j2k", ".ovr", ".zip")


def max_bytes(name: str) -> int:
    return MAX_IMAGERY_BYTES if name.lower().endswith(IMAGERY_SUFFIXES) else MAX_FILE_BYTES

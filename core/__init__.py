"""What every capability needs: accounts, uploads, jobs, model versions, CRS and safe files."""

import os
import sys

# Before pyarrow loads it. conda-forge's liborc exports another zlib, and a libz that comes in after
# it calls half of that one, which corrupts memory when GDAL compresses a file.
import zlib  # noqa: F401
from pathlib import Path

# PROJ and GDAL read these once, as they load. A conda environment sets their folders only when
# it is activated, and activating it also lets PROJ fetch grids from the internet.
os.environ["PROJ_NETWORK"] = "OFF"
for _variable, _name in (("PROJ_DATA", "proj"), ("GDAL_DATA", "gdal")):
    if (_folder := Path(sys.prefix, "share", _name)).is_dir():
        os.environ[_variable] = str(_folder)

"""What every capability needs: accounts, uploads, jobs, model versions, CRS and safe files."""

import ctypes
import os
import sys
from pathlib import Path

# Libraries read these once, as they load. Otherwise PROJ may fetch grids from the internet, and
# ONNX Runtime reports its use to Microsoft.
os.environ.update(PROJ_NETWORK="OFF", ORT_DISABLE_TELEMETRY="1")
# Each wheel has its own PROJ and GDAL, which another program's data, such as conda's, would break.
for _variable in ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA"):
    os.environ.pop(_variable, None)
# A wheel would load the system's older C++ library, and conda's sqlite3 and torch would then fail.
if (_library := Path(sys.base_prefix, "lib", "libstdc++.so.6")).exists():
    ctypes.CDLL(_library)

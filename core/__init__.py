"""What every capability needs: accounts, uploads, jobs, model versions, CRS and safe files."""

import os

# PROJ reads this once, as it loads. Otherwise it may fetch grids from the internet.
os.environ["PROJ_NETWORK"] = "OFF"
# Each wheel has its own PROJ and GDAL, which another program's data, such as conda's, would break.
for _variable in ("PROJ_DATA", "PROJ_LIB", "GDAL_DATA"):
    os.environ.pop(_variable, None)

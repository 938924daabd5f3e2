"""The library of 3D models, and the search for similar ones."""

import core  # noqa: F401 (points PROJ and GDAL at their data before anything here loads them)

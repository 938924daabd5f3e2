"""The library of 3D models, and the search for similar ones."""

import core  # noqa: F401 (sets up PROJ and GDAL before anything here loads them)

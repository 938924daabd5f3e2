"""Orthophotos, and the buildings that are detected in them."""

import core  # noqa: F401 (points PROJ and GDAL at their data before anything here loads them)

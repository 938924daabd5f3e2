"""Orthophotos, and the buildings that are detected in them."""

import core  # noqa: F401 (sets up PROJ and GDAL before anything here loads them)

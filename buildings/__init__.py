"""Layers of footprints and their context: import, classification, tiles, export and history."""

import core  # noqa: F401 (sets up PROJ and GDAL before anything here loads them)

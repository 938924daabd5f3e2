"""Layers of footprints and their context: import, classification, tiles, export and history."""

import core  # noqa: F401 (points PROJ and GDAL at their data before anything here loads them)

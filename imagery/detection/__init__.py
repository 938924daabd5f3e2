"""Finds buildings in a mosaic: detectors, windows, stitching and outlines."""

"""Reads sheets of imagery, however they were saved, as one mosaic."""

"""Layers for other programs: OGC API Features, Parts 1 and 2, and vector tiles."""

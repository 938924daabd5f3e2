"""Silhouettes, their topological classes, and the vectors by which models are ranked."""

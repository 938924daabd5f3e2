"""Orthophotos, and the buildings that are detected in them."""

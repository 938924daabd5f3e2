"""Tells residential buildings from the rest, by their form, neighbours and surroundings."""

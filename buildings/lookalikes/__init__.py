"""The search for similar footprints."""

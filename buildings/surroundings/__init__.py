"""A city's own POIs, roads and land use, and what lies around a building."""

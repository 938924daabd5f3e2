"""The words for a building's use, and for where that use came from."""

RESIDENTIAL, NON_RESIDENTIAL = "residential", "non_residential"
RECORDED, CORRECTED, PREDICTED = "recorded", "corrected", "predicted"

RESIDENTIAL_FROM = 0.5
"""A building is predicted to be residential from this probability up."""

"""The words for a building's use, and for where that use came from."""

RESIDENTIAL, NON_RESIDENTIAL = "residential", "non_residential"
RECORDED, CORRECTED, PREDICTED = "recorded", "corrected", "predicted"

RESIDENTIAL_FROM = 0.5
"""A building is predicted to be residential from this probability up."""

TYPES_OF_USE = {
    RESIDENTIAL: ("house", "apartments"),
    NON_RESIDENTIAL: ("commercial", "industrial", "civic", "ancillary"),
}
USE_TYPES = tuple(name for names in TYPES_OF_USE.values() for name in names)

"""Which OpenStreetMap tags mean what to the use classifier."""

import numpy as np

from buildings.context import Context
from core.arrays import Integers, Mask

type Kind = dict[str, str]
"""For each key, its values with spaces between them. `*` is any value."""

SCHOOLS = "school kindergarten college university childcare"
HEALTH_CARE = "hospital clinic doctors dentist nursing_home social_facility veterinary"
LODGING = "hotel motel hostel guest_house resort"

# The paper's six categories. A feature belongs to the first that fits.
POI_CATEGORIES: dict[str, Kind] = {
    "transport": {
        "amenity": "bus_station ferry_terminal taxi fuel charging_station parking car_rental "
        "car_wash car_sharing bicycle_rental",
        "shop": "car car_repair car_parts tyres motorcycle",
        "highway": "bus_stop",
        "railway": "station halt tram_stop subway_entrance",
        "aeroway": "aerodrome terminal hangar",
    },
    "industry": {
        "office": "company it telecommunication logistics",
        "craft": "*",
        "man_made": "works wastewater_plant water_works storage_tank silo",
        "power": "plant substation",
    },
    "education": {
        "amenity": f"{SCHOOLS} library research_institute language_school music_school "
        "driving_school arts_centre theatre",
        "tourism": "museum gallery",
        "office": "educational_institution research",
    },
    "public": {
        "amenity": f"{HEALTH_CARE} townhall courthouse police fire_station post_office prison "
        "embassy community_centre public_building place_of_worship",
        "office": "government ngo association diplomatic",
        "healthcare": "*",
    },
    "business": {
        "amenity": "restaurant cafe fast_food food_court ice_cream bar pub nightclub cinema casino "
        "bank bureau_de_change pharmacy marketplace",
        "shop": "*",
        "office": "*",
        "tourism": LODGING,
        "leisure": "fitness_centre sports_centre",
    },
    "green": {
        "leisure": "park playground common nature_reserve",
        "tourism": "attraction viewpoint picnic_site zoo theme_park",
        "historic": "memorial monument castle",
    },
}

# What a building may hold.
OCCUPANTS: dict[str, Kind] = {
    "shops": {"shop": "*"},
    "lodging": {"tourism": LODGING},
    "holiday_homes": {"tourism": "chalet apartment"},
    "worship": {"amenity": "place_of_worship"},
    "amenities": {"amenity": "*"},
    "facilities": dict.fromkeys(
        ("leisure", "tourism", "historic", "man_made", "public_transport", "aeroway"), "*"
    ),
}

ROADS: dict[str, Kind] = {
    "residential": {"highway": "residential living_street"},
    "main": {"highway": "motorway trunk primary secondary"},
    "minor": {"highway": "tertiary unclassified"},
    "service": {"highway": "service"},
    "footway": {"highway": "footway pedestrian"},
    "track": {"highway": "track"},
}

# The paper's three areas of interest.
AREAS_OF_INTEREST: dict[str, Kind] = {
    "park": {"leisure": "park"},
    "school": {"amenity": SCHOOLS},
    "sports_ground": {"leisure": "pitch stadium sports_centre track"},
}
CAR_PARKS: Kind = {"amenity": "parking"}

# The paper's six.
LAND_USES: dict[str, Kind] = {
    "residential": {"landuse": "residential"},
    "retail": {"landuse": "retail"},
    "commercial": {"landuse": "commercial"},
    "industrial": {"landuse": "industrial"},
    "forest": {"landuse": "forest", "natural": "wood"},
    "farmyard": {"landuse": "farmyard"},
}

GROUNDS: dict[str, Kind] = {
    "institution": {"amenity": "*", "healthcare": "*", "landuse": "religious education military"},
    "recreation": {"leisure": "*", "landuse": "recreation_ground cemetery allotments"},
    "tourism": {"tourism": "*"},
    "fields": {"landuse": "farmland farm meadow orchard vineyard greenhouse_horticulture"},
    "works": {
        "landuse": "industrial railway quarry harbour port garages depot landfill",
        "man_made": "works wastewater_plant water_works",
        "power": "plant substation",
        "aeroway": "*",
    },
}


class Tags:
    """Finds the rows of a context that are of a kind, looking at each distinct tag only once."""

    def __init__(self, context: Context) -> None:
        self._distinct: dict[tuple[str, str], int] = {}
        tags = zip(context.key, context.value, strict=True)
        codes = [self._distinct.setdefault(tag, len(self._distinct)) for tag in tags]
        self._codes = np.array(codes, dtype=int)

    def are(self, kind: Kind) -> Mask:
        values = {key: set(text.split()) for key, text in kind.items()}
        fits = [key in values and bool({"*", value} & values[key]) for key, value in self._distinct]
        return np.array(fits, dtype=bool)[self._codes]

    def first_of(self, kinds: dict[str, Kind]) -> Integers:
        """The position of the first kind that each row is of, or -1."""
        return np.select([self.are(kind) for kind in kinds.values()], range(len(kinds)), -1)

"""Which values of a use column say the finer type of use. `residential` alone does not."""

import re

# For each type, OpenStreetMap's `building` values, then those of registers: plain English,
# INSPIRE, BD TOPO and the Dutch BAG.
WORDS = {
    "house": """
        house, detached, semidetached house, semi, semi detached, terrace, bungalow, duplex,
        townhouse, farm, cabin, houseboat, static caravan,
        terraced, single family, individualresidence, twodwellings""",
    "apartments": """
        apartments, flats, dormitory,
        apartment, flat, multi family, collectiveresidence, morethantwodwelling,
        residenceforcommunities""",
    "commercial": """
        commercial, retail, office, supermarket, kiosk, hotel, restaurant, pub, cafe,
        offices, shop, trade, commerceandservices, commercial et services,
        winkelfunctie, kantoorfunctie, logiesfunctie""",
    "industrial": """
        industrial, warehouse, manufacture, hangar, storage tank, silo,
        factory, works, industry, industriel, industriefunctie""",
    "civic": """
        civic, public, government, school, kindergarten, college, university, hospital, library,
        museum, theatre, fire station, church, chapel, cathedral, mosque, synagogue, temple,
        religious, monastery, convent, train station, transportation, stadium, grandstand,
        sports centre, sports hall,
        education, publicservices, religieux, sportif,
        onderwijsfunctie, gezondheidszorgfunctie, sportfunctie""",
    "ancillary": """
        garage, garages, carport, shed, roof, hut, outbuilding, container, service, parking,
        greenhouse, barn, stable, cowshed, farm auxiliary, allotment house, transformer tower,
        ancillary, agriculture, agricultural, annexe, agricole""",
}
TYPE_OF_WORD = {word.strip(): name for name, words in WORDS.items() for word in words.split(",")}
# Also drops the numbers that the Spanish cadastre puts first, as in `4_2_retail`.
LETTERS = re.compile(r"[^\W\d_]+")


def type_named_by(value: str) -> str:
    """The type that a value of a use column names, or an empty text."""
    return TYPE_OF_WORD.get(" ".join(LETTERS.findall(value.casefold())), "")

"""The three kinds of file that can surround buildings, and the plain categories of each.

The use model knows OpenStreetMap's tags, so each category stands for one. Its words are those of
OpenStreetMap, Geofabrik, Overture, Ordnance Survey and Copernicus, and everyday ones in English,
French, German, Spanish and Dutch. They have no accents, and `*` is any further letters.
"""

from dataclasses import dataclass

from buildings.formats.layer import Wanted

LEFT_OUT = "none"
OTHER = "other"


@dataclass(frozen=True)
class Category:
    label: str
    tag: str
    words: str
    """With commas between them."""


@dataclass(frozen=True, eq=False)
class Kind:
    wanted: Wanted
    categories: dict[str, Category]
    """`OTHER` and `LEFT_OUT` are always among them."""
    last_word_counts: bool = False
    """A "school supply store" is a store, but an "industrial park" is industrial."""


POIS = Kind(
    Wanted((0, 2), "POIs", r"(?<![a-z])pois?(?![a-z])|interest|amenit|facilit|places|business"),
    {
        "shop": Category(
            "Shop",
            "shop=yes",
            """shop, shopping, store, retail, supermarket, market, marketplace, mall, convenience,
            grocery, greengrocer, bakery, butcher, kiosk, newsagent, pharmacy, chemist, clothes,
            florist, bookshop, hairdresser, barber, salon, beauty, laundry, optician, jeweller,
            doityourself, beverages, stationery, boutique, dealer*, garden centre, commerce,
            magasin, *laden, *geschaft, einzelhandel, *markt, apotheke, tienda, comercio,
            farmacia, pharmacie, *winkel""",
        ),
        "food": Category(
            "Food and drink",
            "amenity=restaurant",
            """restaurant*, cafe, coffee, coffee shop, food, bar, pub, public house, takeaway,
            biergarten, nightclub, ice cream, eat, eating, drink, gastronomie, gaststatte,
            horeca""",
        ),
        "office": Category(
            "Office or service",
            "office=yes",
            """office, bank, business, company, commercial, agent, agency, insurance, lawyer,
            accountant, financial, professional, real estate, bureau, banque, buro, oficina,
            banco, kantoor""",
        ),
        "lodging": Category(
            "Hotel",
            "tourism=hotel",
            """hotel, motel, hostel, guest house, guesthouse, resort, lodging, accommodation,
            bed and breakfast, hebergement, alojamiento""",
        ),
        "holiday_home": Category(
            "Holiday home",
            "tourism=chalet",
            "chalet, tourism apartment, holiday home, holiday rental home, gite, ferien*",
        ),
        "industry": Category(
            "Industry or workshop",
            "craft=yes",
            """industr*, factory, works, workshop, craft, manufactur*, warehouse, depot, brewery,
            wholesale*, car repair, automotive, substation, power plant, wastewater plant, usine,
            *fabrik, handwerk, fabrica, taller, fabriek""",
        ),
        "education": Category(
            "Education",
            "amenity=school",
            """*school, education*, kindergarten, nursery, childcare, day care, college, academy,
            universi*, ecole, lycee, creche, enseignement, *schule, schulen, gymnasium, kita,
            bildung, escuela, colegio, educacion, scholen, onderwijs""",
        ),
        "culture": Category(
            "Culture",
            "amenity=arts_centre",
            """cultur*, library, museum, gallery, theatre, theater, cinema, arts, entertainment,
            biblio*, musee, kultur, kino, museo, teatro""",
        ),
        "health": Category(
            "Health and care",
            "amenity=clinic",
            """health*, hospital, clinic*, doctor, dentist, medical, surgery, veterinar*,
            nursing home, care home, social facility, sante, hopital, krankenhaus, *arzt,
            gesundheit, salud, ziekenhuis, zorg""",
        ),
        "public": Category(
            "Public service",
            "amenity=public_building",
            """public building, public service, government, government office, civic, townhall,
            hall, courthouse, police, police station, fire station, post office, prison, embassy,
            community, mairie, rathaus, feuerwehr, polizei, verwaltung, ayuntamiento, policia,
            gemeentehuis""",
        ),
        "worship": Category(
            "Place of worship",
            "amenity=place_of_worship",
            """worship, religio*, church, chapel, cathedral, mosque, synagogue, temple, christian,
            muslim, jewish, hindu, buddhist, sikh, monastery, convent,
            eglise, culte, *kirche, iglesia, kerk""",
        ),
        "sport": Category(
            "Sport",
            "leisure=sports_centre",
            """sport*, gym, fitness, stadium, pitch, swimming, golf, leisure centre, recreation,
            sports hall, piscine, gymnase, *bad, deporte""",
        ),
        "transport": Category(
            "Transport",
            "amenity=bus_station",
            """transport*, station, stop, halt, terminal, airport, aerodrome, taxi, fuel,
            car wash, car rental, subway entrance, gare, bahnhof, haltestelle, estacion""",
        ),
        "parking": Category(
            "Car park", "amenity=parking", "parking, car park, parkplatz, parkhaus, aparcamiento"
        ),
        "park": Category(
            "Park or sight",
            "leisure=park",
            """park, playground, attraction, viewpoint, monument, memorial, castle, historic,
            landmark, zoo, nature reserve, picnic site, parc, spielplatz, parque""",
        ),
        OTHER: Category("Other place", "amenity=yes", ""),
        LEFT_OUT: Category(
            "Leave out",
            "",
            """home, house, housing, dwelling, residential, apartment, address, bench, waste, bin,
            litter, recycling, post box, telephone, vending, atm, toilet, drinking water, fountain,
            bicycle parking, parking entrance, parking space, charging station, shelter, tree,
            garden, swimming pool, hydrant, lamp, camera, information, artwork, clock,
            hunting stand""",
        ),
    },
    last_word_counts=True,
)

ROADS = Kind(
    Wanted(
        (1,), "roads", r"road|street|highway|cent(re|er)line|route|voirie|stra(ss|ß)e|calle|weg"
    ),
    {
        "main": Category(
            "Main road",
            "highway=primary",
            """motorway, trunk, primary, secondary, main, major, arterial, freeway, expressway,
            interstate, a road, b road, autoroute, nationale, departementale, autobahn, bundes*,
            landes*, haupt*, autopista, autovia, *snelweg, hoofdweg""",
        ),
        "minor": Category(
            "Minor through road",
            "highway=tertiary",
            "tertiary, unclassified, collector, distributor, classified unnumbered, minor, kreis*",
        ),
        "street": Category(
            "Local street",
            "highway=residential",
            "residential, living street, local, neighbo*, wohn*, gemeinde*, anlieger*, woonerf",
        ),
        "service": Category(
            "Service road",
            "highway=service",
            """service, alley, driveway, parking, access, private, local access,
            secondary access, zufahrt""",
        ),
        "path": Category(
            "Path",
            "highway=footway",
            """foot*, path, pedestrian, sidewalk, steps, cycle*, bridleway, trail, sentier,
            escalier, piste cyclable, fuss*, rad*, voetpad, fietspad""",
        ),
        "track": Category("Track", "highway=track", "track, chemin, feldweg, wirtschaftsweg"),
        "rail": Category("Railway", "railway=rail", "rail*, tram, narrow gauge"),
        OTHER: Category("Road of unknown class", "highway=road", "unknown"),
        LEFT_OUT: Category("Leave out", "", "ferry, proposed, construction, subway, platform"),
    },
)

LAND_USE = Kind(
    Wanted(
        (2,),
        "land uses",
        r"land.?(use|cover)|zoning|corine|clc|urban.?atlas|ua20|occupation|nutzung|suelo|gebruik",
    ),
    {
        "residential": Category(
            "Residential",
            "landuse=residential",
            """residen*, housing, home, dwelling, single family, multi family, multifamily,
            apartment, urban fabric, habitat, *wohn*, vivienda, wonen, woon*""",
        ),
        "retail": Category("Retail", "landuse=retail", "retail, shop*, einzelhandel, winkel*"),
        "commercial": Category(
            "Commercial",
            "landuse=commercial",
            """commerc*, office, business, employment, industrial commercial, activite, gewerbe*,
            comercial, terciario, kantoor*""",
        ),
        "industrial": Category(
            "Industrial", "landuse=industrial", "industr*, manufactur*, warehous*, bedrij*"
        ),
        "works": Category(
            "Transport or utilities",
            "landuse=railway",
            """rail*, port, harbour, airport, utilit*, quarry, landfill, depot, garages, works,
            mineral, dump""",
        ),
        "institution": Category(
            "School, hospital or other institution",
            "landuse=education",
            """institution*, education*, school, college, universi*, hospital, health*, religio*,
            church, civic, government, public, community, military, equipement, gemeinbedarf,
            equipamiento""",
        ),
        "recreation": Category(
            "Park or recreation",
            "landuse=recreation_ground",
            """park, recreation*, sport*, leisure, green, open space, public open space, pitch,
            playground, golf, cemetery, allotment, parc, grun*, parque""",
        ),
        "farmland": Category(
            "Farmland",
            "landuse=farmland",
            """farm, farmland, agric*, arable, crop*, pasture, meadow, orchard, vineyard,
            greenhouse, landwirtschaft*, acker*, landbouw""",
        ),
        "farmyard": Category("Farmyard", "landuse=farmyard", "farmyard, farmstead"),
        "forest": Category("Forest", "landuse=forest", "forest*, wood*, foret, *wald, bosque, bos"),
        "water": Category(
            "Water", "natural=water", "water, lake, river, reservoir, basin, eau, *wasser, agua"
        ),
        OTHER: Category(
            "Mixed or other",
            "landuse=yes",
            "mixed, mixte, mixto, misch*, gemischt*, non residential, grass, vacant, construction",
        ),
        LEFT_OUT: Category("Leave out", "", ""),
    },
)

# Under the names that `Layer.holds` has for them.
KINDS = {"pois": POIS, "roads": ROADS, "land_use": LAND_USE}

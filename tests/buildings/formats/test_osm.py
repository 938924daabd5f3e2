import bz2
import gzip

import osmium
import pytest
import shapely

from buildings.formats import limits
from buildings.formats.read import read_context, read_footprints
from core.errors import EavesError, LimitError

CORNERS = [(0, 0), (9, 0), (9, 9), (0, 9), (3, 3), (6, 3), (6, 6), (3, 6)]
NODES = "".join(
    f'<node id="{id}" lon="{5 + x / 1e5}" lat="{50 + y / 1e5}"/>'
    for id, (x, y) in enumerate(CORNERS, 1)
)
OUTER, INNER = (1, 2, 3, 4, 1), (5, 6, 7, 8, 5)


def tag_list(tags):
    return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())


def way(id, nodes, **tags):
    references = "".join(f'<nd ref="{node}"/>' for node in nodes)
    return f'<way id="{id}">{references}{tag_list(tags)}</way>'


def relation(id, ways, **tags):
    members = "".join(f'<member type="way" ref="{member}" role=""/>' for member in ways)
    return f'<relation id="{id}">{members}{tag_list(tags | {"type": "multipolygon"})}</relation>'


@pytest.fixture
def extract(tmp_path):
    def write(*elements, name="town.osm", pack=bytes):
        (tmp_path / name).write_bytes(
            pack(f'<osm version="0.6">{"".join(elements)}</osm>'.encode())
        )
        return tmp_path / name

    return write


def test_ways_and_relations_become_buildings_with_their_tags(extract):
    town = read_footprints(
        extract(
            NODES,
            way(1, OUTER),
            way(2, INNER, building="house", name="Tŷ Gwyn"),
            way(3, INNER, building="no"),
            relation(7, [1, 2], building="school"),
        )
    )
    holes, names = (
        shapely.get_num_interior_rings(town.geometry),
        town.attributes["name"].to_pylist(),
    )
    assert set(zip(town.ids, holes, names, strict=True)) == {
        ("way/2", 0, "Tŷ Gwyn"),
        ("relation/7", 1, None),
    }
    assert "OpenStreetMap" in town.attribution


def test_what_the_edge_cuts_is_listed_or_trimmed(extract):
    town = read_footprints(
        extract(
            NODES,
            way(1, OUTER, building="yes"),
            way(2, (1, 2, 99, 1), building="yes"),
            way(3, (1, 2, 99), highway="primary"),
            relation(7, [98], building="yes"),
        )
    )
    assert [(flaw.id, flaw.skipped) for flaw in town.flaws] == [
        ("way/2", True),
        ("relation/7", True),
    ]
    assert list(shapely.get_num_points(town.context.geometry)) == [2]


def test_context_needs_no_buildings_and_tells_loops_from_areas(extract):
    shop = f'<node id="9" lon="5" lat="50">{tag_list({"shop": "bakery"})}</node>'
    path = extract(NODES, shop, way(1, OUTER, highway="service"), way(2, INNER, landuse="grass"))
    context = read_context(path).context
    kinds = dict(zip(context.value, (each.geom_type for each in context.geometry), strict=True))
    assert kinds == {"bakery": "Point", "service": "LineString", "grass": "Polygon"}
    with pytest.raises(EavesError, match="no building"):
        read_footprints(path)


@pytest.mark.parametrize(
    ("name", "pack"),
    [("TOWN.OSM", bytes), ("town.osm.gz", gzip.compress), ("town.osm.bz2", bz2.compress)],
)
def test_an_overpass_download_has_its_ways_first_and_in_any_order(extract, name, pack):
    ways = [way(id, OUTER, building="yes") for id in (5, 2, 5)]
    town = read_footprints(extract(*ways, NODES, name=name, pack=pack))
    assert list(town.ids) == ["way/2", "way/5"]


def test_rare_tags_share_a_column_and_case_twins_do_not_collide(extract):
    ways = [way(id, OUTER, building="yes", fixme="a") for id in range(1, 200)]
    town = read_footprints(extract(NODES, *ways, way(200, OUTER, building="yes", FIXME="b")))
    assert town.attributes["other_tags"].to_pylist() == [None] * 199 + ['{"FIXME":"b"}']


@pytest.mark.parametrize(
    "broken", ['<node id="x"/>', "<way", way(1, OUTER, building="x" * 2000)], ids=len
)
def test_a_broken_extract_is_refused(extract, broken):
    with pytest.raises(EavesError, match=r"town\.osm is not"):
        read_footprints(extract(NODES, broken))


@pytest.mark.parametrize("limit", ["MAX_FEATURES", "MAX_VERTICES", "MAX_UNPACKED_BYTES"])
def test_limits_hold(extract, monkeypatch, limit):
    ways = [way(id, OUTER, building="yes") for id in (1, 2)]
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(LimitError):
        read_footprints(extract(NODES, *ways, name="town.osm.gz", pack=gzip.compress))


def test_a_real_extract_cut_at_its_edge(real_data, tmp_path):
    path = real_data / "vector" / "osm" / "fi-helsinki.osm.pbf"
    helsinki = read_footprints(path)
    assert len(helsinki) == 446
    assert helsinki.flaws
    assert shapely.total_bounds(helsinki.outlines) == pytest.approx([24.94, 60.17] * 2, abs=0.02)
    (tmp_path / "cut.pbf").write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(EavesError, match="complete"):
        read_footprints(tmp_path / "cut.pbf")


def test_a_deleted_building_is_left_out(extract):
    deleted = way(2, INNER, building="house").replace("<way", '<way visible="false"')
    town = read_footprints(extract(NODES, way(1, OUTER, building="yes"), deleted))
    assert (list(town.ids), town.flaws) == (["way/1"], [])


def test_the_pending_edits_of_a_josm_file_count(tmp_path):
    deleted = way(2, INNER, building="house").replace("<way", "<way action='delete'")
    new = '<node id="-7" lon="5.001" lat="50"/>' + way(-9, (2, -7, 3, 2), building="garage")
    content = NODES + way(1, OUTER, building="yes") + deleted + new
    (path := tmp_path / "a.osm").write_text(f"<osm version='0.6' generator='JOSM'>{content}</osm>")
    town = read_footprints(path)
    assert (sorted(town.ids), town.flaws) == (["way/-9", "way/1"], [])


@pytest.mark.parametrize("ways", [8000, 8001])
def test_a_pbf_that_ends_with_a_full_block_was_cut(tmp_path, ways):
    with osmium.SimpleWriter(path := tmp_path / "town.pbf") as writer:
        for id, (x, y) in enumerate(CORNERS, 1):
            writer.add_node(osmium.osm.mutable.Node(id=id, location=(x / 1e5, y / 1e5)))
        for id in range(1, ways + 1):
            tags = {"building": "yes"} if id == 1 else {}
            writer.add_way(osmium.osm.mutable.Way(id=id, nodes=OUTER, tags=tags))
    if ways == 8000:
        with pytest.raises(EavesError, match="cut short"):
            read_footprints(path)
    else:
        assert len(read_footprints(path)) == 1

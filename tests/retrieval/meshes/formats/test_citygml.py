import numpy as np
import pytest

from core.errors import EavesError
from tests.retrieval.meshes.samples import assert_same, house, read_all, read_one, saved

HOUSE = house()
BERLIN = HOUSE.vertices + np.array([390_000, 5_819_000, 34])
VERSIONS = {
    "1.0": ("gml", "boundedBy", "consistsOfBuildingPart"),
    "2.0": ("gml", "boundedBy", "consistsOfBuildingPart"),
    "3.0": ("gml/3.2", "boundary", "buildingPart"),
}


def wrapped(path, content):
    for tag in reversed(path.split("/")):
        content = f"<{tag}>{content}</{tag}>"
    return content


def pos_list(ring):
    return wrapped("gml:posList", " ".join(map(str, ring.ravel())))


def polygons(points=BERLIN, write=pos_list):
    return "".join(
        f'<gml:surfaceMember><gml:Polygon gml:id="p{number}">'
        f"{wrapped('gml:exterior/gml:LinearRing', write(points[[*corners, corners[0]]]))}"
        "</gml:Polygon></gml:surfaceMember>"
        for number, corners in enumerate(HOUSE.triangles)
    )


def solid(members, level=2):
    return wrapped(f"b:lod{level}Solid/gml:Solid/gml:exterior/gml:CompositeSurface", members)


def links(*ids):
    return "".join(f'<gml:surfaceMember xlink:href="#{id}"/>' for id in ids)


def city(tmp_path, *buildings, version="2.0", crs="urn:ogc:def:crs:EPSG::25833", prologue=""):
    members = "".join(
        wrapped("cityObjectMember", f'<b:Building gml:id="b{number}">{content}</b:Building>')
        for number, content in enumerate(buildings)
    )
    text = f"""{prologue}<CityModel xmlns="http://www.opengis.net/citygml/{version}"
      xmlns:b="http://www.opengis.net/citygml/building/{version}"
      xmlns:gml="http://www.opengis.net/{VERSIONS[version][0]}"
      xmlns:xlink="http://www.w3.org/1999/xlink"><!-- made by a test -->
      <gml:boundedBy><gml:Envelope srsName="{crs}"/></gml:boundedBy>{members}</CityModel>"""
    return saved(tmp_path / "town.gml", text)


@pytest.mark.parametrize("version", VERSIONS)
def test_each_surface_comes_once_at_the_finest_level(tmp_path, version):
    _, boundary, part = VERSIONS[version]
    walls = wrapped(f"b:{boundary}/b:WallSurface/b:lod2MultiSurface/gml:MultiSurface", polygons())
    coarse = solid(polygons(BERLIN * (1, 1, 2)).replace('id="p', 'id="coarse'), level=1)
    linked = solid(links(*(f"p{number}" for number in range(len(HOUSE.triangles)))) * 2)
    path = city(
        tmp_path,
        walls,
        coarse + linked + walls,
        solid(polygons()) + walls + wrapped("b:interiorRoom/b:Room", solid(polygons(), level=4)),
        coarse + wrapped(f"b:{part}/b:BuildingPart", walls),
        version=version,
    )
    models, _ = read_all(path)
    assert [model.part for model in models] == ["b0", "b1", "b2", "b3"]
    for model in models:
        assert_same(model.mesh, HOUSE)
        assert model.placement.longitude == pytest.approx(13.379, abs=1e-3)


@pytest.mark.parametrize(
    "write",
    [
        lambda ring: "".join(pos_list(point).replace("posList", "pos") for point in ring),
        lambda ring: wrapped("gml:coordinates", " ".join(",".join(map(str, p)) for p in ring)),
    ],
)
def test_other_ways_to_list_points(tmp_path, write):
    assert_same(read_one(city(tmp_path, solid(polygons(write=write)))).mesh, HOUSE)


def test_a_coarser_body_stays_beside_a_finer_wing(tmp_path):
    wing = solid(polygons(BERLIN + np.array([12, 0, 0])), level=3)
    content = solid(polygons()) + wrapped("b:consistsOfBuildingPart/b:BuildingPart", wing)
    np.testing.assert_allclose(read_one(city(tmp_path, content)).mesh.size, (24, 8, 9))


def test_latitude_comes_before_longitude(tmp_path):
    points = HOUSE.vertices[:, [1, 0, 2]] / (110_950, 90_520, 1) + (35.68, 139.77, 3)
    crs = "http://www.opengis.net/def/crs/EPSG/0/6697"
    model = read_one(city(tmp_path, solid(polygons(points)), crs=crs))
    assert_same(model.mesh, HOUSE, within=0.01)
    assert (model.placement.longitude, model.placement.latitude) == pytest.approx((139.77, 35.68))
    with pytest.raises(EavesError, match="in degrees"):
        read_one(city(tmp_path, solid(polygons(points)), crs=""))


def test_links_that_loop_or_multiply_add_nothing(tmp_path):
    chain = "".join(
        f'<gml:CompositeSurface gml:id="c{number}">{links(f"c{number + 1}", "c0") * 10}'
        f"{polygons() * (number == 30)}</gml:CompositeSurface>"
        for number in range(31)
    )
    content = solid(links("c0")) + wrapped("b:lod1MultiSurface", chain)
    assert_same(read_one(city(tmp_path, content)).mesh, HOUSE)


def test_a_bad_building_is_listed_and_a_cut_file_is_refused(tmp_path):
    path = city(tmp_path, solid(polygons(BERLIN[:, :2])), solid(polygons()))
    models, skipped = read_all(path)
    assert ([model.part for model in models], list(skipped)) == (["b1"], ["town.gml, b0"])
    with pytest.raises(EavesError, match="cut short"):
        read_all(saved(path, path.read_bytes()[:-100]))


def test_entities_are_refused(tmp_path):
    prologue = f'<!DOCTYPE a [<!ENTITY x SYSTEM "{saved(tmp_path / "secret", "x").as_uri()}">]>'
    with pytest.raises(EavesError, match="XML entities"):
        read_all(city(tmp_path, "<gml:name>&x;</gml:name>" + solid(polygons()), prologue=prologue))

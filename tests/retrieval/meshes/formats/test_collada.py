"""COLLADA, alone and in a KMZ."""

import numpy as np
import pytest

from core.errors import EavesError, LimitError
from retrieval.meshes.mesh import Placement
from retrieval.meshes.placing import to_metres
from tests.retrieval.meshes.samples import (
    area,
    assert_same,
    house,
    read_all,
    read_one,
    saved,
    zipped,
)

HOUSE = house()
INPUTS = '<input semantic="NORMAL" offset="0"/><input semantic="VERTEX" source="#v" offset="1"/>'
SHOWN = '<instance_geometry url="#g"/>'


def p(indices, tag="p"):
    return f"<{tag}>{' '.join(f'0 {index}' for index in np.ravel(indices))}</{tag}>"


def dae(points=HOUSE.vertices, faces=None, scene=SHOWN, library="", metres=1):
    faces = faces or f"<triangles>{INPUTS}{p(HOUSE.triangles)}</triangles>"
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
    <asset><unit meter="{metres}"/><up_axis>Z_UP</up_axis></asset>
    <library_images><image><init_from>gone.jpg</init_from></image></library_images>
    <library_geometries><geometry id="g"><mesh>
      <source id="s"><float_array>{" ".join(map(str, np.ravel(points)))}</float_array>
        <technique_common><accessor stride="3"/></technique_common></source>
      <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>{faces}
    </mesh></geometry></library_geometries><library_nodes>{library}</library_nodes>
    <library_visual_scenes><visual_scene id="all"><node>{scene}</node></visual_scene>
    </library_visual_scenes><scene><instance_visual_scene url="#all"/></scene></COLLADA>"""


def test_inches_become_metres(tmp_path):
    model = read_one(saved(tmp_path / "a.dae", dae(HOUSE.vertices / 0.0254, metres=0.0254)))
    assert_same(model.mesh, HOUSE)


def test_transforms_apply_in_order_to_each_instance(tmp_path):
    library = f'<node id="n"><scale>2 1 1</scale>{SHOWN}</node>'
    scene = (
        '<instance_node url="#n"/><node><translate>50 0 0</translate><rotate>0 0 1 90</rotate>'
        '<matrix>1 0 0 10 0 1 0 0 0 0 1 0 0 0 0 1</matrix><instance_node url="#n"/></node>'
    )
    mesh = read_one(saved(tmp_path / "a.dae", dae(scene=scene, library=library))).mesh
    np.testing.assert_allclose(mesh.size, (12 + 54, 4 + 22, 9))


def test_each_kind_of_face(tmp_path):
    square = np.array([(0, 0, 0), (10, 0, 0), (10, 10, 0), (0, 10, 0)])
    points = np.vstack([square, square / 5 + (4, 4, 0), square + np.array([0, 0, 5])])
    faces = (
        f"<polygons>{INPUTS}<ph>{p([0, 1, 2, 3])}{p([4, 5, 6, 7], 'h')}</ph></polygons>"
        f"<polylist>{INPUTS}<vcount>4 3</vcount>{p([0, 1, 9, 8, 8, 9, 10])}</polylist>"
        f"<tristrips>{INPUTS}{p([1, 2, 9, 10])}</tristrips>"
        f"<trifans>{INPUTS}{p([2, 3, 11, 10])}</trifans><lines>{INPUTS}{p([0, 10])}</lines>"
    )
    mesh = read_one(saved(tmp_path / "a.dae", dae(points, faces))).mesh
    assert area(mesh) == pytest.approx(96 + 100 + 50 + 50)


def test_instances_are_counted_before_they_are_made(tmp_path):
    library = f'<node id="n12">{SHOWN}</node>' + "".join(
        f'<node id="n{number}">' + f'<instance_node url="#n{number + 1}"/>' * 10 + "</node>"
        for number in range(12)
    )
    with pytest.raises(LimitError, match="triangles"):
        read_one(
            saved(tmp_path / "a.dae", dae(scene='<instance_node url="#n0"/>', library=library))
        )


def test_entities_are_refused(tmp_path):
    secret = saved(tmp_path / "secret.txt", "1")
    text = f'<!DOCTYPE COLLADA [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + dae(["&x;"] * 30)
    with pytest.raises(EavesError, match="XML entities"):
        read_one(saved(tmp_path / "a.dae", text))


def placemark(name, longitude=24.95, latitude=60.17, href="models/a.dae"):
    return f"""<Placemark><name>{name}</name><Model>
    <Location><longitude>{longitude}</longitude><latitude>{latitude}</latitude></Location>
    <Orientation><heading>90</heading></Orientation><Scale><z>2</z></Scale>
    <Link><href>{href}</href></Link></Model></Placemark>"""


def kmz(tmp_path, *placemarks):
    kml = f'<kml xmlns="http://www.opengis.net/kml/2.2">{"".join(placemarks)}</kml>'
    model = dae(HOUSE.vertices + np.array([0, 100, 0]))
    return zipped(tmp_path / "hall.kmz", {"doc.kml": kml, "models/a.dae": model})


def test_a_kmz_places_turns_and_scales_its_model(tmp_path):
    model = read_one(kmz(tmp_path, placemark("Model")))
    where = np.array([[model.placement.longitude, model.placement.latitude]])
    np.testing.assert_allclose(to_metres(where, Placement(24.95, 60.17)), [[100, 0]], atol=1e-6)
    assert (model.name, model.placement.heading, model.mesh.size[2]) == ("hall", 90, 18)


def test_each_placemark_is_a_model(tmp_path):
    (east, nowhere), _ = read_all(kmz(tmp_path, placemark("East"), placemark("Lost", 0, 0)))
    assert (east.name, east.part, nowhere.part, nowhere.placement) == ("East", "1", "2", None)
    assert east.fingerprint != nowhere.fingerprint


def test_a_kmz_needs_its_model_inside(tmp_path):
    outside = saved(tmp_path / "a.dae", dae())
    with pytest.raises(EavesError, match="not with it"):
        read_one(kmz(tmp_path, placemark("Model", href=outside)))
    with pytest.raises(EavesError, match="holds no 3D model"):
        read_one(zipped(tmp_path / "pins.kmz", {"doc.kml": "<kml/>"}))

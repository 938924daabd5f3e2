import sys

import numpy as np
import pytest

from core.errors import EavesError
from tests.retrieval.meshes.samples import read_all, read_one, saved

CONVERSION = """#8=IFCPROJECTEDCRS('EPSG:25833',$,$,$,$,$,#9);
#9=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);
#10=IFCMAPCONVERSION(#4,#8,390000.,5819000.,34.,0.,1.,0.001);"""


def ifc(*buildings, conversion=""):
    """Each building lists its products' classes. Each is a box, 10 m east of the one before."""
    lines = []
    for number, classes in enumerate(buildings, 1):
        ids = [f"#{number}{place}" for place in range(len(classes))]
        for place, (id, kind) in enumerate(zip(ids, classes, strict=True)):
            lines += [
                f"{id}1=IFCCARTESIANPOINT(({place * 10_000}.,0.,0.));",
                f"{id}2=IFCAXIS2PLACEMENT3D({id}1,$,$);",
                f"{id}3=IFCLOCALPLACEMENT($,{id}2);",
                f"{id}4={kind.upper()}('{id[1:]:0>22}',$,$,$,$,{id}3,#23,$,$);",
            ]
        lines += [
            f"#{number}001=IFCBUILDING('{number:0>22}',$,'Block {number}',$,$,$,$,$,$,$,$,$);",
            f"#{number}002=IFCRELCONTAINEDINSPATIALSTRUCTURE('{number:1>22}',$,$,$,"
            f"({','.join(f'{id}4' for id in ids)}),#{number}001);",
        ]
    return f"""ISO-10303-21;
HEADER;FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');FILE_SCHEMA(('IFC4'));ENDSEC;
DATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));
#2=IFCAXIS2PLACEMENT3D(#1,$,$);
#3=IFCDIRECTION((0.,0.,1.));
#4=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#2,$);
#5=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);
#6=IFCUNITASSIGNMENT((#5));
#7=IFCPROJECT('{"2" * 22}',$,'',$,$,$,$,(#4),#6);
{conversion}
#20=IFCRECTANGLEPROFILEDEF(.AREA.,$,$,10000.,4000.);
#21=IFCEXTRUDEDAREASOLID(#20,#2,#3,3000.);
#22=IFCSHAPEREPRESENTATION(#4,'Body','SweptSolid',(#21));
#23=IFCPRODUCTDEFINITIONSHAPE($,$,(#22));
{chr(10).join(lines)}
ENDSEC;
END-ISO-10303-21;"""


def test_each_building_is_its_fabric_in_metres(tmp_path):
    first = ["IfcWall", "IfcSlab", "IfcFurniture", "IfcBuildingElementProxy"]
    models, _ = read_all(saved(tmp_path / "a.ifc", ifc(first, ["IfcBuildingElementProxy"])))
    assert [(model.name, model.placement) for model in models] == [
        ("Block 1", None),
        ("Block 2", None),
    ]
    np.testing.assert_allclose([model.mesh.size for model in models], [(20, 4, 3), (10, 4, 3)])


def test_a_map_conversion_turns_and_places_it(tmp_path):
    model = read_one(saved(tmp_path / "a.ifc", ifc(["IfcWall"], conversion=CONVERSION)))
    np.testing.assert_allclose(model.mesh.size, (4, 10, 3))
    assert (model.placement.longitude, model.placement.latitude) == pytest.approx(
        (13.379, 52.51), abs=1e-3
    )


def test_a_cut_file_is_refused(tmp_path):
    with pytest.raises(EavesError, match="last line"):
        read_all(saved(tmp_path / "a.ifc", ifc(["IfcWall"])[:-40]))


def test_without_the_extra_it_says_how_to_add_it(tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "retrieval.meshes.formats.ifc", raising=False)
    monkeypatch.setitem(sys.modules, "ifcopenshell.geom", None)
    with pytest.raises(EavesError, match="`ifc` extra"):
        read_all(saved(tmp_path / "a.ifc", ifc(["IfcWall"])))

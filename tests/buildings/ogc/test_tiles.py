import pyogrio
from django.test import Client

from buildings.models import Layer
from buildings.palette import USES
from tests.buildings.test_tiles import address


def test_the_style_leads_to_tiles_without_unsure_detections(gis, houses, collection, tmp_path):
    Layer.objects.update(min_confidence=0.5, attribution="<b>City</b>")
    houses.buildings.update(detection_confidence=0.9, p_residential=1)
    houses.buildings.filter(source_id="H3").update(detection_confidence=0.4)
    described, style = (gis(f"{collection}/{name}.json").json() for name in ("tiles", "style"))
    assert style["sources"]["eaves"] == described | {"type": "vector"}
    assert described["attribution"] == "&lt;b&gt;City&lt;/b&gt;"

    z, x, y = address(13)
    (tile := tmp_path / f"{z}-{x}-{y}.pbf").write_bytes(
        Client().get(described["tiles"][0].format(z=z, x=x, y=y)).content
    )
    rows = pyogrio.read_arrow(tile, layer="buildings")[1].to_pylist()
    assert len(rows) == 35
    assert (
        rows[0].keys() - {"mvt_id", "wkb_geometry"}
        <= described["vector_layers"][0]["fields"].keys()
    )
    rule = ["==", "use", rows[0]["use"]]
    fill = next(each for each in style["layers"] if each["filter"] == rule)
    assert fill["paint"]["fill-color"] == USES["residential"].colour

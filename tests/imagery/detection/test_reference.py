import pytest

from core.errors import EavesError
from imagery.detection.reference import Tile, list_tiles

HEADER = "source,split,image,mask,metres_per_pixel,bands,licence_class\n"


def test_an_index_that_a_spreadsheet_saved_is_read(tmp_path):
    rows = "a; Test ;a.tif;a.png;0.3;R,G,B,NIR;Open\n  \n;;\nb;test;b.tif;b.png;0.3;NIR,R,G;open\n"
    (tmp_path / "tiles.csv").write_text("\ufeff" + HEADER.replace(",", ";").upper() + rows)
    assert list_tiles(tmp_path) == [
        Tile("a", "test", True, tmp_path / "a.tif", tmp_path / "a.png", 0.3)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,split\na,test", "column 'bands'"),
        (HEADER + "a,trian,a.tif,a.png,0.3,RGB,open", "a.tif needs the split"),
        (HEADER + "a,test,a.tif,a.png,NaN,RGB,open", "resolution above 0"),
    ],
)
def test_a_faulty_index_says_why(tmp_path, text, cause):
    (tmp_path / "tiles.csv").write_text(text)
    with pytest.raises(EavesError, match=cause):
        list_tiles(tmp_path)

import numpy as np
import pytest
import shapely

from core.errors import ChoiceError, EavesError
from tests.buildings.formats.samples import dxf, entity, hatch, polyline, square

OUTER, INNER = square(), square(331_003, 188_003, 4)


@pytest.fixture
def read(read_text):
    return lambda text, **options: read_text("plan.dxf", text, crs="27700", **options)


def test_the_system_is_asked_for(read_text):
    with pytest.raises(ChoiceError, match="does not state"):
        read_text("plan.dxf", dxf(polyline(OUTER)))


def test_closed_lines_count_and_labels_and_sheets_do_not(read):
    label = entity("TEXT", "Houses", (100, "AcDbText"), (10, 331_005), (20, 188_005), (1, "12"))
    tower = entity("CIRCLE", "Houses", (100, "AcDbCircle"), (10, 331_050), (20, 188_000), (40, 5))
    snapped = polyline([*square(331_020), None], closed=False)
    fence = polyline(square(331_080), closed=False, more=[(5, "2F")])
    found = read(
        dxf(polyline(OUTER), label, tower, snapped, fence, polyline(square(0, 0), more=[(67, 1)]))
    )
    assert shapely.area(found.geometry) == pytest.approx([100, np.pi * 25, 100], rel=0.01)
    assert [(flaw.id, flaw.skipped) for flaw in found.flaws] == [("2F", True)]


@pytest.mark.parametrize("hatches", [[], [hatch(OUTER, INNER)]])
def test_a_building_is_read_once_with_its_courtyard(read, hatches):
    kiosk = polyline(square(331_004, 188_004, 2))
    found = read(dxf(polyline(OUTER), polyline(INNER), kiosk, *hatches))
    assert sorted(shapely.area(found.geometry)) == [4, 84]


def test_a_frame_is_left_out(read):
    houses = [polyline(square(331_000 + 20 * n)) for n in range(21)]
    found = read(dxf(polyline(square(330_000, 187_000, 5000)), *houses))
    assert (len(found), [flaw.skipped for flaw in found.flaws]) == (21, [True])


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1252"])
def test_the_building_layer_is_chosen(read, saved_as):
    text = dxf(polyline(square(side=50), "Flurstück"), polyline(INNER, "Gebäude"))
    found = read(text, saved_as=saved_as)
    assert (found.layer, found.layers) == ("Gebäude", ["(all)", "Flurstück", "Gebäude"])
    assert list(shapely.area(found.geometry)) == [16]


def test_a_block_is_placed_wherever_it_is_inserted(read):
    block = [(0, "BLOCK"), (2, "house"), *polyline(square(0, 0), "0"), (0, "ENDBLK")]
    inserts = [
        entity("INSERT", "Houses", (2, "house"), (10, x), (20, 188_000)) for x in (331_000, 331_020)
    ]
    found = read(dxf(*inserts, blocks=[block]))
    assert list(shapely.bounds(found.geometry)[:, 0]) == [331_000, 331_020]


def test_a_cut_a_binary_and_an_endless_drawing_are_refused(read):
    insert = entity("INSERT", "0", (2, "a"), (70, 30_000), (71, 30_000))
    begin, end = [(0, "BLOCK"), (2, "a")], [(0, "ENDBLK")]
    for text, cause in (
        (dxf(polyline(OUTER))[:-10], "does not end"),
        ("AutoCAD Binary DXF\r\n\x1a\0", "ASCII DXF"),
        (dxf(insert, blocks=[begin, polyline(OUTER), end]), "10,000,000 entities"),
        (dxf(insert, blocks=[begin, insert, end]), "contains itself"),
    ):
        with pytest.raises(EavesError, match=cause):
            read(text)

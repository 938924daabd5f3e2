import pytest

from buildings.models import Building, Retirement
from buildings.register.alterations import create, flag, reshape, retire
from buildings.register.altering import revert


def rows():
    return list(Building.objects.order_by("id").values())


def test_a_revert_puts_back_every_byte_and_the_count_and_extent(layer, ids, do, ell):
    before, extent = rows(), layer.extent.extent
    new = create(layer, ell(3))
    change = do(
        new,
        flag(new.buildings),
        reshape(layer, ids[:1], ell(1)),
        reshape(layer, ids[:1], ell(2)),
        retire(ids[1:3], Retirement.DEMOLISHED),
        flag(ids[3:4], ell(4)),
    )
    assert change.after == {"created": 1, "flagged": 2, "reshaped": 2, "demolished": 2}
    assert (change.building_count, layer.building_count) == (5, 4)
    assert layer.extent.extent[2] == pytest.approx(ell(3)[0].bounds[2], abs=1e-9)

    assert revert(change, None).building_count == 5
    layer.refresh_from_db()
    assert rows() == before
    assert layer.building_count == 5
    assert layer.extent.extent == pytest.approx(extent, abs=1e-9)
    assert Building.with_retired.get(pk=new.buildings[0]).retired == Retirement.WITHDRAWN

from contextlib import suppress

import numpy as np
import pytest
import shapely
from django.contrib.gis.db.models import Extent
from django.db.models import Count
from hypothesis import given, settings
from hypothesis import strategies as st

from buildings.models import Building, Retirement
from buildings.register.alterations import clear, create, flag, reshape, restore, retire
from buildings.register.altering import revert, reverted
from core.errors import EavesError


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


def test_a_revert_leaves_what_was_changed_again_since(layer, ids, do, ell):
    first = do(reshape(layer, ids[:2], np.concatenate([ell(1), ell(2)])), flag(ids[:1]))
    second = do(reshape(layer, ids[:1], ell(3)))
    do(flag(ids[1:2]))

    undoing = revert(first, None)
    assert (undoing.building_id, undoing.before) == (ids[1], {"reshaped": 1})
    kept, back = Building.objects.filter(id__in=ids[:2]).order_by("id")
    assert kept.geometry.extent == ell(3)[0].bounds
    assert kept.flagged
    assert (round(back.area_m2), back.flagged) == (320, True)
    with pytest.raises(EavesError, match="changed again since"):
        revert(first, None)

    revert(second, None)
    revert(first, None)
    assert round(Building.objects.get(pk=ids[0]).area_m2) == 100
    with pytest.raises(EavesError, match="undone already"):
        revert(first, None)


def test_a_revert_keeps_later_corrections_and_tells_who_listens(api, layer, ids, do, ell):
    change = do(reshape(layer, ids[2:4], np.concatenate([ell(1), ell(2)])))
    api.post(f"/api/buildings/{ids[2]}/correct/", {"field": "use_type", "value": "civic"})
    heard = []

    def listen(change, undoing, **_):
        heard.append((change.pk, [edit.building_id for edit in undoing.undone_edits.all()]))

    reverted.connect(listen)
    response = api.post(f"/api/changes/{change.pk}/undo/", {"buildings": [ids[2]]})
    reverted.disconnect(listen)
    assert (response.status_code, heard) == (201, [(change.pk, [ids[2]])])
    assert Building.objects.get(pk=ids[2]).use_type == "civic"
    assert Building.objects.get(pk=ids[3]).geometry.extent == ell(2)[0].bounds


def test_what_cannot_be_done_changes_nothing(api, register, layer, ids, do, ell):
    do(retire(ids[:1], Retirement.WRONG_ENTRY))
    before, changes = rows(), layer.changes.count()
    for unfit, message in (
        (reshape(layer, ids[:1], ell()), "Restore it first"),
        (retire(ids[:1], Retirement.DEMOLISHED), "retired already"),
        (restore(ids[1:2]), "in the register already"),
        (clear(ids[1:2]), "not flagged"),
        (flag([ids[1], ids[1]]), "each building once"),
        (flag([max(ids) + 1000]), "of this layer"),
    ):
        with pytest.raises(EavesError, match=message):
            do(create(layer, ell(2)), unfit)
    with pytest.raises(EavesError, match="cross itself"):
        create(layer, shapely.polygons([[(24, 60), (25, 61), (25, 60), (24, 61)]]))
    with pytest.raises(EavesError, match="no building"):
        do(flag([]), create(layer, ell()[:0]))
    with pytest.raises(EavesError, match="Only a correction"):
        revert(layer.changes.last(), None)
    assert (rows(), layer.changes.count()) == (before, changes)

    api.delete(register)
    with pytest.raises(EavesError, match="deleted"):
        do(flag(ids[1:2]))


def test_any_run_of_alterations_unwinds_to_the_start(layer, ids, do, ell):
    start, extent = rows(), layer.extent.extent
    steps = [
        lambda _, at: create(layer, ell(at)),
        lambda pk, at: reshape(layer, [pk], ell(at)),
        lambda pk, at: retire([pk], Retirement.DEMOLISHED),
        lambda pk, at: restore([pk]),
        lambda pk, at: flag([pk], ell(at)),
    ]

    @settings(max_examples=5)
    @given(st.lists(st.tuples(st.sampled_from(steps), st.sampled_from(ids[-2:])), max_size=6))
    def check(run):
        changes = []
        for at, (step, id) in enumerate(run, 1):
            with suppress(EavesError):
                changes.append(do(step(id, at)))
            standing = layer.buildings.aggregate(Count("id"), box=Extent("geometry"))
            assert layer.building_count == standing["id__count"]
            assert layer.extent.extent == pytest.approx(standing["box"], abs=1e-9)
        for change in reversed(changes):
            revert(change, None)
        assert rows() == start
        assert layer.extent.extent == pytest.approx(extent, abs=1e-9)

    check()

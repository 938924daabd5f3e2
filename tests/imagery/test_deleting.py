"""Deleted imagery is out of sight at once, comes back whole, and goes for good after a month."""

from datetime import timedelta

import pytest
from django.utils import timezone

from buildings.models import Layer
from core.jobs import upkeep
from core.models import Upload
from imagery.models import KEEP_DELETED, Collection
from imagery.training.models import StoredSet
from tests.imagery import blocks

pytestmark = pytest.mark.django_db


def listed(api, **query):
    return [each["name"] for each in api.get("/api/collections/", query).data["results"]]


def age(days):
    Collection.with_deleted.update(deleted_at=timezone.now() - timedelta(days=days))
    upkeep.tidy()


def test_deleted_imagery_is_restored_with_what_was_made_of_it(
    api, collect, finish, orthophoto, bright
):
    address = collect(orthophoto)
    order = {"detector": bright}
    layer = f"/api/layers/{finish(api.post(f'{address}detect/', order))['result']['layer']}/"
    before, collection = api.get(address).data, Collection.objects.get()
    StoredSet.objects.create(collection=collection, job=collection.job)

    assert api.delete(address).status_code == 204
    assert (listed(api), listed(api, deleted=True)) == ([], ["ortho"])
    for answer in (api.get(address), api.post(f"{address}detect/"), api.delete(address)):
        assert answer.status_code == 404
    assert "Restore it" in api.patch(address, {"name": "other"}).data["detail"]
    assert api.get(layer).data["detection"]["collection"] is None
    assert StoredSet.objects.get().collection is None

    age(KEEP_DELETED.days - 1)
    assert api.patch(address, {"deleted": False}).data == before
    assert api.get(layer).data["detection"]["collection"] == collection.pk
    assert StoredSet.objects.get().collection == collection
    assert finish(api.post(f"{address}detect/", order))["result"]["buildings"] == blocks.SURE


def test_after_a_month_imagery_is_purged_and_a_layer_is_not(
    api, collect, finish, orthophoto, bright
):
    address = collect(orthophoto)
    layer = finish(api.post(f"{address}detect/", {"detector": bright}))["result"]["layer"]
    home = Collection.objects.get().home
    api.delete(f"/api/layers/{layer}/")
    assert api.patch(address, {"deleted": True}).data["kept_until"]

    age(KEEP_DELETED.days + 1)
    assert (home.exists(), Upload.objects.exists()) == (False, False)
    assert api.patch(address, {"deleted": False}).status_code == 404
    assert Layer.objects.get().buildings.count() == blocks.ALL


def test_only_an_administrator_purges_and_only_what_was_deleted(
    api, admin_user, collect, orthophoto
):
    address = collect(orthophoto)
    assert "Delete this imagery first" in api.post(f"{address}purge/").data["detail"]
    api.delete(address)
    admin_user.role = "editor"
    assert api.post(f"{address}purge/").status_code == 403
    assert listed(api, deleted=True) == ["ortho"]

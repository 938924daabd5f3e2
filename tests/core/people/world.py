"""One real object of every kind that an address can name, and the addresses that name them."""

import re

import shapely
from django.contrib import admin
from django.contrib.auth.models import Group
from django.contrib.contenttypes.models import ContentType
from django.urls import URLResolver, get_resolver

from buildings.districts.models import District
from buildings.editions.models import Edition
from buildings.models import Change, Layer
from core.models import Job, Upload, User
from core.people.models import Token
from core.versions.models import Version
from imagery.models import Collection
from imagery.review.models import Case, Comparison, Decision
from imagery.training.models import Picture, Run, StoredSet, Suspect
from retrieval.models import Entry, Query
from tests import town
from tests.imagery import blocks
from tests.imagery.review import street
from tests.retrieval.descriptors.solids import BUILDINGS, save

# Parameters that name no object.
CONSTANTS = {"z": 0, "x": 0, "y": 0, "view": 0, "task": "use", "flight": "now"}
CONSTANTS |= {"uidb64": "MQ", "token": "spent", "app_label": "core", "url": "nowhere"}
PARAMETER = re.compile(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>")


def build(api, upload, work, add_set, folder):
    """Gives each object's id, by the part of a route that comes before it."""

    def post(address, **order):
        response = api.post(f"/api/{address}/", order)
        assert response.status_code < 300, response.data
        work()
        return response.data

    register = town.write_register(folder / "register.gpkg")
    post("layers", upload=upload(register), columns=town.MEANINGS)
    layer = Layer.objects.get()
    building = layer.buildings.first()
    post("editions", layer=layer.pk, upload=upload(register))
    preview = post("previews", upload=upload(register))
    post(f"buildings/{building.pk}/correct", field="use", value="non_residential", replaces="")
    wards = town.write_features(folder / "wards.gpkg", [shapely.box(-9, -9, 400, 99)], name=["A"])
    post(f"layers/{layer.pk}/districts", upload=upload(wards))
    download = post(f"layers/{layer.pk}/export")

    post("collections", uploads=[upload(blocks.write_sheet(folder / "ortho.tif"))])
    collection = Collection.objects.get()
    roofs = street.save(street.roofs()).pk
    post("comparisons", register=street.save_register().pk, detections=roofs)
    Comparison.objects.update(collection=collection)
    case = Case.objects.get(change="new")
    post(f"cases/{case.pk}/decide", verdict="visit")
    post(f"{add_set()[5:]}train")
    version = Version.objects.get()
    mask = post("mask-previews", collection=collection.pk, detector=f"versions/{version.pk}")

    model = save(next(iter(BUILDINGS.values()))[0], folder / "house.glb")
    added, entry = post("library", uploads=[upload(model)]), Entry.objects.get()
    api.put(f"/api/library/{entry.pk}/location/", {"longitude": 25, "latitude": 60, "height_m": 9})
    post("queries", building=building.pk)
    Token.issue(User.objects.get(), "Nightly")
    Group.objects.create(name="Surveyors")
    assert not Job.objects.filter(state="failed").values_list("error", "log")
    return {
        "batches": Decision.objects.get().batch,
        "buildings": building.pk,
        "cases": case.pk,
        "changes": Change.objects.filter(layer=layer).latest("pk").pk,
        "collections": collection.pk,
        "comparisons": Comparison.objects.get().pk,
        "districts": District.objects.get().pk,
        "editions": Edition.objects.get().pk,
        "exams": Picture.objects.first().pk,
        "jobs": download["id"],
        "layers": layer.pk,
        "library": entry.pk,
        "mask-previews": mask["id"],
        "people": User.objects.get().pk,
        "previews": preview["id"],
        "queries": Query.objects.get().pk,
        "r": ContentType.objects.get_for_model(User).pk,
        "reports": added["id"],
        "sign-in": User.objects.get().pk,
        "suspects": Suspect.objects.first().pk,
        "tokens": Token.objects.get().pk,
        "training-runs": Run.objects.get().pk,
        "training-sets": StoredSet.objects.get().pk,
        "uploads": Upload.objects.first().pk,
        "versions": version.pk,
    }


def routes(resolver=None, prefix=""):
    """Every URL pattern, with its view."""
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern).strip("^$")
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield route, entry.callback


def address_of(route, ids):
    """A route of a new kind of object fails here, until `build` makes one."""

    def value(parameter):
        name, before = parameter[1] or parameter[2], route[: parameter.start()].split("/")
        if name in CONSTANTS:
            return CONSTANTS[name]
        if before[0] == "ogc":
            return ids[f"{name}s"]
        if before[0] == "admin" and name != "content_type_id":
            return _first_in_admin(before[2])
        return ids[before[-2]]

    return "/" + PARAMETER.sub(lambda parameter: str(value(parameter)), route)


def _first_in_admin(name):
    model = next((each for each in admin.site._registry if each._meta.model_name == name), User)
    return model.objects.values_list("pk", flat=True).first() or 1

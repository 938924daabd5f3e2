"""Real files in each format, and the library of real buildings saved in other ways."""

from collections import Counter

import numpy as np
import pytest

from retrieval.meshes.alignment import aligned, turned
from retrieval.meshes.display import mesh_of_glb
from retrieval.meshes.plate import without_plate
from retrieval.meshes.read import read_models
from retrieval.meshes.upright import find_up, stood_on
from tests.retrieval.meshes.grounds import GROUNDS, standing_on, thick_slab
from tests.retrieval.meshes.samples import assert_same, moved, read_one


@pytest.fixture
def samples(real_data):
    return real_data / "formats" / "mesh"


@pytest.mark.parametrize(
    ("name", "triangles", "size", "up", "in_metres"),
    [
        ("obj_mtl/building_castle_blue.obj", 5659, (1.98, 2.26, 3.98), "y", False),
        ("gltf_bin/building_church_blue.gltf", 1601, (1.03, 1.16, 1.65), "y", False),
        ("macky_sketchup.dae", 2684, (69.7, 71.4, 34.6), "z", True),
        ("macky_sketchup.kmz", 2684, (69.7, 71.4, 34.6), "z", True),
        ("ublock.glb", 68, (45.56, 46.07, 25.54), "y", True),
    ],
)
def test_single_models(samples, name, triangles, size, up, in_metres):
    model = read_one(samples / name)
    assert (len(model.mesh.triangles), model.up, model.in_metres) == (triangles, up, in_metres)
    assert model.mesh.size == pytest.approx(size, rel=0.005)
    assert (model.plate_removed, model.needs_crs) == (False, False)


@pytest.mark.parametrize(
    "form", ["draco.glb", "ascii_zup.stl", "binary_mm_plate.stl", "epsg25833.ply"]
)
def test_the_five_forms_of_one_block_agree(samples, form):
    model = read_one(samples / f"ublock_{form}")
    assert_same(model.mesh, read_one(samples / "ublock.glb").mesh, within=0.03)
    assert (model.plate_removed, model.needs_crs) == ("plate" in form, "epsg" in form)


def test_a_stepped_plot_goes_and_the_house_stays(samples):
    model = read_one(samples / "engel_house_rhino.obj")
    assert (model.up, model.in_metres, model.plate_removed) == ("z", True, True)
    assert model.mesh.size == pytest.approx((38.1, 29.6, 17.8), abs=0.1)
    assert len(model.mesh.triangles) > 0.9 * 15_024


@pytest.mark.parametrize(
    ("name", "crs", "count", "where"),
    [
        ("macky_sketchup.kmz", "", 1, (-105.273, 40.010)),
        ("ublock_epsg25833.ply", "25833", 1, (13.39, 52.50)),
        ("denhaag_v11.city.json", "7415", 4, (4.27, 52.10)),
        ("rotterdam_v20.city.json", "7415", 16, (4.45, 51.91)),
        ("3dbag_v20.city.jsonl", "", 2, (4.37, 52.00)),
        ("berlin_citygml20.gml", "", 4, (13.39, 52.51)),
        ("house_ifc4_mm.ifc", "", 1, (179.08, -8.46)),
    ],
)
def test_places(samples, name, crs, count, where):
    assert [model.needs_crs for model in read_models(samples / name)] == [bool(crs)] * count
    for model in read_models(samples / name, crs=crs):
        assert (model.placement.longitude, model.placement.latitude) == pytest.approx(
            where, abs=0.02
        )
        assert (model.up, model.in_metres) == ("z", True)


def test_an_ifc_house_is_its_walls_and_slabs(samples):
    assert len(read_one(samples / "house_ifc4_mm.ifc").mesh.triangles) == 60 + 125


def test_citygml_has_no_surface_twice(samples):
    for model in read_models(samples / "berlin_citygml20.gml"):
        corners = np.sort(model.mesh.welded().triangles)
        assert len(np.unique(corners, axis=0)) == len(corners)


@pytest.fixture(scope="module")
def held_out(real_data):
    """Every second model of the library. The rules were developed on the others."""
    paths = sorted((real_data / "meshes" / "library").glob("*.glb"))
    return [mesh_of_glb(path.read_bytes()) for path in paths[1::2]]


def test_the_up_axis_of_held_out_models(held_out):
    rng, right = np.random.default_rng(0), Counter()
    for mesh in held_out:
        square = moved(aligned(mesh), scale=mesh.size.max())
        cases = {
            "square to the axes": turned(square, rng.integers(4) * np.pi / 2),
            "turned": turned(mesh, rng.uniform(0, 2 * np.pi)),
            "on a plate": turned(standing_on(rng.choice(GROUNDS), mesh, rng), rng.uniform(0, 7)),
        }
        for name, case in cases.items():
            z_up = moved(case, rng.uniform(-50, 50, 3))
            y_up = stood_on(z_up, "-y")
            for up, other, model in ("z", "y", z_up), ("y", "z", y_up):
                right[f"{name}, {up} up as usual"] += find_up(model, "", up) == up
                right[f"{name}, {up} up against custom"] += find_up(model, "", other) == up
            standing = moved(y_up, (0, -y_up.bounds[0, 1], 0))
            right[f"{name}, y up on zero"] += find_up(standing, "", "z") == "y"
            right[f"{name}, rightly stated"] += find_up(y_up, "y") == "y"
            right[f"{name}, wrongly stated"] += find_up(z_up, "y") == "z"
    print(f"\nOf {len(held_out)}:", *(f"{n:3} {name}" for name, n in right.items()), sep="\n")
    for name, count in right.items():
        least = 1 if "rightly" in name else 0.6 if "wrongly" in name else 0.95
        least = 0.9 if "against" in name else least
        assert count >= least * len(held_out), name


def test_the_plates_of_held_out_models(held_out):
    rng, whole, same = np.random.default_rng(0), Counter(), Counter()
    for ground in (None, *GROUNDS, thick_slab):
        for mesh in held_out:
            name, heading = ground.__name__ if ground else "none", rng.uniform(0, 2 * np.pi)
            clean = turned(mesh, heading)
            bare = without_plate(turned(standing_on(ground, mesh, rng), heading))
            fits = np.allclose(bare.size, clean.size, atol=0.02 * clean.size.max())
            whole[name] += fits
            same[name] += fits and len(bare.triangles) == len(clean.triangles)
    print(
        f"\nOf {len(held_out)}:",
        *(f"{name}: {whole[name]} whole, {same[name]} the same" for name in whole),
        sep="\n",
    )
    assert min(*whole.values(), same["none"]) >= 0.95 * len(held_out)

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageOps

from core.errors import EavesError, LimitError
from retrieval.descriptors import pictures
from retrieval.descriptors.description import describe, describe_view
from retrieval.descriptors.pictures import read_silhouette
from retrieval.descriptors.silhouettes import framed
from tests.retrieval.descriptors.solids import BUILDINGS, COURT, L_PLAN, U_PLAN

SIZE = (900, 1200)
SQUARES = np.where((np.indices(SIZE) % 30 < 2).any(axis=0), 70, 0).astype(np.uint8)
PLANS = {
    "hole": COURT,
    "concave": U_PLAN,
    "convex": shapely.box(0, 0, 50, 30),
    "separated": shapely.box(0, 0, 20, 30) | shapely.box(30, 0, 50, 40),
}


def rings(plan):
    lines = shapely.get_rings(shapely.get_parts(plan))
    return [(shapely.get_coordinates(line) * 14 + (220, 130)).astype(np.int32) for line in lines]


def solid(plan):
    return cv2.fillPoly(np.zeros(SIZE, np.uint8), rings(plan), 255)


def pen(plan, width=4, gap_px=0):
    ink = cv2.polylines(np.zeros(SIZE, np.uint8), rings(plan), True, 255, width, cv2.LINE_AA)
    for ring in rings(plan) if gap_px else []:
        for middle in (ring[:2].mean(axis=0), ring[2:4].mean(axis=0)):
            cv2.circle(ink, middle.astype(int).tolist(), gap_px // 2, 0, cv2.FILLED)
    return ink


def photographed(ink, table=False):
    """Pale ink on paper that darkens to one side, with a hand's shadow, dust and noise."""
    rng = np.random.default_rng(0)
    shadow = cv2.blur(cv2.circle(np.ones(SIZE), (1000, 900), 500, 0.7, cv2.FILLED), (41, 41))
    ink = ink.copy()
    for speck in rng.integers(100, 800, (12, 2)):
        cv2.circle(ink, speck.tolist(), 2, 255, cv2.FILLED)
    tones = np.linspace(235, 150, SIZE[1]) * shadow * (1 - 0.5 * ink / 255)
    if table:
        tones = np.pad(tones[40:-40, 60:-60], [(40, 40), (60, 60)], constant_values=45)
    return Image.fromarray((tones + rng.normal(0, 4, SIZE)).clip(0, 255).astype(np.uint8))


def seen(picture, path, **options):
    picture.save(path, **options)
    return describe_view(read_silhouette(path), upright=False)


def overlap(view, plan):
    expected = framed(solid(plan) > 0)
    return (view.silhouette & expected).sum() / (view.silhouette | expected).sum()


def transparent(shape, tone):
    return Image.merge("LA", [Image.new("L", shape.size, tone), shape])


SAVED_AS = {
    "black.png": ImageOps.invert,
    "white.png": lambda shape: shape,
    "noisy.jpg": ImageOps.invert,
    "cmyk.jpg": lambda shape: ImageOps.invert(shape).convert("CMYK"),
    "pale blue.webp": lambda shape: ImageOps.colorize(shape, "white", "lightblue"),
    "palette.gif": lambda shape: ImageOps.colorize(shape, "navy", "yellow"),
    "one bit.bmp": lambda shape: shape.convert("1"),
    "zeros and ones.tif": lambda shape: shape.point(lambda tone: tone // 255),
    "sixteen bits.png": lambda shape: Image.fromarray(np.asarray(shape, np.uint16) * 200 + 3000),
    "black on clear.png": lambda shape: transparent(shape, 0),
    "white on clear.png": lambda shape: transparent(shape, 255).convert("RGBA"),
    "opaque alpha.png": lambda shape: shape.convert("RGBA"),
    "cropped tight.png": lambda shape: ImageOps.invert(shape.crop(shape.getbbox())),
    "icon.png": lambda shape: ImageOps.invert(shape).reduce(12),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_silhouette_reads_the_same_however_it_is_saved(name, tmp_path):
    view = seen(SAVED_AS[name](Image.fromarray(solid(L_PLAN))), tmp_path / name, quality=25)
    assert view.label == "concave"
    assert overlap(view, L_PLAN) > 0.93


def test_a_photo_is_turned_as_its_camera_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = Image.fromarray(255 - solid(L_PLAN)).transpose(Image.Transpose.ROTATE_90)
    assert overlap(seen(sideways, tmp_path / "photo.jpg", exif=exif), L_PLAN) > 0.95


DRAWN = {
    "filled": lambda plan: Image.fromarray(255 - solid(plan)),
    "hairline": lambda plan: Image.fromarray(255 - pen(plan, 1)),
    "marker": lambda plan: Image.fromarray(255 - pen(plan, 12)),
    "chalk": lambda plan: Image.fromarray(pen(plan)),
    "photo with gaps": lambda plan: photographed(pen(plan, gap_px=22)),
    "squared paper": lambda plan: photographed(np.maximum(pen(plan), SQUARES)),
    "paper on a table": lambda plan: photographed(pen(plan, gap_px=12), table=True),
}


@pytest.mark.parametrize("label", PLANS)
@pytest.mark.parametrize("how", DRAWN)
def test_an_outline_is_filled_and_one_within_it_is_a_hole(how, label, tmp_path):
    view = seen(DRAWN[how](PLANS[label]), tmp_path / "sketch.jpg")
    assert view.label == label
    assert overlap(view, PLANS[label]) > 0.88


@pytest.mark.parametrize("draw", [solid, pen])
def test_a_caption_is_no_part_of_the_shape(draw, tmp_path):
    ink = cv2.putText(draw(U_PLAN), "Town hall 1:500", (300, 850), 0, 1.5, 255, 3)
    assert overlap(seen(Image.fromarray(255 - ink), tmp_path / "a.png"), U_PLAN) > 0.95


def test_a_mast_as_slender_as_a_line_is_still_a_shape(tmp_path):
    mast = shapely.box(0, 0, 1, 50) | shapely.box(-1, 10, 2, 13)
    assert overlap(seen(Image.fromarray(255 - solid(mast)), tmp_path / "a.png"), mast) > 0.9


def test_a_frame_is_no_part_of_a_silhouette(tmp_path):
    ink = cv2.rectangle(solid(U_PLAN), (60, 60), (1140, 840), 255, 2)
    assert overlap(seen(Image.fromarray(255 - ink), tmp_path / "a.png"), U_PLAN) > 0.95


def test_partitions_and_strokes_that_overshoot_are_ignored(tmp_path):
    ink = pen(PLANS["convex"])
    cv2.line(ink, (500, 40), (500, 640), 255, 4)
    assert overlap(seen(Image.fromarray(255 - ink), tmp_path / "a.png"), PLANS["convex"]) > 0.95


@pytest.mark.parametrize("by", ["topology", "form"])
def test_a_plan_matches_at_any_angle_and_a_side_only_upright(by, tmp_path):
    library = {name: describe(mesh).views for name, (mesh, *_) in BUILDINGS.items()}

    def nearest(silhouette, degrees, upright):
        picture = Image.fromarray(np.pad(silhouette, 20)).convert("L")
        picture.rotate(degrees, Image.Resampling.BILINEAR, expand=True).save(tmp_path / "q.png")
        query = describe_view(read_silhouette(tmp_path / "q.png"), upright=upright).vectors[by]
        return min(
            (np.linalg.norm(view.vectors[by] - query), name)
            for name, views in library.items()
            for view in (views[1:] if upright else views[:1])
        )[1]

    for name in ("church", "u block", "twins"):
        assert nearest(library[name][0].silhouette, 117, upright=False) == name
    for name in ("church", "arch", "castle"):
        assert nearest(np.fliplr(library[name][1].silhouette), 0, upright=True) == name
    assert nearest(library["silo"][1].silhouette, 90, upright=True) != "silo"


@pytest.mark.parametrize(
    "picture",
    [
        Image.new("L", (200, 100), 255),
        Image.new("L", (1, 1), 0),
        Image.new("RGBA", (200, 100)),
        photographed(np.zeros(SIZE, np.uint8)),
        photographed(solid(U_PLAN)),
        Image.fromarray(cv2.line(np.full(SIZE, 255, np.uint8), (90, 90), (800, 700), 0, 4)),
    ],
    ids=["white", "one pixel", "clear", "blank paper", "lost in a shadow", "one stroke"],
)
def test_a_picture_with_no_shape_is_refused(picture, tmp_path):
    with pytest.raises(EavesError, match=r"blank\.png shows no shape"):
        seen(picture, tmp_path / "blank.png")


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)))
@settings(max_examples=25)
def test_any_picture_is_described_or_refused(tmp_path_factory, tones):
    path = tmp_path_factory.getbasetemp() / "any.png"
    try:
        view = seen(Image.fromarray(tones), path)
    except EavesError as error:
        assert "shows no shape" in str(error)  # noqa: PT017 (either outcome is right)
    else:
        assert view.silhouette.any()
        assert np.isfinite(view.vectors["topology"]).all()


def test_a_broken_missing_or_huge_picture_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "plan.png"
    with pytest.raises(EavesError, match="no file"):
        read_silhouette(path)
    Image.fromarray(solid(L_PLAN)).save(path)
    path.write_bytes(path.read_bytes()[:400])
    with pytest.raises(EavesError, match=r"Cannot read plan\.png"):
        read_silhouette(path)
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1_000_000)
    with pytest.raises(LimitError, match="over 1 megapixels"):
        read_silhouette(path)

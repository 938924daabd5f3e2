import json
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from core.errors import EavesError
from imagery.coaching.coco import read_coco, write_coco
from imagery.coaching.segmentations import decode, encode
from imagery.detection.examples import GROUND, UNKNOWN
from tests.mutations import survivors


@given(
    arrays(np.int32, st.tuples(st.integers(1, 9), st.integers(1, 9)), elements=st.integers(-1, 3))
)
def test_any_labels_come_back_from_their_segmentations(labels):
    drawn = np.zeros_like(labels)
    for label, annotation in encode(labels, crowds={UNKNOWN}):
        decode(annotation["segmentation"], label, drawn)
    np.testing.assert_array_equal(drawn, labels)


@given(arrays(bool, st.tuples(st.integers(1, 99), st.integers(1, 99))))
def test_any_mask_that_pycocotools_packs_is_unpacked(mask):
    packed = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    drawn = np.zeros(mask.shape, np.int32)
    decode(packed | {"counts": packed["counts"].decode()}, 1, drawn)
    np.testing.assert_array_equal(drawn, mask)


def test_a_set_comes_back_whole_and_pycocotools_sees_the_same_buildings(chosen, tmp_path):
    chosen = replace(chosen, suspects={int(chosen.chips[0].buildings[0]): "bare"})
    write_coco(chosen, tmp_path / "set.zip")
    again = read_coco(tmp_path / "set.zip")
    assert [again.count(held) for held in (0, 1)] == [chosen.count(held) for held in (0, 1)]
    assert list(again.suspects.values()) == ["bare"]
    for ours, theirs in zip(chosen.tests(), again.tests(), strict=True):
        np.testing.assert_array_equal(ours.pixels, theirs.pixels)
        np.testing.assert_array_equal(np.sign(ours.labels), np.sign(theirs.labels))

    zipfile.ZipFile(tmp_path / "set.zip").extractall(tmp_path)
    coco = COCO(tmp_path / "annotations/instances_train.json")
    assert all(coco_mask.area(coco.annToRLE(a)) == a["area"] for a in coco.anns.values())


@pytest.fixture
def foreign(tmp_path):
    """Five pictures with three houses and a pool each, as a labelling tool exports them."""

    def write(change=lambda document: None):
        mask = np.zeros((64, 64), np.uint8, order="F")
        mask[40:50, 40:50] = 1
        packed = {"size": [64, 64], "counts": coco_mask.encode(mask)["counts"].decode()}
        shapes = [(2, [[0, 0, 10, 0, 10, 10, 0, 10]]), (2, [[20, 0, 30, 0, 30, 10, 20, 10]])]
        shapes += [(2, packed), (1, [[0, 20, 9, 20, 9, 29]])]
        document = {
            "categories": [{"id": 1, "name": "pool"}, {"id": 2, "name": "Houses"}],
            "images": [
                {"id": id, "file_name": f"C:\\work\\{id}.PNG", "width": 64, "height": 64}
                for id in range(5)
            ],
            "annotations": [
                {"image_id": id, "category_id": category, "segmentation": shape}
                for id in range(5)
                for category, shape in shapes
            ],
        }
        change(document)
        for id in range(5):
            cv2.imwrite(str(tmp_path / f"{id}.png"), np.full((64, 64, 3), (1, 2, 3), np.uint8))
        (tmp_path / "labels.json").write_text(json.dumps(document), encoding="utf-8-sig")
        return tmp_path / "labels.json"

    return write


def test_another_tools_set_is_read_and_split(foreign):
    chosen = read_coco(foreign(), 0.5)
    assert (chosen.count(held_out=False), chosen.count(held_out=True)) == (12, 3)
    example = chosen.chips[0].example
    assert (example.labels > GROUND).sum() == 300
    assert example.pixels[0, 0].tolist() == [3, 2, 1]
    with pytest.raises(EavesError, match="how many metres"):
        read_coco(foreign())


def test_a_mutated_set_is_read_or_refused(foreign):
    def read(data):
        path.write_bytes(data)
        return read_coco(path, 0.5)

    path = foreign()
    for chosen in survivors(path.read_bytes(), read):
        assert all(chip.example.labels.shape == (64, 64) for chip in chosen.chips)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["images"][0].update(file_name="../elsewhere.png"), "one elsewhere.png"),
        (lambda d: d["images"][0].update(width=32), "the size that the JSON gives"),
        (lambda d: d["images"][0].update(width=10**8), "megapixels"),
        (lambda d: d["annotations"][0].update(segmentation=[]), "a box and no outline"),
        (lambda d: d["annotations"][2]["segmentation"].update(counts=[10**12]), "another size"),
        (lambda d: d["annotations"][2]["segmentation"].update(counts="34"), "another size"),
        (lambda d: d["annotations"][0].update(segmentation=[[None] * 6]), "no number"),
        (lambda d: d["categories"][1].update(name="tree"), "pool, tree"),
        (lambda d: d.pop("categories"), "not COCO JSON"),
    ],
)
def test_a_faulty_set_is_refused_by_its_cause(foreign, change, message):
    with pytest.raises(EavesError, match=message):
        read_coco(foreign(change), 0.5)

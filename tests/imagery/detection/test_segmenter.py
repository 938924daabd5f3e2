"""Networks that were trained elsewhere, added with a card."""

import json

import numpy as np
import onnx
import pytest

from buildings.shape.model import SHIPPED as SHAPE_MODEL
from core.errors import EavesError
from imagery.detection.detector import load_detector

# Its logit is high wherever the picture is bright.
BRIGHT = "logit = ReduceMean<axes=[1]>(image)"
NETWORKS = {
    "maps last": f"{BRIGHT} maps = Transpose<perm=[0, 2, 3, 1]>(logit)",
    "one map": f"{BRIGHT} maps = Identity(logit)",
    "two classes": f"{BRIGHT} ground = Neg(logit) maps = Concat<axis=1>(ground, logit)",
}


def add_detector(folder, network="one map", sides="h, w", card=(), **settings):
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 13]>
        net (float[1, 3, {sides}] image) => (float[1, c, {sides}] maps) {{ {NETWORKS[network]} }}
    """)
    onnx.save(model, folder / "network.onnx")
    defaults = {"metres_per_pixel": 0.3, "mean": [0.5] * 3, "std": 0.05, "activation": "sigmoid"}
    fields = {
        "format_version": 1,
        "task": "detector",
        "method": "onnx",
        "version": "bright-1",
        "inputs": ["red", "green", "blue"],
        "settings": defaults | settings,
    }
    (folder / "card.json").write_text(json.dumps(fields | dict(card)))
    return folder


@pytest.mark.parametrize(
    ("options", "window_pixels"),
    [
        ({}, 1024),
        ({"sides": "256, 256"}, 256),
        ({"network": "two classes", "maps": ["ground", "roof"], "activation": "softmax"}, 1024),
    ],
)
def test_a_network_runs_as_its_card_says(tmp_path, options, window_pixels):
    detector = load_detector(add_detector(tmp_path, **options))
    pixels = np.full((90, 70, 3), 40, np.uint8)
    pixels[10:30, 5:25] = pixels[60:90, 50:70] = 230
    roofs = detector.find(pixels)
    assert (detector.metres_per_pixel, detector.window_pixels) == (0.3, window_pixels)
    assert np.array_equal(roofs.labels > 0, pixels[..., 0] == 230)
    assert roofs.confidences[1:] == pytest.approx([1, 1], abs=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"activation": "none"}, "no probability"),
        ({"maps": ["building"]}, "must be 'roof'"),
        ({"network": "two classes"}, "2 maps"),
        ({"network": "maps last"}, "output must be"),
        ({"card": {"inputs": ["pan"]}}, "its input is"),
        ({"metres_per_pixel": 30}, "metres_per_pixel"),
        ({"scale": 255}, "scale"),
        ({"card": {"inputs": ["red", "green", "infrared"]}}, "infrared"),
        ({"card": {"method": "yolo"}}, "yolo"),
    ],
)
def test_a_card_that_belies_its_network_is_refused(tmp_path, options, cause):
    with pytest.raises(EavesError, match=cause):
        load_detector(add_detector(tmp_path, **options))


def test_the_cut_of_a_card_becomes_the_default_one(tmp_path):
    pixels = np.full((32, 32, 3), round(255 * (0.35 + 0.65 * 0.4)), np.uint8)
    roofs = load_detector(add_detector(tmp_path, cut=0.4, activation="none", mean=0, std=1)).find(
        pixels
    )
    assert roofs.confidences[roofs.labels] == pytest.approx(0.6, abs=0.01)


def test_another_kind_of_model_is_refused():
    with pytest.raises(EavesError, match="shape model"):
        load_detector(SHAPE_MODEL)

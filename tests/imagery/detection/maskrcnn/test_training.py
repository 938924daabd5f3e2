import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from core.errors import EavesError
from imagery.detection import schedule
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, SHIPPED, load_detector
from imagery.detection.evaluation import write_example
from imagery.detection.examples import Example
from imagery.detection.fast import weights as fast_weights
from imagery.detection.lesson import Lesson
from imagery.detection.maskrcnn import training
from imagery.detection.maskrcnn.network import MaskRCNN
from imagery.detection.maskrcnn.presets import PRESETS, Design
from imagery.rasters.bands import RGB


def village(seed, bands=3):
    """Four red houses in a meadow."""
    rng = np.random.default_rng(seed)
    labels = np.zeros((96, 96), np.int32)
    for label, corner in enumerate(np.ndindex(2, 2), 1):
        (top, left), (height, width) = np.multiply(corner, 46) + 8, rng.integers(18, 34, 2)
        labels[top : top + height, left : left + width] = label
    pixels = np.where(labels[..., None] > 0, (180, 90, 70), (70, 110, 50))
    pixels += rng.integers(-8, 8, (96, 96, 1))
    return Example(pixels[..., :bands].astype(np.uint8), labels, 0.35, "village")


def train(folder, steps, bands=RGB, weights="", report=lambda step: None, **options):
    """On small chips, by a clock on which each step takes a second."""
    options = {"preset": "slim", "layers": "all"} | options
    examples = [village(seed, len(bands)) for seed in range(2)]
    folder.mkdir(exist_ok=True)
    lesson = Lesson(examples, bands, steps / 60, folder / "checkpoints", weights, options, report)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "monotonic", itertools.count().__next__)
        patch.setattr(training, "CHIPS_PER_STEP", 2)
        for name, preset in PRESETS.items():
            patch.setitem(PRESETS, name, replace(preset, chip_pixels=96 if steps > 10 else 64))
        training.train(lesson, folder).write(folder)
    return load_detector(folder)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    train(folder, 70, layers="heads")
    return folder


@pytest.mark.slow
def test_it_learns_to_find_each_house_from_several_threads(trained):
    unseen = village(9)
    with ThreadPoolExecutor(3) as pool:
        roofs, *others = pool.map(load_detector(trained).find, [unseen.pixels] * 3)
    assert all((other.labels == roofs.labels).all() for other in others)
    sure = roofs.labels * (roofs.confidences[roofs.labels] >= DEFAULT_MIN_CONFIDENCE)
    assert len(np.unique(sure)) == 1 + 4
    for house in (unseen.labels == label for label in range(1, 5)):
        found = sure == np.median(sure[house])
        assert (found & house).sum() / (found | house).sum() > 0.65


@pytest.mark.parametrize("shape", [(10, 200, 3), (1, 1, 3)])
def test_a_narrow_picture_is_no_trouble(trained, shape):
    assert load_detector(trained).find(np.zeros(shape, np.uint8)).labels.shape == shape[:2]


def test_training_the_heads_leaves_the_other_layers_alone(trained):
    before, after = fast_weights.load(SHIPPED), load_detector(trained).network.backbone.bottom_up
    changed = {
        n for n, value in after.state_dict().items() if not value.equal(before.state_dict()[n])
    }
    assert changed == {"head.weight", "head.bias"}


@pytest.mark.parametrize("bands", [("nir", "red", "green"), ("pan",)])
def test_all_layers_follow_the_heads_on_any_bands(tmp_path, bands):
    steps = []
    detector = train(tmp_path, 10, bands, report=steps.append)
    assert list(dict.fromkeys(step.stage for step in steps)) == ["The heads", "All layers"]
    assert detector.bands == bands
    before, after = fast_weights.load(SHIPPED), detector.network.backbone.bottom_up
    assert not after.skips[0][0].weight.equal(before.skips[0][0].weight)


def test_it_goes_on_from_its_own_folder_only_with_the_same_bands(trained, tmp_path):
    earlier = load_detector(trained).card.version
    assert earlier in train(tmp_path, 2, weights=str(trained / "maskrcnn.safetensors")).card.data
    with pytest.raises(EavesError, match="red, green, blue"):
        train(tmp_path / "other", 2, ("pan",), weights=str(trained))


def test_the_papers_preset_trains_and_detects(tmp_path):
    detector = train(tmp_path, 1, preset="paper")
    assert len(detector.network.backbone.bottom_up.res4) == 23  # ResNet-101
    anchors = detector.network.proposal_generator.anchor_generator.cell_anchors
    assert [2 * level[1, 2].item() for level in anchors] == [8, 16, 32, 64, 128]
    assert detector.find(village(9).pixels[:32, :40]).labels.shape == (32, 40)


def test_the_papers_heads_can_stand_on_the_shipped_detector():
    network = MaskRCNN(Design("paper", depth=None), RGB).eval()
    assert network.detect(village(9).pixels[:32, :32])[1].shape == (2, 32, 32)


def test_the_heads_alone_need_trained_layers_under_them(tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "slim", replace(PRESETS["slim"], depth=18))
    with pytest.raises(EavesError, match="untrained ResNet"):
        train(tmp_path, 2, layers="heads")


@pytest.mark.parametrize(
    "change", [{"cut": "high"}, {"metres_per_pixel": 0}, {"design": {"preset": "large"}}]
)
def test_a_card_that_does_not_fit_is_refused(trained, tmp_path, change):
    card = json.loads((trained / "card.json").read_text())
    card["settings"] |= change
    (tmp_path / "card.json").write_text(json.dumps(card))
    (tmp_path / "maskrcnn.safetensors").symlink_to(trained / "maskrcnn.safetensors")
    with pytest.raises(EavesError, match="card"):
        load_detector(tmp_path)


def test_the_detect_command_runs_it(trained, tmp_path):
    """In a process of its own, which hides some libraries from torch."""
    write_example(village(9), tmp_path / "village.tif")
    command = "-m", "eaves", "detect", "village.tif", "--bands", "rgb", "--model", trained
    subprocess.run([sys.executable, *command, "-o", "found.geojson"], cwd=tmp_path, check=True)
    assert len(json.loads((tmp_path / "found.geojson").read_text())["features"]) == 4


def test_without_detectron2_it_says_how_to_add_it():
    code = "import sys; sys.modules['detectron2'] = None; import imagery.detection.maskrcnn"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "Mask R-CNN needs detectron2. Install" in result.stderr

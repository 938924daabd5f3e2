import subprocess
import sys

import numpy as np
import shapely

from buildings.use.deepfm import DeepFM
from buildings.use.features import measure
from buildings.use.fitting import fit_deepfm


def run_python(code):
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_exported_graph_has_learnt_from_shape_and_night_light(make_scene, town):
    dark = np.random.default_rng(1).random(len(town)) < 0.7
    use = dark & (shapely.area(town) < 220)
    hidden = np.arange(len(town)) % 5 == 0
    scene = make_scene(town, residential=np.where(hidden, np.nan, use), radiance=30.0 * ~dark)
    features = measure(scene)
    model = DeepFM.from_bytes(fit_deepfm([features]).to_bytes())
    assert ((model.log_odds(features)[features.rows] >= 0) == use)[hidden].mean() > 0.9


def test_importing_deepctr_starts_no_version_check():
    # The check runs in a thread, and no thread can start here, so a failure reaches no network.
    run_python(
        "import threading; threading.Thread.start = None;"
        "import buildings.use.deepfm_training, deepctr_torch;"
        "assert deepctr_torch.check_version.__module__ == 'buildings.use.deepfm_training'"
    )


def test_running_it_needs_no_torch():
    run_python(
        "import sys; from buildings.use.model import SHIPPED, UseModel;"
        "UseModel.load(SHIPPED / 'paper'); assert 'torch' not in sys.modules"
    )

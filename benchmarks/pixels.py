"""The pixel stack beside scikit-learn's StackingClassifier, with the same learners and one core."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import StackingClassifier
from threadpoolctl import threadpool_limits

from imagery.detection.reference import list_tiles
from imagery.pixels.detector import Stack
from imagery.pixels.features import Enhancement, features
from imagery.pixels.graph import as_onnx
from imagery.pixels.learners import Learners, fit_combiner
from imagery.pixels.sampling import Sample, deal
from imagery.pixels.training import COMBINER_SHARE, PIXELS_A_MINUTE
from imagery.rasters.bands import RGB

HEADER = ("Pixel classifiers", "µs a pixel", "Accuracy")
METRES_PER_PIXEL = 0.5
LEARNT_TILES, TESTED_TILES = 31, 6


def rows(folder: Path) -> Iterator[list[str | float]]:
    """In western Tyrol. Both are given the features, and give each pixel's probability."""
    tiles = [t for t in list_tiles(folder) if (t.source, t.split) == ("inria_chips", "test")]
    examples = [t.read().resampled(METRES_PER_PIXEL) for t in tiles[: LEARNT_TILES + TESTED_TILES]]
    learnt, tested = examples[:LEARNT_TILES], examples[LEARNT_TILES:]
    enhancement = Enhancement.fitted([example.pixels for example in learnt], RGB)
    measure = partial(
        features, bands=RGB, enhancement=enhancement, metres_per_pixel=METRES_PER_PIXEL
    )
    sample = Sample.drawn(learnt, deal(learnt), measure, PIXELS_A_MINUTE)
    rest = sample.folds > 0
    learners = Learners.fitted(sample.values[rest], sample.is_roof[rest])
    aside = np.flatnonzero(~rest)[: round(COMBINER_SHARE * PIXELS_A_MINUTE)]
    combiner = fit_combiner(learners.votes(sample.values[aside]), sample.is_roof[aside])
    ours = Stack(as_onnx(learners, combiner))
    named = [(name, getattr(learners, name)) for name in ("svm", "forest", "network")]
    plain = StackingClassifier(named, combiner, cv="prefit")
    plain.fit(learners.scaler.transform(sample.values[aside]), sample.is_roof[aside])

    values = np.vstack([row for example in tested for row in measure(example.pixels)])
    is_roof = np.concatenate([example.labels.ravel() > 0 for example in tested])
    methods = {
        "Eaves": ours.probabilities,
        "StackingClassifier": lambda rows: plain.predict_proba(learners.scaler.transform(rows))[
            :, 1
        ],
    }
    for name, predict in methods.items():
        with threadpool_limits(1):
            start = time.process_time()
            said = predict(values) > 0.5
            seconds = time.process_time() - start
        yield [name, 1e6 * seconds / len(values), float(np.mean(said == is_roof))]

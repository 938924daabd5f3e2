from argparse import ArgumentParser

import numpy as np

from buildings.use.evaluation import same_city_scores, trivial_score, unseen_city_scores
from buildings.use.fitting import fit_trees
from buildings.use.model import UseModel
from buildings.use.training import was_trained_on
from eaves.use_cities import add_city_arguments, read_cities

TRAINING = ["gb-london-camden", "li-liechtenstein", "nl-delft", "pt-porto", "us-yuma"]
# No setting was chosen on these.
LEFT_OUT = [
    "ca-vancouver",
    "fi-helsinki",
    "im-isle-of-man",
    "nl-zeeland-village",
    "us-sun-city-west",
]


def read(*words):
    parser = ArgumentParser()
    add_city_arguments(parser)
    return read_cities(parser.parse_args(map(str, words)))


def test_cities_left_out_of_training(real_data):
    training, left_out = (
        read(*(real_data / f"vector/osm/{name}.osm.pbf" for name in names))
        for names in (TRAINING, LEFT_OUT)
    )
    trees = fit_trees([city.features for city in training])
    scores = [unseen_city_scores(city, trees) for city in left_out]
    assert np.mean([each["macro-F1"] for each in scores]) >= 0.75
    assert np.mean([each["outlines only"] for each in scores]) >= 0.65


def test_shipped_weights_on_an_official_register_with_no_context(real_data):
    path = real_data / "vector/cadastre/fr-bdtopo-olemps.gpkg"
    [city] = read(path, "--use-column", "USAGE1", "--residential", "Résidentiel")
    model = UseModel.load()
    assert not was_trained_on(model.card, city)
    unseen = unseen_city_scores(city, model.classifier)["macro-F1"]
    assert trivial_score(city) + 0.2 < unseen < same_city_scores(city, model.classifier)["macro-F1"]

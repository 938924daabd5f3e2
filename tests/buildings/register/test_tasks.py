from buildings import store
from buildings.classification import classify
from buildings.models import Building, Retirement
from buildings.register import tasks
from buildings.register.alterations import create, flag, reshape, retire
from buildings.register.altering import revert
from buildings.retraining.kinds import models_in_use
from buildings.surroundings.stored import load_inputs
from core.jobs.queue import jobs_of


def test_one_job_classifies_what_was_altered_from_what_is_near(
    layer, ids, do, ell, finish, monkeypatch
):
    seen = []

    def spy(outlines, *others, **options):
        seen.append(len(outlines))
        return classify(outlines, *others, **options)

    monkeypatch.setattr("buildings.tasks.classify", spy)
    do(flag(ids[:1]), retire(ids[4:], Retirement.DEMOLISHED))
    assert not jobs_of(tasks.classify_altered).exists()

    far = create(layer, ell(200))
    do(far)
    do(create(layer, ell(201)))
    revision = layer.revision
    finish()
    assert seen == [2]
    building = Building.objects.get(pk=far.buildings[0])
    assert (building.shape, building.use_source) == ("L", "predicted")
    assert building.layer.revision > revision

    change = do(reshape(layer, ids[:1], ell()))
    finish()
    assert Building.objects.get(pk=ids[0]).shape == "L"
    revert(change, None)
    finish()
    assert Building.objects.get(pk=ids[0]).shape == "O"
    assert seen == [2, 4, 4]
    assert Building.objects.get(pk=ids[1]).classification == layer.classification


def test_a_slow_classification_does_not_give_a_new_outline_the_old_shape(
    layer, ids, do, ell, finish
):
    inputs = load_inputs(layer)
    predictions = classify(inputs.outlines, inputs.records, inputs.context, models_in_use())
    do(reshape(layer, ids[:1], ell()))
    finish()
    late = store.save_predictions(layer, inputs.ids, predictions, inputs.last_change)
    assert Building.objects.get(pk=ids[0]).shape == "L"
    assert Building.objects.filter(classification=late).count() == 4

from buildings.models import Building
from buildings.tasks import import_layer
from core.models import Job
from core.progress import silent


def test_an_answered_or_confirmed_building_leaves_and_an_undone_one_returns(
    api, register, town_ids, correct, finish
):
    def queue(name):
        found = api.get(f"{register}review/", {"queue": name}).data
        assert found["count"] == len(found["buildings"])
        return found["buildings"], found["unlearnt"]

    home, works, first, second, _ = town_ids
    for id, p_residential in zip(town_ids, (0.1, 0.99, 0.5, 1, 0.89), strict=True):
        Building.objects.filter(pk=id).update(p_residential=p_residential)
    assert queue("doubts") == ([works, home], 0)
    assert sorted(queue("teach")[0]) == [first, second]

    correct(works, "use", "non_residential")
    correct(second, "shape", "other")
    answer = correct(first, "use_type", "house")
    assert (queue("doubts"), queue("teach")) == (([home], 2), ([second], 2))
    correct(second, "use", "residential")
    assert queue("teach") == ([], 3)
    api.post(f"/api/changes/{answer['id']}/undo/")
    assert queue("teach") == ([first], 2)
    finish(api.post(f"{register}classify/"))
    assert queue("teach") == ([first], 0)


def test_an_unclassified_layer_has_nothing_to_review_and_can_still_be_corrected(
    api, upload, register_file, correct
):
    job = Job.objects.get(pk=api.post("/api/layers/", {"upload": upload(register_file)}).data["id"])
    layer = import_layer(job, silent, **job.arguments)["layer"]
    correct(Building.objects.first().pk, "shape", "L")
    for name in ("teach", "doubts"):
        found = api.get(f"/api/layers/{layer}/review/", {"queue": name}).data
        assert found == {"buildings": [], "count": 0, "unlearnt": 0}

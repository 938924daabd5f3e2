import pytest
from rest_framework.test import APIClient

from core.jobs import child
from core.models import Job
from core.progress import silent
from tests.imagery.review import street


@pytest.fixture
def work():
    """Do the waiting jobs, but for the classifying, which is slow and is tested elsewhere."""

    def work():
        while job := Job.objects.filter(state="queued").exclude(task__contains="classify").last():
            Job.objects.filter(pk=job.pk).update(state="running")
            child.execute(job, silent)
        crashed = Job.objects.filter(error=child.UNEXPECTED).first()
        assert not crashed, crashed.log

    return work


@pytest.fixture
def layer(db):
    return street.save_register()


@pytest.fixture
def compare(api, layer, work):
    """Compare roofs with the register through the API, and give the comparison's address."""

    def compare(roofs=None, **order):
        if "detections" not in order:
            order["detections"] = street.save(roofs or street.roofs()).pk
        response = api.post("/api/comparisons/", {"register": layer.pk, **order})
        assert response.status_code == 202, response.data
        work()
        return f"/api/comparisons/{response.data['id']}/"

    return compare


@pytest.fixture
def comparison(compare):
    return compare()


@pytest.fixture
def cases_of(api):
    """A comparison's cases by their kind, of which it has one each at most."""

    def cases_of(comparison, **query):
        found = api.get(f"{comparison}cases/", query).json()["results"]
        assert len({case["change"] for case in found}) == len(found), found
        return {case["change"]: case for case in found}

    return cases_of


@pytest.fixture
def cases(cases_of, comparison):
    return cases_of(comparison)


@pytest.fixture
def decide(api):
    def decide(case, verdict, status=201, client=api, **more):
        response = client.post(f"/api/cases/{case['id']}/decide/", {"verdict": verdict, **more})
        assert response.status_code == status, response.data
        return response.json()

    return decide


@pytest.fixture
def reread(api):
    return lambda case: api.get(f"/api/cases/{case['id']}/").json()


@pytest.fixture
def colleague(django_user_model):
    client = APIClient()
    client.force_authenticate(django_user_model.objects.create(username="maija", role="editor"))
    return client

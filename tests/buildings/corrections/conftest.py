import pytest

from buildings.models import Building


@pytest.fixture
def town_ids(register):
    """Recorded as a home, as works, as nothing, as nothing, and as a school."""
    return list(Building.objects.order_by("source_id").values_list("id", flat=True))


@pytest.fixture
def correct(api):
    """Correct one building, and give the change."""

    def correct(id, field, value, **more):
        response = api.post(
            f"/api/buildings/{id}/correct/", {"field": field, "value": value, **more}
        )
        assert response.status_code == 201, response.data
        return response.data

    return correct


@pytest.fixture
def column(town_ids):
    return lambda name: list(Building.objects.order_by("source_id").values_list(name, flat=True))

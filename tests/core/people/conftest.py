import pytest
from django.test import Client
from rest_framework.test import APIClient

from core.people.models import Token
from tests.buildings.conftest import finish, upload  # noqa: F401
from tests.imagery.review.conftest import work  # noqa: F401
from tests.imagery.training.conftest import add_set, method  # noqa: F401


@pytest.fixture
def person(django_user_model):
    def person(name, role="viewer", **more):
        return django_user_model.objects.create_user(name, role=role, **more)

    return person


@pytest.fixture
def browser_of():
    def browser_of(user):
        browser = Client()
        browser.force_login(user)
        return browser

    return browser_of


@pytest.fixture
def script_of():
    """A client with a new token of that user."""

    def script_of(user, **kind):
        return APIClient(headers={"Authorization": f"Token {Token.issue(user, 'a', **kind).key}"})

    return script_of

import pytest
from django.test import Client

from core.people.models import Token
from tests.imagery.review import street


@pytest.fixture
def key(django_user_model, db):
    viewer = django_user_model.objects.create_user("maija")
    return Token.issue(viewer, "QGIS", read_only=True).key


@pytest.fixture
def gis(key):
    """Asks as a desktop GIS does: with no cookie, and with the token in the address."""

    def gis(address, **query):
        return Client().get(address, {"token": key, **query})

    return gis


@pytest.fixture
def houses(db):
    """36 houses, not classified."""
    return street.save_register()


@pytest.fixture
def collection(houses):
    return f"/ogc/collections/buildings_{houses.pk}"

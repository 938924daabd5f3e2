import pytest

from buildings.shape.model import ShapeModel


@pytest.fixture(scope="session")
def model():
    return ShapeModel.load()

import numpy as np
import pytest
import shapely

from buildings.models import Layer
from buildings.register.altering import alter


@pytest.fixture
def layer(register):
    return Layer.objects.get()


@pytest.fixture
def ids(layer):
    """Recorded as a home, as works, as nothing, as nothing, and as a school."""
    return list(layer.buildings.order_by("source_id").values_list("id", flat=True))


@pytest.fixture
def do(layer, admin_user):
    return lambda *alterations, **details: alter(layer, alterations, admin_user, **details)


@pytest.fixture
def ell(layer):
    """Gives an array of one L, so many steps of about 30 m east of the town."""
    _, south, east, _ = layer.extent.extent
    corners = np.array([(0, 0), (4, 0), (4, 1), (1.6, 1), (1.6, 2.5), (0, 2.5)]) * 1e-4
    return lambda steps=1: shapely.polygons([corners + np.array([east + steps * 5e-4, south])])

"""Names for the arrays that the methods pass around."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating]
type Integers = NDArray[np.integer]
type Mask = NDArray[np.bool_]
type Geometries = NDArray[np.object_]
"""Shapely geometries."""
type Texts = NDArray[np.object_]
"""Python strings."""

"""Short names for array types."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]


def read_only(array: Floats) -> Floats:
    if not array.flags.writeable:
        return array
    view = array.view()
    view.setflags(write=False)
    return view


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    """`top / bottom`, and NaN where the bottom is zero."""
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom), dtype=np.float64)

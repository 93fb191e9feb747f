"""Names for array types. Shapes are in the docstrings; data are samples x features."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]

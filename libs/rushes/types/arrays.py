"""Names the kinds of NumPy array that are passed between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # a picture, of shape (height, width) or (height, width, channels)
Samples = NDArray[np.float32]  # sound, of shape (n,) or (channels, n)
Vectors = NDArray[np.float32]  # embeddings, one to a row

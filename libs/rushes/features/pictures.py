"""Holds what the estimators that take pictures have in common."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

Picture = Image.Image | NDArray[np.uint8]


class Pictures(Protocol):
    """A sequence of pictures of any sizes. Each is asked for only when it is needed, so the sequence may be lazy."""

    def __len__(self) -> int: ...

    def __getitem__(self, place: int, /) -> Picture: ...


@dataclass(frozen=True)
class Selection:
    """Some rows of a sequence of pictures."""

    pictures: Pictures
    rows: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> Picture:
        return self.pictures[int(self.rows[place])]


class PictureEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


def as_rgb(picture: Picture) -> Image.Image:
    return (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).convert("RGB")

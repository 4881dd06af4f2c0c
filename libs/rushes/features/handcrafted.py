"""Describes a picture with no neural network: dense descriptors, PCA, VLAD or Fisher, then random projection."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, Self, get_args

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rushes.features.aggregation import VLAD, FisherVector
from rushes.features.descriptors import Colour, Descriptor, dense
from rushes.features.pictures import Picture, PictureEstimator, Pictures, as_rgb
from rushes.features.reduction import ChannelPCA, RandomProjection
from rushes.machine import cores
from rushes.types.arrays import Floats
from rushes.types.stored import stored

CODEBOOK_PICTURES = 128

_ENCODINGS = {"vlad": VLAD, "fisher": FisherVector}


@stored("descriptor colour encoding components by_channel words length random_state pca_ codebook_ projection_")
class HandcraftedFeatures(TransformerMixin, PictureEstimator):
    """Turns pictures into vectors. Fitting learns the PCA and the codebook from at most 128, and needs no labels.

    Parameters
    ----------
    components : the length of a descriptor after PCA.
    by_channel : whether each colour channel has a PCA of its own.
    words : the size of the codebook.
    length : the length of a vector after random projection.
    """

    def __init__(
        self,
        descriptor: Descriptor = "sift",
        colour: Colour = "grey",
        *,
        encoding: Literal["vlad", "fisher"] = "vlad",
        components: int = 80,
        by_channel: bool = True,
        words: int = 32,
        length: int = 1024,
        random_state: Any = 0,
    ) -> None:
        self.descriptor = descriptor
        self.colour = colour
        self.encoding = encoding
        self.components = components
        self.by_channel = by_channel
        self.words = words
        self.length = length
        self.random_state = random_state

    def fit(self, X: Pictures, y: None = None) -> Self:
        for given, known in ((self.descriptor, get_args(Descriptor)), (self.colour, get_args(Colour))):
            if given not in known:
                raise ValueError(f"{given!r} is not one of {', '.join(known)}.")
        spread = np.linspace(0, len(X) - 1, min(len(X), CODEBOOK_PICTURES)).astype(int)
        with ThreadPoolExecutor(cores()) as pool:
            sets = np.array(list(pool.map(lambda place: self._describe(X[place]), spread.tolist())))
        channels = 3 if self.by_channel and self.colour != "grey" else 1
        self.pca_ = ChannelPCA(components=self.components, channels=channels).fit(np.concatenate(sets))
        reduced = np.array([self.pca_.transform(descriptors) for descriptors in sets])
        self.codebook_ = _ENCODINGS[self.encoding](words=self.words, random_state=self.random_state).fit(reduced)
        self.projection_ = RandomProjection(components=self.length, random_state=self.random_state)
        self.projection_.fit(self.codebook_.transform(reduced[:1]))
        return self

    def transform(self, X: Pictures) -> Floats:
        check_is_fitted(self)

        def vector(place: int) -> Floats:
            reduced = self.pca_.transform(self._describe(X[place]))
            return self.projection_.transform(self.codebook_.transform(reduced[None]))

        with ThreadPoolExecutor(cores()) as pool:
            return np.concatenate(list(pool.map(vector, range(len(X)))))

    def _describe(self, picture: Picture) -> Floats:
        return dense(np.asarray(as_rgb(picture)), self.descriptor, self.colour)

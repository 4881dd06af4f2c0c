"""What a training needs of the place where it runs."""

from typing import Protocol

from rushes.detect.features import Feature
from rushes.learn.arrays import Array
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats


class TrainingContext(Protocol):
    """It knows the training set. Any method may raise, to stop the training."""

    def announce(self, step: str, progress: float = 0.0) -> None:
        """Says what the training is about to do."""

    def describe(self, feature: Feature) -> tuple[Feature, Floats]:
        """The feature as it was fitted, and its value for every sample."""

    def tune(self, feature: Feature, labels: Floats) -> tuple[Feature, KernelMachine, Floats]:
        """Fine-tunes a network. Returns it as a feature, its last layer, and held-out log-odds."""

    def place(self, array: Floats) -> Array:
        """The array on the device that should do the algebra."""

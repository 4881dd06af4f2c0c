"""Defines what a training needs of the place where it runs."""

from typing import Protocol

from rushes.detect.features import Feature
from rushes.learn.arrays import Array
from rushes.learn.kernel import KernelMachine
from rushes.types.arrays import Floats


class TrainingContext(Protocol):
    """Gives a training its features, its device and its progress report. Any method may raise, to stop it."""

    def announce(self, step: str, progress: float = 0.0) -> None:
        """Say what the training is about to do."""

    def describe(self, feature: Feature) -> tuple[Feature, Floats]:
        """Return the feature as it was fitted, and its value for every sample of the training set."""

    def tune(self, feature: Feature, labels: Floats) -> tuple[Feature, KernelMachine, Floats]:
        """Fine-tune a network. Return it as a feature, with its last layer and its held-out log-odds."""

    def place(self, array: Floats) -> Array:
        """Return the array on the device that should do the algebra."""

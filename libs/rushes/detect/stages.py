"""Trains the stages of a model's cascades."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rushes import learn
from rushes.detect.context import TrainingContext
from rushes.detect.features import Feature, features_of
from rushes.detect.model import NameScorer, Stage
from rushes.detect.recipe import TrainingRecipe
from rushes.errors import InvalidArgumentError
from rushes.learn.arrays import sigmoid
from rushes.learn.base import BaseClassifier
from rushes.learn.calibration import platt, softened, standardise
from rushes.learn.kernel import KernelMachine
from rushes.learn.newton import fit_each, logistic
from rushes.learn.single_task import MAX_KERNEL_SAMPLES
from rushes.types.arrays import Floats, Indices, Mask

_VERY_FEW_POSITIVES, _ENOUGH_POSITIVES = 20, 50
_CLASSIFIERS: dict[str, Callable[[], BaseClassifier]] = {
    "linear-svm": learn.LinearSVM,
    "kernel-svm": learn.KernelSVM,
    "logistic-bag": learn.LogisticBag,
    "lasso-mtl": learn.LassoMTL,
    "amtl": learn.AMTL,
    "cmtl": learn.CMTL,
}

# The prior on mixing examples with a name, in log-odds for each standard deviation of either score.
_PRIOR_WEIGHT, _PRIOR_PENALTY = 0.7, 30.0
_NAME_DEVIATIONS = 0.8  # deviations by which the positives must stand out under their name, for it to be half believed


@dataclass(frozen=True)
class StageTrainer:
    """Trains stages from a set of labels, as a recipe says."""

    labels: Floats
    drawn: Mask
    groups: Indices
    recipe: TrainingRecipe
    names: NameScorer
    context: TrainingContext

    def stage(self, name: str) -> tuple[Stage, Floats]:
        """Train the stage of a name, and return it with its held-out probabilities."""
        features, machines, held_out = zip(*map(self._learn, features_of(name)), strict=True)
        if features[0].kind != "encoder" or not self.recipe.names:
            return Stage(name, features, machines), sigmoid(np.array(held_out)).mean(axis=0)
        margins = self.names.margins(self.context.describe(features[0])[1])
        scale, text_weights, offset = fit_name_weights(held_out[0], margins, self.labels)
        stage = Stage(name, features, (machines[0].then(scale, offset),), self.names, text_weights)
        return stage, sigmoid(scale * held_out[0] + text_weights * margins + offset)

    def _learn(self, feature: Feature) -> tuple[Feature, KernelMachine, Floats]:
        if feature.tuned:
            return self.context.tune(feature, self.labels)
        fitted, values = self.context.describe(feature)
        self.context.announce(f"Learning from {feature.name}")
        classifier = self._classifier(feature).fit(self.context.place(values), self.labels, self.groups)
        return fitted, classifier.machine_.beside(values), classifier.held_out_

    def _classifier(self, feature: Feature) -> BaseClassifier:
        recipe = self.recipe
        if recipe.classifier == "kernel-svm" and len(self.labels) > MAX_KERNEL_SAMPLES:
            raise InvalidArgumentError(f"kernel-svm takes at most {MAX_KERNEL_SAMPLES:,} keyframes. Use agsda.")
        if kind := _CLASSIFIERS.get(recipe.classifier):
            return kind()
        # Few or doubtful labels want a smoother fit. Held-out AP cannot tell: it rewards learning their errors.
        positives = np.sum(self.labels == 1, axis=0)
        few = np.median(positives) < _ENOUGH_POSITIVES
        noisy = self.drawn.any(axis=0).mean() >= 0.5
        worth_a_search = feature.kind == "encoder" and not few and not np.isnan(self.labels).any() and not noisy
        return learn.AGSDAClassifier(
            subclasses=recipe.subclasses,
            ridge=(1.0 if few else 0.3) * (3 if noisy else 1),
            search=worth_a_search if recipe.search is None else recipe.search,
            head=learn.LassoMTL() if recipe.classifier == "agsda-mtl" else None,
            folds=recipe.subclasses == 1 and positives.min() < _VERY_FEW_POSITIVES,
        )


def fit_name_weights(
    log_odds: Floats, margins: Floats, labels: Floats, prior_scale: float = 1
) -> tuple[Floats, Floats, Floats]:
    """Return, for each concept, the a, b and c that make a * log_odds + b * margins + c the calibrated log-odds.

    A few examples cannot say how far to trust a name, so they only move the mix from a prior. But they can
    show that it is just a name, such as "studio B", and then the prior gives it no weight.
    `prior_scale` multiplies the name's weight in the prior.
    """
    (scale, shift), (name_scale, name_shift) = standardise(log_odds), standardise(margins)
    both = np.stack([log_odds * scale + shift, margins * name_scale + name_shift], axis=2, dtype=np.float32)
    positives_mean = np.mean(both[..., 1], axis=0, where=labels == 1)
    prior = _PRIOR_WEIGHT * np.stack(
        [np.ones_like(positives_mean), prior_scale * sigmoid(4 * (positives_mean - _NAME_DEVIATIONS))], axis=1
    )
    weights = fit_each(both, softened(labels), logistic, prior, _PRIOR_PENALTY)[0].clip([0.05, 0])
    slope, offset = platt(np.sum(both * weights.astype(np.float32), axis=2), labels)
    classifier_weight, name_weight = slope * weights.T
    coefficients = np.array(
        [
            classifier_weight * scale,
            name_weight * name_scale,
            classifier_weight * shift + name_weight * name_shift + offset,
        ],
        np.float32,
    )
    return coefficients[0], coefficients[1], coefficients[2]

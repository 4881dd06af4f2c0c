"""Uses any timm network in the three ways of the papers: for features, as a direct classifier, and fine-tuned."""

from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rushes.features.backbone import Backbone
from rushes.features.pictures import PictureEstimator, Pictures, Selection
from rushes.learn import inputs
from rushes.learn.arrays import blocks, sigmoid
from rushes.learn.base import FOLDS, cross_validate
from rushes.learn.calibration import platt
from rushes.learn.kernel import KernelMachine
from rushes.learn.linear import Design, logistic_regression
from rushes.types.arrays import Floats, Indices

_BATCH_SIZE = 16

_pretrained = lru_cache(maxsize=8)(Backbone)


class NetworkFeatures(TransformerMixin, PictureEstimator):
    """A network as it was trained. `network` is a name on the model hub, or a folder.

    `layer` is "pooled", the last hidden one, or "classes", the scores of its own classes.
    """

    def __init__(
        self,
        network: str = "timm/resnet18.a1_in1k",
        *,
        layer: Literal["pooled", "classes"] = "pooled",
        device: str = "auto",
    ) -> None:
        self.network = network
        self.layer = layer
        self.device = device

    def fit(self, X: Pictures, y: None = None) -> Self:
        """There is nothing to learn."""
        return self

    def transform(self, X: Pictures) -> Floats:
        """Return a vector of length 1 for each picture."""
        return _pretrained(self.network, self.device).features(X, pooled=self.layer == "pooled")

    def predict_proba(self, X: Pictures) -> Floats:
        """Return each picture's probabilities over the network's own classes."""
        return np.asarray(softmax(_pretrained(self.network, self.device).describe(X, pooled=False), axis=1))

    def __sklearn_is_fitted__(self) -> bool:
        return True


class FineTunedNetwork(TransformerMixin, PictureEstimator):
    """A network whose upper layers, and a new last one, are trained on a matrix of labels.

    The last layer starts as a logistic regression, so that its first errors do not undo the layers below.
    It is trained four times, since three folds give `held_out_`, by which it is calibrated.

    Parameters
    ----------
    share : the share of the layers, counted from the top, that are trained.

    Attributes
    ----------
    weights_ : the tuned network's weights.
    machine_ : the map from `transform`'s features to each concept's log-odds.
    """

    def __init__(
        self,
        network: str = "timm/resnet18.a1_in1k",
        *,
        epochs: int = 3,
        rate: float = 1e-4,
        share: float = 0.25,
        device: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.network = network
        self.epochs = epochs
        self.rate = rate
        self.share = share
        self.device = device
        self.random_state = random_state

    @property
    def passes(self) -> int:
        """Return how often fitting reads each picture."""
        return 2 + FOLDS * self.epochs

    def fit(self, X: Pictures, y: Any, groups: ArrayLike | None = None) -> Self:
        Y = inputs.labels(y, len(X))[0]
        features = NetworkFeatures(self.network, device=self.device).transform(X)

        def score(train: Indices, test: Indices) -> Floats:
            backbone, head = self._tune(Selection(X, train), Y[train], features[train])
            return np.asarray(head(backbone.features(Selection(X, test))))

        held_out = cross_validate(score, Y, inputs.group_numbers(groups, len(Y)))
        self._backbone, head = self._tune(X, Y, features)
        slope, offset = platt(held_out, Y)
        self.weights_, self.machine_ = self._backbone.weights(), head.then(slope, offset)
        self.held_out_ = (held_out * slope + offset).astype(np.float32)
        return self

    def transform(self, X: Pictures) -> Floats:
        check_is_fitted(self)
        return self._backbone.features(X)

    def predict_proba(self, X: Pictures) -> Floats:
        """Return each picture's probabilities, with a column for each concept."""
        features = self.transform(X)
        return np.asarray(sigmoid(self.machine_(features)))

    def _tune(self, X: Pictures, Y: Floats, features: Floats) -> tuple[Backbone, KernelMachine]:
        backbone, design = Backbone(self.network, self.device), Design.of(features)
        probe = design.machine(logistic_regression(design, Y, C=3.0)[0])
        centre, weights, bias, labels = (
            torch.tensor(array, device=backbone.device) for array in (probe.centre, probe.weights, probe.bias, Y)
        )
        layers = list(backbone.module.requires_grad_(False).parameters())
        upper_layers = layers[round(len(layers) * (1 - self.share)) :]
        trained = [tensor.requires_grad_() for tensor in (*upper_layers, weights, bias)]
        optimiser = torch.optim.AdamW(trained, self.rate)
        random = np.random.default_rng(self.random_state)
        for _ in range(self.epochs):
            order = random.permutation(len(Y))
            for batch in blocks(len(Y), _BATCH_SIZE):
                rows = order[batch].tolist()
                pixels, wanted = backbone.pixels(X, rows), labels[rows]
                vectors = torch.nn.functional.normalize(backbone.forward(pixels))
                losses = torch.nn.functional.binary_cross_entropy_with_logits(
                    (vectors - centre) @ weights + bias, wanted.nan_to_num(), weight=(~wanted.isnan()).float()
                )
                optimiser.zero_grad()
                losses.backward()
                optimiser.step()
        return backbone, KernelMachine(probe.centre, weights.detach().cpu().numpy(), bias.detach().cpu().numpy())

"""Fits the network to the embeddings of mixtures."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans

from rushes.sounds.encoder import WIDTH, SoundEncoder
from rushes.sounds.network import NAMES
from rushes.sounds.training.mixtures import Mixer
from rushes.types.arrays import Samples, Vectors

_BATCHES, _MIXTURES_A_BATCH = 120, 100
_HIDDEN_UNITS = 128
_STEPS, _BATCH_SIZE = 2500, 256
_BACKGROUND_ROWS = 256


def examples(recordings: Mapping[str, Sequence[Samples]], encoder: SoundEncoder) -> tuple[Vectors, Vectors]:
    """Return the embedding and the labels of each second of many mixtures."""
    mixer = Mixer(recordings, seed=0)
    vectors, labels = [], list[Vectors]()
    for _ in range(_BATCHES):
        sounds, of_sounds = zip(*(mixer.mixture() for _ in range(_MIXTURES_A_BATCH)), strict=True)
        vectors.append(encoder.embed(np.concatenate(sounds)))
        labels += of_sounds
    return np.concatenate(vectors), np.concatenate(labels, dtype=np.float32)


def weights(vectors: Vectors, labels: Vectors) -> dict[str, NDArray[np.float16]]:
    """Return the network's arrays, and a few vectors that stand for all sound, against which a new one is taught."""
    mean, spread = vectors.mean(axis=0), vectors.std(axis=0)
    standardised = (vectors - mean) / spread
    hidden, output = _fitted_layers(torch.from_numpy(standardised), torch.from_numpy(labels))
    arrays = {
        "mean": mean,
        "spread": spread,
        "background": MiniBatchKMeans(_BACKGROUND_ROWS, random_state=0).fit(standardised).cluster_centers_,
        **{f"hidden.{name}": array.numpy() for name, array in hidden.state_dict().items()},
        **{f"output.{name}": array.numpy() for name, array in output.state_dict().items()},
    }
    return {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}


def _fitted_layers(vectors: torch.Tensor, labels: torch.Tensor) -> tuple[torch.nn.Module, torch.nn.Module]:
    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(WIDTH, _HIDDEN_UNITS), torch.nn.Linear(_HIDDEN_UNITS, len(NAMES))
    model = torch.nn.Sequential(torch.nn.Dropout(0.4), hidden, torch.nn.ReLU(), torch.nn.Dropout(0.3), output)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=_STEPS)
    for _ in range(_STEPS):
        rows = torch.randint(len(vectors), (_BATCH_SIZE,))
        is_labelled = ~labels[rows].isnan()
        logits = model(vectors[rows])[is_labelled]
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows][is_labelled]).backward()
        optimiser.step()
        schedule.step()
    return hidden, output

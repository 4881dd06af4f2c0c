"""Runs SigLIP through transformers. This is the GPU's path, and in float32 the reference for every other."""

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import SiglipTextModel, SiglipVisionModel
from transformers.utils import logging

from rushes.features.checkpoint import Checkpoint

# Loading one tower of two makes transformers list every weight of the other.
logging.set_verbosity_error()
logging.disable_progress_bar()


def _precision(device: str) -> torch.dtype:
    return torch.float32 if device == "cpu" else torch.float16


def _to_device(batch: NDArray[np.integer], device: torch.device) -> torch.Tensor:
    """Send a batch to the device. A GPU copies from pinned memory by itself, while the first kernels are queued."""
    tensor = torch.from_numpy(batch)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


class VisionTower:
    """Maps uint8 RGB pictures of shape (n, size, size, 3) to vectors of shape (n, d)."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._preprocessing = checkpoint.spec.preprocessing
        self._model = SiglipVisionModel.from_pretrained(checkpoint.folder, dtype=_precision(device)).to(device)

    def __call__(self, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        with torch.inference_mode():
            pixels = _to_device(pictures, self._model.device).permute(0, 3, 1, 2)
            scaled = pixels / self._preprocessing.pixel_scale + self._preprocessing.pixel_offset
            pooled = self._model(pixel_values=scaled.to(self._model.dtype)).pooler_output
            return np.asarray(pooled.float().cpu())


class TextTower:
    """Maps token ids of shape (n, length) to vectors of shape (n, d)."""

    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._model = SiglipTextModel.from_pretrained(checkpoint.folder, dtype=_precision(device)).to(device)

    def __call__(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        with torch.inference_mode():
            pooled = self._model(input_ids=_to_device(ids, self._model.device)).pooler_output
            return np.asarray(pooled.float().cpu())

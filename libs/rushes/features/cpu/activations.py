"""Records what a model's activations are usually like, which lets them be rounded to 8 bits with less harm.

Figures for the default model ship with Rushes; any other model is rounded more cautiously, and more slowly.
They were taken on 33 training photos of Corel-5k (Duygulu, Barnard, de Freitas and Forsyth, 2002).
To make them again: `python -m rushes.features.cpu.activations PHOTO...`
"""

import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from rushes.features.checkpoint import DEFAULT_MODEL, Checkpoint, fetch
from rushes.features.cpu.graph import Array


@dataclass(frozen=True)
class ChannelStatistics:
    """Describes the input of one linear layer, channel by channel."""

    mean: Array
    spread: Array  # the fourth root of the fourth moment, which minds large values more than a deviation does


def load(checkpoint: Checkpoint) -> dict[str, ChannelStatistics]:
    """Return the statistics of the vision tower's layers by name, or none if this model has not been measured."""
    path = _path(checkpoint)
    rows_by_layer = load_file(path) if path.exists() else {}
    return {name: ChannelStatistics(*rows.astype(np.float32)) for name, rows in rows_by_layer.items()}


def _path(checkpoint: Checkpoint) -> Path:
    return Path(__file__).with_name(f"{checkpoint.fingerprint}.safetensors")


def _measure(checkpoint: Checkpoint, photos: list[str]) -> None:
    import torch
    from PIL import Image
    from transformers import SiglipVisionModel

    model, statistics = SiglipVisionModel.from_pretrained(checkpoint.folder), {}

    def record(name: str, _layer: object, inputs: Any) -> None:
        (x,) = inputs
        mean = x.mean((0, 1))
        statistics[name] = torch.stack([mean, (x - mean).pow(4).mean((0, 1)).pow(0.25)]).half().numpy()

    for name, layer in model.named_modules():
        if name.endswith(("q_proj", "fc1", "fc2")) and "layers" in name:
            layer.register_forward_pre_hook(partial(record, name.removeprefix("vision_model.")))
    size = (checkpoint.tower_config("vision").image_size,) * 2
    preprocessing = checkpoint.spec.preprocessing
    resampling = Image.Resampling[preprocessing.resampling]
    pictures = np.array([Image.open(photo).convert("RGB").resize(size, resampling) for photo in photos])
    with torch.inference_mode():
        pixels = torch.from_numpy(pictures).permute(0, 3, 1, 2)
        model(pixel_values=pixels / preprocessing.pixel_scale + preprocessing.pixel_offset)
    save_file(statistics, _path(checkpoint))


if __name__ == "__main__":
    _measure(fetch(DEFAULT_MODEL), sys.argv[1:])

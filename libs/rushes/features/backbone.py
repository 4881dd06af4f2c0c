"""Loads a timm network from the model hub or a folder, and prepares the pictures that it expects."""

from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from PIL import Image
from sklearn.preprocessing import normalize

from rushes.errors import InvalidArgumentError
from rushes.features.checkpoint import download
from rushes.features.devices import Device
from rushes.features.pictures import Pictures, as_rgb
from rushes.learn.arrays import blocks
from rushes.types.arrays import Floats

_FILES = ("config.json", "model.safetensors")
_BATCH_SIZE = 32


class Backbone:
    def __init__(self, network: str, device: str) -> None:
        folder = Path(network) if Path(network).is_dir() else download(network, _FILES)
        try:
            self.module: Any = timm.create_model(f"local-dir:{folder}", pretrained=False)
            timm.models.load_checkpoint(self.module, str(folder / _FILES[1]))  # by name, so never a pickle
        except (OSError, KeyError, RuntimeError, ValueError) as error:
            raise InvalidArgumentError(
                f"{network} is not a timm network with {' and '.join(_FILES)}. Try timm/resnet18.a1_in1k."
            ) from error
        self.device = "cuda" if Device(device).allows_cuda() else "cpu"
        self.module.to(self.device, memory_format=torch.channels_last).eval()
        self._config = timm.data.resolve_model_data_config(self.module)

    def pixels(self, pictures: Pictures, rows: Any) -> Any:
        """Return some rows of the pictures as a batch. Each is squeezed, since a crop would lose half of a wide one."""
        size = self._config["input_size"][:0:-1]
        squares = np.array([as_rgb(pictures[row]).resize(size, Image.Resampling.BICUBIC) for row in rows])
        mean, deviation = (torch.tensor(self._config[name], device=self.device) for name in ("mean", "std"))
        return ((torch.from_numpy(squares).to(self.device) / 255 - mean) / deviation).permute(0, 3, 1, 2)

    def forward(self, pixels: Any, *, pooled: bool = True) -> Any:
        return self.module.forward_head(self.module.forward_features(pixels), pre_logits=pooled)

    def describe(self, pictures: Pictures, *, pooled: bool = True) -> Floats:
        with torch.inference_mode():
            batches = (self.pixels(pictures, range(len(pictures))[rows]) for rows in blocks(len(pictures), _BATCH_SIZE))
            return np.concatenate([self.forward(pixels, pooled=pooled).cpu().numpy() for pixels in batches])

    def features(self, pictures: Pictures, *, pooled: bool = True) -> Floats:
        """Return each picture's output, scaled to length 1."""
        return np.asarray(normalize(self.describe(pictures, pooled=pooled)))

    def weights(self) -> dict[str, NDArray[Any]]:
        return {name: value.cpu().numpy().copy() for name, value in self.module.state_dict().items()}

    def load(self, weights: dict[str, NDArray[Any]]) -> None:
        self.module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})

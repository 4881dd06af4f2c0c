"""Finds a SigLIP model's files: in a folder, in the local cache, or on the model hub."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from rushes.errors import ModelError
from rushes.features.registry import DEFAULT_ENCODER, EncoderSpec, encoder_spec

DEFAULT_MODEL = DEFAULT_ENCODER.name

Side = Literal["vision", "text"]
Progress = Callable[[int, int], None]  # bytes so far, bytes in all


@dataclass(frozen=True)
class TowerConfig:
    """One tower's part of config.json. Checkpoints leave out what is the same as the base model's."""

    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    layer_norm_eps: float = 1e-6
    image_size: int = 224
    patch_size: int = 16
    max_position_embeddings: int = 64


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on this machine, with its entry in the registry."""

    folder: Path
    spec: EncoderSpec = DEFAULT_ENCODER

    @property
    def weights(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"

    @cached_property
    def fingerprint(self) -> str:
        """Return a digest that is the same for the same model, wherever it lies and whatever it is called."""
        from safetensors import safe_open

        with self.reading(), safe_open(self.weights, "numpy") as weights:
            heads = (weights.get_tensor(name) for name in ("text_model.head.weight", "vision_model.head.mlp.fc2.bias"))
            return hashlib.sha256(b"".join(head.tobytes() for head in heads)).hexdigest()[:16]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn any failure to read the model's files inside this context into a ModelError."""
        from safetensors import SafetensorError

        try:
            yield
        except (OSError, SafetensorError, ValueError) as error:
            raise ModelError(
                f"The model in {self.folder} is damaged ({error}). Delete that folder and download it again."
            ) from error

    def tower_config(self, side: Side) -> TowerConfig:
        config = json.loads((self.folder / "config.json").read_bytes())
        if config.get("model_type") != self.spec.model_type:
            raise ModelError(f"{self.folder} is not a fixed-resolution SigLIP model. Try {DEFAULT_MODEL}.")
        given = config.get(f"{side}_config", {})
        return TowerConfig(**{name: given[name] for name in TowerConfig.__dataclass_fields__ if name in given})


def find(model: str) -> Checkpoint | None:
    """Return the model if all of it is on this machine. This never uses the network."""
    spec = encoder_spec(model)
    folder = local_folder(model, spec.files, spec.revision)
    return Checkpoint(folder, spec) if folder else None


def fetch(model: str, progress: Progress = lambda done, total: None) -> Checkpoint:
    """Return the model, after downloading it if need be."""
    spec = encoder_spec(model)
    return Checkpoint(download(model, spec.files, spec.revision, progress), spec)


def local_folder(model: str, files: Sequence[str], revision: str | None = None) -> Path | None:
    """Return the folder that holds these files of a model, if they are here. `model` is a hub's name or a folder."""
    from huggingface_hub import try_to_load_from_cache

    if Path(model).is_absolute():
        missing = [name for name in files if not Path(model, name).is_file()]
        if missing:
            raise ModelError(
                f"The model folder {model} has no {missing[0]}. Make one with `rushes download-model FOLDER`, "
                "or leave the setting out.",
                in_app="The server's model is incomplete. Tell whoever runs Rushes.",
            )
        return Path(model)
    try:
        cached = [try_to_load_from_cache(model, name, revision=revision) for name in files]
    except ValueError as error:
        raise ModelError(f"The model {model} is neither a folder nor a name such as {DEFAULT_MODEL}.") from error
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def download(
    model: str, files: Sequence[str], revision: str | None = None, progress: Progress = lambda done, total: None
) -> Path:
    """Return the folder that holds these files of a model, after downloading them if need be."""
    from huggingface_hub import hf_hub_download

    if folder := local_folder(model, files, revision):
        return folder
    with _asking_the_hub(model):
        bar = _progress_bar(progress)
        paths = [hf_hub_download(model, name, revision=revision, tqdm_class=bar) for name in files]
    return Path(paths[0]).parent


def check_on_hub(model: str, file: str, revision: str | None = None) -> None:
    """Raise ModelError unless the hub can be reached and has the model."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _asking_the_hub(model):
        get_hf_file_metadata(hf_hub_url(model, file, revision=revision))


@contextmanager
def _asking_the_hub(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its own errors, the network's and the disk's.
        cause = re.split(r"\.\s|\n", str(error).strip())[0].rstrip(".")
        raise ModelError(
            f"The model {model} is not on this machine and cannot be downloaded ({cause}). Check its "
            "name, the connection and the free space, or name a folder that holds it instead."
        ) from error


def canonical(model: str) -> str:
    """Return the one spelling of a model: its name on the hub, or its folder's absolute path."""
    is_folder = model.startswith((".", "~", "/")) or Path(model).is_dir()
    return str(Path(model).expanduser().absolute()) if is_folder else model


def _progress_bar(progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: object, **kwargs: object) -> None:
            kwargs.pop("name", None)
            super().__init__(*args, **{**kwargs, "disable": False})

        def display(self, *_: object, **__: object) -> None:
            progress(int(self.n), int(self.total or 0))

        def close(self) -> None:
            self.display()

    return Bar

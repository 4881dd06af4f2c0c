"""Embeds each of the vocabulary's texts only once, for all the processes that share the blobs."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

from rushes.concepts import prompts
from rushes.store.blobs import Blobs
from rushes.types.arrays import Vectors

_log = logging.getLogger(__name__)


def embedded_once(
    blobs: Blobs, model: str, texts: Sequence[str], encode: Callable[[list[str]], Vectors], shipped: prompts.Embedded
) -> Vectors:
    """Return the texts' embeddings, and encode only those that are not cached. `model` is a fingerprint."""
    keys, blob = [prompts.key(model, text) for text in texts], f"models/{model}/prompts.safetensors"
    cached = prompts.unpack(data) if (data := blobs.find(blob)) else {}
    new = {key: text for key, text in zip(keys, texts, strict=True) if key not in cached and key not in shipped}
    if new:
        _log.info("Embedding %d texts of the vocabulary.", len(new))
        packed = prompts.pack(cached | dict(zip(new, encode(list(new.values())), strict=True)))
        blobs.put(blob, packed)
        cached = prompts.unpack(packed)  # rounded as the next process will find them
    known = {**cached, **shipped}
    return np.array([known[key] for key in keys])

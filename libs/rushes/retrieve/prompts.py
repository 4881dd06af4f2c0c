"""Embeddings of concept prompts, kept so that no prompt is encoded twice.

Those of the built-in vocabulary under the default model ship with Rushes, which spares a new user minutes.
After editing concepts.csv, run `make concept-vectors`.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from rushes.retrieve.margins import Vectors

SHIPPED = Path(__file__).with_name("concepts.safetensors")

Embedded = Mapping[int, Vectors]  # by `key`


def key(prompt: str) -> int:
    return int.from_bytes(hashlib.sha256(prompt.encode()).digest()[:8], signed=True)


def pack(embedded: Embedded) -> bytes:
    keys = sorted(embedded)
    return save({"keys": np.array(keys, np.int64), "vectors": np.array([embedded[k] for k in keys], np.float16)})


def unpack(data: bytes) -> dict[int, Vectors]:
    arrays = load(data)
    return dict(zip(arrays["keys"].tolist(), arrays["vectors"].astype(np.float32), strict=True))


if __name__ == "__main__":
    from rushes.features.checkpoint import DEFAULT_MODEL, fetch
    from rushes.features.encoders import TextEncoder
    from rushes.retrieve.vocabulary import built_in

    shipped = unpack(SHIPPED.read_bytes()) if SHIPPED.exists() else {}
    prompts = sorted({concept.prompt for concept in built_in()})
    new = [prompt for prompt in prompts if key(prompt) not in shipped]
    shipped.update(zip(map(key, new), TextEncoder(fetch(DEFAULT_MODEL)).encode(new), strict=True))
    SHIPPED.write_bytes(pack({key(prompt): shipped[key(prompt)] for prompt in prompts}))

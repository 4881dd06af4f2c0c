"""Stores the embeddings of concepts' prompts, so that no prompt is encoded twice.

Those of the built-in vocabulary under the default model ship with Rushes, which spares a new user minutes.
After editing concepts.csv, phrases.txt or queries.csv, run `make concept-vectors`.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from rushes.types.arrays import Vectors

SHIPPED = Path(__file__).with_name("concepts.safetensors")

Embedded = Mapping[int, Vectors]  # by `key`


def key(model: str, prompt: str) -> int:
    """Return the key of a prompt's embedding. `model` is a checkpoint's fingerprint."""
    return int.from_bytes(hashlib.sha256(f"{model} {prompt}".encode()).digest()[:8], signed=True)


def pack(embedded: Embedded) -> bytes:
    keys = sorted(embedded)
    return save({"keys": np.array(keys, np.int64), "vectors": np.array([embedded[k] for k in keys], np.float16)})


def unpack(data: bytes) -> dict[int, Vectors]:
    arrays = load(data)
    return dict(zip(arrays["keys"].tolist(), arrays["vectors"].astype(np.float32), strict=True))


if __name__ == "__main__":
    from rushes.concepts.query_kinds import examples
    from rushes.concepts.vocabulary import built_in, phrases
    from rushes.features.checkpoint import DEFAULT_MODEL, fetch
    from rushes.features.encoders import TextEncoder

    checkpoint, shipped = fetch(DEFAULT_MODEL), unpack(SHIPPED.read_bytes())
    texts = [*(concept.prompt for concept in built_in()), *phrases(), *examples()]
    wanted = {key(checkpoint.fingerprint, text): text for text in texts}
    new = sorted(wanted.keys() - shipped.keys())
    shipped.update(zip(new, TextEncoder(checkpoint).encode([wanted[digest] for digest in new]), strict=True))
    SHIPPED.write_bytes(pack({digest: shipped[digest] for digest in wanted}))

"""Embeds words and phrases so that those of like meaning lie together. It knows nothing of pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rushes.machine import cores

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX form of sentence-transformers' model of that name
FILES = ("tokenizer.json", "onnx/model.onnx")

_BATCH_SIZE = 64
_MAX_TOKENS = 64


class SentenceEncoder:
    """Embeds short texts with an ONNX model. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(folder / FILES[1], options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / FILES[0]))
        self._tokenizer.encode_special_tokens = True
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.enable_padding()

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return unit vectors, in shape (n, d), for one text or more."""
        order = np.argsort([len(text) for text in texts], kind="stable")  # so that a batch needs little padding
        batches = (order[start : start + _BATCH_SIZE] for start in range(0, len(order), _BATCH_SIZE))
        vectors = np.concatenate([self._summed([texts[place] for place in batch]) for batch in batches])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)[np.argsort(order)]

    def _summed(self, texts: list[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch(texts)
        ids = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {node.name: inputs[node.name] for node in self._session.get_inputs()})[0]
        return np.asarray(np.sum(tokens * mask[..., None].astype(np.float32), axis=1))

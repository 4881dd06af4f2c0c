"""Embeds what is said and written, so that passages of like meaning lie together, whatever their languages."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from rushes.types.arrays import Floats
from rushes.words.bert import Bert

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")

Embed = Callable[[Sequence[str]], Floats]  # as `PassageEncoder.embed`

_MAX_TOKENS = 128  # The model was trained on no more. The rest of a longer text is not read.
_CACHED_TEXTS = 8192  # the sentences of a long programme, since stories, titles and summaries all ask for them


class PassageEncoder:
    """Embeds sentences and short passages with a sentence-transformers BERT. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        bert = Bert(folder)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.encode_special_tokens = True
        tokenizer.enable_truncation(_MAX_TOKENS)
        tokenizer.no_padding()

        @lru_cache(_CACHED_TEXTS)
        def embed_one(text: str) -> Floats:
            mean = bert(tokenizer.encode(text).ids).mean(axis=0)
            return np.asarray(mean / np.linalg.norm(mean))

        self._embed_one = embed_one
        self._width = bert.config["hidden_size"]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text, in shape (n, d)."""
        return np.array([self._embed_one(text) for text in texts], np.float32).reshape(len(texts), self._width)

"""Embeds what is said and written, so that passages of like meaning lie together, whatever their languages."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from rushes.caching import loaded_once
from rushes.errors import ModelError
from rushes.types.arrays import Floats
from rushes.words.bert import Bert
from rushes.words.lexicon import base_language

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")

Embed = Callable[[Sequence[str]], Floats]  # as `PassageEncoder.embed`

_MAX_TOKENS = 128  # The model was trained on no more. The rest of a longer text is not read.
_CACHED_TEXTS = 8192  # the sentences of a long programme, since stories, titles and summaries all ask for them
# These are on the default model's card.
_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nb nl no "
    "pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
)


def can_embed(language: str) -> bool:
    """Return whether the encoder knows a language. To it, any two texts in another are much alike."""
    return base_language(language) in _LANGUAGES.split()


class PassageEncoder:
    """Embeds sentences and short passages with a sentence-transformers BERT. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        from rushes.features.tokenizer import Tokenizer

        try:
            bert = Bert(folder)
            tokenizer = Tokenizer(folder / "tokenizer.json")
        except ModelError:
            raise
        except Exception as error:  # The tokenizer raises no narrower kind.
            raise ModelError(
                f"The model in {folder} is damaged ({error}). Delete that folder and download it again."
            ) from error

        def embed_one(text: str) -> Floats:
            mean = bert(tokenizer.sequence(text, _MAX_TOKENS)).mean(axis=0)
            return np.asarray(mean / np.linalg.norm(mean))

        # Several stages ask for a video's sentences at the same time. One embeds each, and the others wait for it.
        self._embedding_of = lru_cache(_CACHED_TEXTS)(lambda text: loaded_once(partial(embed_one, text)))
        self._width = bert.config["hidden_size"]

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text, in shape (n, d)."""
        vectors = [self._embedding_of(text)() for text in texts]
        return np.array(vectors, np.float32).reshape(len(texts), self._width)

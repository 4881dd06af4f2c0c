"""Asks the models that read a video's words, by way of a memo. Neither is loaded until it is asked something new."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from rushes.types.arrays import Floats
from rushes.types.meaning import packed, unpacked
from rushes.types.stored import json_adapter
from rushes.types.words import Entity
from rushes.words.entities import EntityTagger
from rushes.words.meaning import Embed
from rushes_services.pipeline.context import AppContext
from rushes_services.structure.memo import Memo

Mentions = list[tuple[int, Entity]]  # each with the character at which it starts


def embedder(app: AppContext, memo: Memo, checkpoint: Callable[[], None]) -> Embed | None:
    """Return the function that embeds passages, unless the settings have turned that off."""
    model = app.settings.passage_model

    def ask(text: str) -> bytes:
        return packed(app.passage_encoder().embed([text])[0])

    def embed(texts: Sequence[str]) -> Floats:
        checkpoint()
        return np.array([unpacked(memo.answer((model, text), partial(ask, text))) for text in texts])

    return None if model == "none" else embed


def name_finder(
    model: str, tagger: Callable[[], EntityTagger], memo: Memo, checkpoint: Callable[[], None]
) -> Callable[[str, str], Mentions]:
    """Return the function that finds the names in a text of some language."""
    adapter = json_adapter(Mentions)

    def ask(text: str, language: str) -> bytes:
        return adapter.dump_json(list(tagger().entities(text, language)))

    def find_names(text: str, language: str) -> Mentions:
        checkpoint()
        if model == "none" or not any(map(str.isupper, text)):
            return []
        return adapter.validate_json(memo.answer((model, language, text), partial(ask, text, language)))

    return find_names

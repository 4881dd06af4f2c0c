"""Runs Whisper's network on CTranslate2: it encodes a window, decodes it, and times the words."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rushes.features.devices import Device
from rushes.machine import cores
from rushes.words.speech import models
from rushes.words.speech.finding import STEP, WINDOW
from rushes.words.speech.loops import without_loop
from rushes.words.speech.scripts import doubted_if_in_latin, in_own_script
from rushes.words.speech.sentences import Word, tightened, whole_words
from rushes.words.speech.windows import Window

_THREADS = 4  # for one window. More gain little.
_FRAME_SAMPLES = 160  # in a frame of the spectrogram
_STATE_SAMPLES = 320  # in one of the encoder's states
_MAX_TOKENS = 224  # half of the decoder's context, as in its training
_MAX_TOKENS_A_SECOND = 28  # A script that is spelt out in bytes takes over 20, and English about 4.
_MIN_TOKENS_A_SECOND = 1.5

# Whisper punctuates Chinese only after text that is punctuated. This is "Sentences in Mandarin follow, punctuated."
_CHINESE_EXAMPLE = "以下是普通话的句子\uff0c带有标点。"
_MIN_EXAMPLE_SECONDS = 8  # of speech. Less needs no punctuation, and the example makes the model skip scraps.


class Search(Enum):
    """Says how the decoder chooses its tokens. None samples: CTranslate2 cannot be seeded anew for each window."""

    GREEDY = auto()
    BEAM = auto()
    TIMED_BEAM = auto()  # Asked for timestamps as well, the model goes wrong in other places.
    NO_REPEATS = auto()


_SEARCH_OPTIONS: dict[Search, dict[str, float]] = {
    Search.GREEDY: {"beam_size": 1},
    Search.BEAM: {"beam_size": 5},
    Search.TIMED_BEAM: {"beam_size": 5},
    Search.NO_REPEATS: {"beam_size": 1, "no_repeat_ngram_size": 4, "repetition_penalty": 1.1},
}


@dataclass(frozen=True)
class Encoding:
    window: Window
    states: NDArray[Any]
    languages: dict[str, float]  # the probability of each


@dataclass(frozen=True)
class Hypothesis:
    """One reading of a window."""

    language: str
    tokens: list[int]  # without any loop
    score: float  # the mean log-probability of a token, with any loop
    no_speech_probability: float
    derailed: bool  # It fell into a loop, or ran out of tokens. Its score then says nothing.
    stopped_early: bool

    @property
    def is_whole(self) -> bool:
        return not (self.derailed or self.stopped_early)


class Recogniser:
    """Runs the network on single windows. It is safe to share between threads."""

    def __init__(self, folder: Path, device: Device) -> None:
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Its threads would spin on the decoder's cores.
        from faster_whisper import WhisperModel

        where, precision = ("cuda", "float16") if models.can_use_gpu(device) else ("cpu", "int8")
        workers = max(cores() // _THREADS, 1)  # They share the weights, and each serves one video at a time.
        with models.converted(folder, "whisper") as converted:
            self._whisper = WhisperModel(
                str(converted), where, compute_type=precision, cpu_threads=min(cores(), _THREADS), num_workers=workers
            )

    def encode(self, window: Window) -> Encoding:
        model = self._whisper.model
        # It was trained on sound that is padded with silence, and does far worse on a padded spectrogram.
        spectrogram = self._whisper.feature_extractor(np.pad(window.samples, (0, WINDOW - len(window.samples))))
        states = model.encode(_storage([spectrogram[:, : WINDOW // _FRAME_SAMPLES]]), to_cpu=True)
        return Encoding(window, np.array(states)[0], self._detect_language(states))

    def languages_between(self, encoding: Encoding, first: int, end: int) -> dict[str, float]:
        """Return each language's probability in these steps of a window. This costs far less than encoding them."""
        states = encoding.states[first * STEP // _STATE_SAMPLES : end * STEP // _STATE_SAMPLES]
        return self._detect_language(_storage([states]))

    def _detect_language(self, states: Any) -> dict[str, float]:
        model = self._whisper.model
        detected = model.detect_language(states)[0] if model.is_multilingual else [("<|en|>", 1.0)]
        return {token.strip("<|>"): probability for token, probability in detected}

    def decode(self, encodings: Sequence[Encoding], languages: Sequence[str], search: Search) -> list[Hypothesis]:
        """Return a hypothesis for each encoding, in the language at the same place."""
        batches = defaultdict(list)  # The prompts of a batch must be of one length.
        for place, (encoding, language) in enumerate(zip(encodings, languages, strict=True)):
            needs_example = language == "zh" and encoding.window.speech_seconds >= _MIN_EXAMPLE_SECONDS
            batches[language, _CHINESE_EXAMPLE if needs_example else ""].append(place)
        by_place: dict[int, Hypothesis] = {}
        for (language, example), places in batches.items():
            hypotheses = self._decode([encodings[place] for place in places], language, example, search)
            by_place.update(zip(places, hypotheses, strict=True))
        return [by_place[place] for place in range(len(encodings))]

    def _decode(self, encodings: Sequence[Encoding], language: str, example: str, search: Search) -> list[Hypothesis]:
        tokenizer = self._tokenizer(language)
        context = [tokenizer.sot_prev, *tokenizer.encode(example)] if example else []
        no_timestamps = [] if search is Search.TIMED_BEAM else [tokenizer.no_timestamps]
        seconds = max(encoding.window.seconds for encoding in encodings)
        max_tokens = min(20 + round(_MAX_TOKENS_A_SECOND * seconds), _MAX_TOKENS)
        results = self._whisper.model.generate(
            _storage([encoding.states for encoding in encodings]),
            [context + tokenizer.sot_sequence + no_timestamps] * len(encodings),
            max_length=2 * max_tokens,  # It writes half of this at most.
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=[-1, *tokenizer.non_speech_tokens],
            **_SEARCH_OPTIONS[search],
        )
        hypotheses = []
        for encoding, result in zip(encodings, results, strict=True):
            written = result.sequences_ids[0]
            text_tokens = [token for token in written if token < tokenizer.eot]
            tokens = without_loop(text_tokens, tokenizer.decode)
            hypothesis = Hypothesis(
                language=tokenizer.language_code,
                tokens=tokens,
                score=result.scores[0],
                no_speech_probability=result.no_speech_prob,
                derailed=len(tokens) < len(text_tokens) or len(written) >= max_tokens,
                stopped_early=len(tokens) < _MIN_TOKENS_A_SECOND * encoding.window.speech_seconds,
            )
            hypotheses.append(hypothesis)
        return hypotheses

    def align(self, encoding: Encoding, hypothesis: Hypothesis) -> list[Word]:
        """Return the words of a hypothesis, timed by the window's clock."""
        if not hypothesis.tokens:
            return []
        tokenizer = self._tokenizer(hypothesis.language)
        frames = len(encoding.window.samples) // _FRAME_SAMPLES
        (aligned,) = self._whisper.find_alignment(tokenizer, [hypothesis.tokens], _storage([encoding.states]), frames)
        words = []
        for entry in aligned:
            text = in_own_script(entry["word"].replace("\ufffd", ""), hypothesis.language)
            if text.strip():
                # It gives the mean of the tokens' probabilities, but a word is right only if they all are.
                probability = float(entry["probability"]) ** len(entry["tokens"])
                words.append(Word(text, float(entry["start"]), float(entry["end"]), probability))
        return doubted_if_in_latin(tightened(whole_words(words)), hypothesis.language)

    def _tokenizer(self, language: str) -> Any:
        import faster_whisper

        return faster_whisper.tokenizer.Tokenizer(
            self._whisper.hf_tokenizer, self._whisper.model.is_multilingual, "transcribe", language
        )


def _storage(arrays: Sequence[NDArray[Any]]) -> Any:
    from ctranslate2 import StorageView

    return StorageView.from_array(np.ascontiguousarray(arrays))

"""Runs Parakeet's networks on a stretch of sound, and gives each word with its times and its probability."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from rushes.machine import cores
from rushes.types.arrays import Samples
from rushes.words.speech.finding import RATE, WINDOW
from rushes.words.speech.sentences import Word

LANGUAGES = (
    *("bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "it"),
    *("lt", "lv", "mt", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "uk"),
)
OVERLAP_SECONDS = 3  # It can read a window with this much of the one before.

_HOP_SAMPLES, _TAPER_SAMPLES, _FFT_SAMPLES = 160, 400, 512
_PRE_EMPHASIS = 0.97
_FRAME_SAMPLES = 8 * _HOP_SAMPLES  # in a frame of the encoder
_FRAME_SECONDS = _FRAME_SAMPLES / RATE
MAX_FRAMES = (WINDOW + OVERLAP_SECONDS * RATE) // _FRAME_SAMPLES + 1
_DISCOURAGED_ODDS = 20
_SIGNS = tuple("%&$£€")
_WORD_START = "\u2581"  # SentencePiece's sign for a space


class Parakeet:
    """Reads one window of sound at a time. It is safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        """Load the folder that `conversion` wrote."""
        import faster_whisper

        config = json.loads((folder / "config.json").read_bytes())
        self._blank: int = config["blank_token_id"]
        self._durations: list[int] = config["durations"]
        self._max_tokens_a_frame: int = config["max_symbols_per_step"]
        self._predictor_layers: int = config["num_decoder_layers"]
        bands = config["encoder_config"]["num_mel_bins"]
        extractor = faster_whisper.feature_extractor.FeatureExtractor
        self._mel_filters = extractor.get_mel_filters(RATE, _FFT_SAMPLES, bands).astype(np.float32)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._embeddings = np.load(folder / "embeddings.npy")
        self._encoder = _session(folder / "encoder.onnx", cores())
        self._predictor = _session(folder / "predictor.onnx", 1)
        self._joint = _session(folder / "joint.onnx", 1)

    def word_tokens(self) -> dict[int, str]:
        """Return the tokens that start a word, each with its letters."""
        pieces = self._tokenizer.get_vocab().items()
        return {token: piece[1:] for piece, token in pieces if piece.startswith(_WORD_START)}

    def encode(self, samples: Samples) -> Samples:
        """Return the encoder's frames, in shape (frames, width). This is over nine tenths of the work."""
        return _run(self._encoder, self._spectrogram(samples))

    def decode(self, frames: Samples, discouraged: Sequence[int] = ()) -> list[Word]:
        """Return the words, with their punctuation. A word's probability is the product of its tokens'.

        A `discouraged` token is written only where it is twenty times as likely as any other.
        """
        penalties = np.zeros(self._blank + 1, np.float32)
        penalties[list(discouraged)] = np.log(_DISCOURAGED_ODDS)
        words: list[Word] = []
        for token in self._tokens(frames, penalties):
            if token.text.startswith(" "):
                words.append(token)
            elif not words:
                words.append(replace(token, text=f" {token.text}"))
            elif any(map(str.isalnum, token.text)):
                probability = words[-1].probability * token.probability
                words[-1] = Word(words[-1].text + token.text, words[-1].start, token.end, probability)
            else:
                words[-1] = replace(words[-1], text=words[-1].text + token.text)
        return [word for word in words if any(map(str.isalnum, word.text)) or word.text.strip().startswith(_SIGNS)]

    def _spectrogram(self, samples: Samples) -> Samples:
        """Return the log-mel spectrogram, in shape (steps, bands), with each band standardised."""
        emphasised = np.append(samples[0], samples[1:] - np.float32(_PRE_EMPHASIS) * samples[:-1])
        pieces = np.lib.stride_tricks.sliding_window_view(np.pad(emphasised, _TAPER_SAMPLES // 2), _TAPER_SAMPLES)
        tapered = pieces[:-1:_HOP_SAMPLES] * np.hanning(_TAPER_SAMPLES).astype(np.float32)
        power = np.abs(np.fft.rfft(tapered, _FFT_SAMPLES)) ** 2
        bands = np.log(power @ self._mel_filters.T + 2.0**-24)
        return np.asarray((bands - bands.mean(axis=0)) / (bands.std(axis=0) + 1e-5), np.float32)

    def _tokens(self, frames: Samples, penalties: Samples) -> Iterator[Word]:
        """Yield the likeliest token at each step. The model also says how many frames to move on by."""
        width = frames.shape[1]
        prediction, state = self._predict(self._blank, np.zeros(2 * self._predictor_layers * width, np.float32))
        position, tokens_here = 0, 0
        while position < len(frames):
            logits = _run(self._joint, (frames[position] + prediction)[None])[0]
            token_logits, duration_logits = np.split(logits, [self._blank + 1])
            token, duration = int(np.argmax(token_logits - penalties)), self._durations[duration_logits.argmax()]
            if token != self._blank:
                prediction, state = self._predict(token, state)
                tokens_here += 1
                piece = self._tokenizer.id_to_token(token)
                if not piece.startswith("<"):  # Such a token, as <unk>, stands for no text.
                    probability = 1 / float(np.exp(token_logits - token_logits[token]).sum())
                    start, end = position * _FRAME_SECONDS, (position + max(duration, 1)) * _FRAME_SECONDS
                    yield Word(piece.replace(_WORD_START, " "), start, end, probability)
            if duration or token == self._blank or tokens_here == self._max_tokens_a_frame:
                position, tokens_here = position + max(duration, 1), 0

    def _predict(self, token: int, state: Samples) -> tuple[Samples, Samples]:
        """Return the predictor's output and its state, after one more token."""
        embedding = self._embeddings[token]
        output = _run(self._predictor, np.concatenate([embedding, state])[None])[0]
        return output[: len(embedding)], output[len(embedding) :]


def _session(path: Path, threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _run(session: Any, rows: Samples) -> Samples:
    return np.asarray(session.run(None, {"input": rows[None]})[0][0])

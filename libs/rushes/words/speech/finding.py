"""Finds where anyone speaks, and on which of a file's channels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
WINDOW = 30 * RATE  # the most that Whisper hears at once

Samples = NDArray[np.float32]

_STEP = 512  # samples that get one verdict
_MEMORY = 128  # steps. After longer than this of music, the detector no longer hears a voice over it.
_BLOCK = WINDOW // _STEP  # steps
_SURE, _GOING_ON = 0.6, 0.3
_PAD = 12  # steps
_SHORTEST = 8  # steps
_SILENT = 3e-4  # RMS
_SAME = 0.95  # correlation
_LEVEL = 0.1  # RMS


@dataclass(frozen=True)
class Utterance:
    start: float
    samples: Samples


def utterances(seconds: Iterable[Sequence[Samples]]) -> Iterator[list[Utterance]]:
    """The speech of each half-minute or so, in order. Each item given has every track, of shape (channels, n)."""
    held: list[Samples] = []
    passed, stream = 0, iter(seconds)
    while True:
        more = None
        while (not held or held[0].shape[1] < WINDOW) and (more := next(stream, None)):
            held = [np.hstack(pair) for pair in zip(held, more, strict=True)] if held else list(more)
        if not (steps := min(-(-held[0].shape[1] // _STEP), _BLOCK) if held else 0):
            return
        short = max(steps * _STEP - held[0].shape[1], 0)
        voices = _voices([np.pad(track, ((0, 0), (0, short)))[:, : steps * _STEP] for track in held])
        chances = np.array([_chances(voice) for voice in voices]).reshape(-1, steps)
        cut = _pause(chances) if steps == _BLOCK else steps
        yield [
            Utterance((passed + first) * _STEP / RATE, _levelled(voices[voice][first * _STEP : end * _STEP]))
            for first, end, voice in _chosen(chances[:, :cut])
        ]
        passed, held = passed + cut, [track[:, cut * _STEP :] for track in held]


def _voices(tracks: Sequence[Samples]) -> list[Samples]:
    """Each channel that is not silent or like an earlier one. None is mixed with another, since they may cancel."""
    kept: list[Samples] = []
    for channel in (channel - channel.mean() for track in tracks for channel in track):
        alike = (abs(channel @ other) > _SAME * np.linalg.norm(channel) * np.linalg.norm(other) for other in kept)
        if channel.std() > _SILENT and not any(alike):
            kept.append(channel)
    return kept


def _chances(voice: Samples) -> Samples:
    """That each step holds speech, by Silero's detector."""
    from faster_whisper.vad import get_vad_model

    pieces = (voice[at : at + _MEMORY * _STEP] for at in range(0, len(voice), _MEMORY * _STEP))
    return np.concatenate([get_vad_model()(_levelled(piece)).ravel() for piece in pieces])


def _pause(chances: Samples) -> int:
    """The quietest step of the last third, and of equals the latest."""
    speaking = np.convolve(chances.max(axis=0, initial=0), np.ones(5) / 5, "same")[: -2 * _PAD]
    first = 2 * _BLOCK // 3
    return first + int(np.argmin((speaking - 2e-4 * np.arange(len(speaking)))[first:]))


def _chosen(chances: Samples) -> list[tuple[int, int, int]]:
    """Stretches as a first step, an end and a voice. The clearest voice leads, and others fill its silences.

    An earlier track is the main language as a rule, so a later one must be far clearer to lead.
    """
    clarity = (chances**4).sum(axis=1) * 0.7 ** np.minimum(np.arange(len(chances)), 2)
    taken, found = np.zeros(chances.shape[1], bool), []
    for voice in np.argsort(-clarity, kind="stable").tolist():
        for first, end in _stretches(chances[voice]):
            free = np.flatnonzero(~taken[first:end]) + first
            if len(free) > 0.7 * (end - first) and free[-1] - free[0] < len(free):
                taken[free] = True
                found.append((int(free[0]), int(free[-1]) + 1, voice))
    return sorted(found)


def _stretches(chances: Samples) -> Iterator[tuple[int, int]]:
    padded = np.convolve(chances > _GOING_ON, np.ones(2 * _PAD + 1))[_PAD:-_PAD] > 0
    edges = np.flatnonzero(np.diff(padded, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ((first, end) for first, end in edges if np.sum(chances[first:end] > _SURE) >= _SHORTEST)


def _levelled(samples: Samples) -> Samples:
    return samples * np.float32(_LEVEL / max(float(samples.std()), 10 * _SILENT))

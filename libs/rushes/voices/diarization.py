"""Splits speech into turns, and groups the turns by voice.

Speech is grouped a few minutes at a time, and only each group's total is kept. The groups of all the parts are joined
at the end. So memory hardly grows with a programme's length.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from rushes.features.spectrograms import FRAMES_A_SECOND
from rushes.types.arrays import Floats, Indices, Vectors
from rushes.types.speakers import Turn, Voice
from rushes.voices import clustering
from rushes.voices.clustering import STEP_SECONDS
from rushes.voices.encoder import WINDOW_FRAMES, VoiceEncoder, spectrogram
from rushes.words.speech import finding
from rushes.words.speech.finding import Utterance

PART_STEPS = 1000  # five minutes of speech

_STEP_FRAMES = round(STEP_SECONDS * FRAMES_A_SECOND)
_SPEECH_PROBABILITY = 0.5
_MAX_PAUSE_SECONDS = 1.0  # within a turn


@dataclass(frozen=True)
class Diarization:
    turns: list[Turn]  # in order, and never overlapping
    voices: list[Voice]


def diarize(utterances: Iterable[Utterance], encoder: VoiceEncoder, part_steps: int = PART_STEPS) -> Diarization:
    """Return who speaks when. Where two speak at once, the turn goes to one of them."""
    all_starts, all_groups, sums, seconds = [], [], list[Floats](), list[float]()
    for starts, windows in _parts(utterances, part_steps):
        embeddings = encoder.embed(windows)
        follows_pause = np.diff(starts, prepend=-np.inf) > 1.5 * STEP_SECONDS
        groups = clustering.grouped(embeddings, follows_pause)
        all_starts.append(starts)
        all_groups.append(groups + len(sums))
        part_sums, part_seconds = clustering.totals(embeddings, groups)
        sums.extend(part_sums)
        seconds.extend(part_seconds)
    if not sums:
        return Diarization([], [])

    voice_of_group = clustering.merged(np.array(sums), np.array(seconds))
    in_order_heard = list(dict.fromkeys(voice_of_group[np.concatenate(all_groups)].tolist()))
    number_of_group = np.argsort(in_order_heard)[voice_of_group] + 1
    turns = _turns(np.concatenate(all_starts), number_of_group[np.concatenate(all_groups)])
    return Diarization(turns, list(_voices(turns, number_of_group, np.array(sums), np.array(seconds))))


def _parts(utterances: Iterable[Utterance], part_steps: int) -> Iterator[tuple[Floats, Vectors]]:
    """Yield the start and the window of each step of speech, about `part_steps` of them at a time."""
    steps: list[tuple[float, Vectors]] = []
    for utterance in utterances:
        steps += _steps(utterance)
        if len(steps) >= part_steps:
            yield _stacked(steps)
            steps = []
    if steps:
        yield _stacked(steps)


def _stacked(steps: list[tuple[float, Vectors]]) -> tuple[Floats, Vectors]:
    return np.array([start for start, _ in steps]), np.array([window for _, window in steps])


def _steps(utterance: Utterance) -> Iterator[tuple[float, Vectors]]:
    """Yield the start of each step that holds speech, and the window around it. A short utterance is repeated."""
    frames = spectrogram(utterance.samples)
    for first in range(0, len(frames) - _STEP_FRAMES // 2, _STEP_FRAMES):
        start = first / FRAMES_A_SECOND
        heard = slice(int(start / finding.STEP_SECONDS), int((start + STEP_SECONDS) / finding.STEP_SECONDS) + 1)
        if utterance.probabilities[heard].max() > _SPEECH_PROBABILITY:
            centred = first + (_STEP_FRAMES - WINDOW_FRAMES) // 2
            offset = max(min(centred, len(frames) - WINDOW_FRAMES), 0)
            window = np.resize(frames[offset : offset + WINDOW_FRAMES], (WINDOW_FRAMES, frames.shape[1]))
            yield utterance.start + start, window


def _turns(starts: Floats, voices: Indices) -> list[Turn]:
    turns: list[Turn] = []
    for start, voice in zip(starts.round(3).tolist(), voices.tolist(), strict=True):
        end = round(start + STEP_SECONDS, 3)
        last = turns[-1] if turns else None
        if last and last.voice == voice and start - last.end < _MAX_PAUSE_SECONDS:
            turns[-1] = replace(last, end=end)
        else:
            turns.append(Turn(max(start, last.end) if last else start, end, voice))
    return turns


def _voices(turns: list[Turn], number_of_group: Indices, sums: Floats, seconds: Floats) -> Iterator[Voice]:
    longest = {turn.voice: turn for turn in sorted(turns, key=lambda turn: turn.seconds)}
    for number, turn in sorted(longest.items()):
        is_own = number_of_group == number
        total = sums[is_own].sum(axis=0)
        embedding = (total / np.linalg.norm(total)).astype(np.float32)
        yield Voice(number, float(seconds[is_own].sum()), (turn.start, turn.end), embedding)

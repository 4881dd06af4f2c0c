"""Finds where anyone speaks, and on which of a file's channels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from rushes.features import spectrograms
from rushes.types.arrays import Samples
from rushes.types.formats import SoundStream, SoundTrack, sound_tracks
from rushes.words.speech.separation import Channel, Group, Separator

RATE = spectrograms.RATE
WINDOW = 30 * RATE  # the most samples that Whisper takes at once
STEP = 512  # The voice detector gives one probability for this many samples.
STEP_SECONDS = STEP / RATE
SPEECH_PROBABILITY = 0.6


_BLOCK_STEPS = WINDOW // STEP
_RESET_STEPS = 128  # After longer than this of music, the detector no longer hears a voice over it.
_PADDING_STEPS = 12
_MIN_SPEECH_STEPS = 8
_FAINT_PROBABILITY = 0.3
_MIN_FILL_STEPS, _LONG_FILL_STEPS = 16, 64
_SILENT_RMS, _TARGET_RMS = 3e-4, 0.1
_SAME_CHANNEL_CORRELATION = 0.95


@dataclass(frozen=True)
class Utterance:
    """A stretch of one channel in which someone seems to speak."""

    start: float
    samples: Samples  # a whole number of steps
    probabilities: Samples  # for each step, that it holds speech
    track: str = ""  # the name of its sound track, unless the file has only one
    is_parallel: bool = False  # Its track mostly speaks while an earlier one does, as a translation would.

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / RATE

    def part(self, first: int, end: int) -> "Utterance":
        """Return the steps from `first` up to `end`."""
        samples = self.samples[first * STEP : end * STEP]
        start = self.start + first * STEP_SECONDS
        return replace(self, start=start, samples=samples, probabilities=self.probabilities[first:end])


@dataclass(frozen=True)
class Block:
    """Half a minute or so of a file's sound. Each block begins where the one before it ends."""

    mix: Samples  # the sum of all the channels that differ
    utterances: list[Utterance]  # Those of one track are in order, and never overlap.

    @property
    def main_utterances(self) -> list[Utterance]:
        """Return in order the utterances that a listener to the programme hears: one at a time, and no translation."""
        kept: list[Utterance] = []
        for utterance in self.utterances:
            overlaps = any(other.start < utterance.end - 1e-6 and utterance.start < other.end - 1e-6 for other in kept)
            if not (utterance.is_parallel or overlaps):
                kept.append(utterance)
        return sorted(kept, key=lambda utterance: utterance.start)


def utterances(seconds: Iterable[Sequence[Samples]], tracks: Sequence[SoundTrack] = ()) -> Iterator[list[Utterance]]:
    """Yield the speech of each of the `blocks`."""
    return (block.utterances for block in blocks(seconds, tracks))


def blocks(seconds: Iterable[Sequence[Samples]], tracks: Sequence[SoundTrack] = ()) -> Iterator[Block]:
    """Yield a file's sound, with the speech in it. Each item given has every track, of shape (channels, n).

    `tracks` say which channels those are. By default they are simply counted.
    """
    held: list[Samples] = []
    passed, stream = 0, iter(seconds)
    separator = Separator()
    after_speech: set[str] = set()  # the tracks that spoke in the block before
    while True:
        more = None
        while (not held or held[0].shape[1] < WINDOW) and (more := next(stream, None)):
            held = [np.hstack(pair) for pair in zip(held, more, strict=True)] if held else list(more)
        if not (steps := min(-(-held[0].shape[1] // STEP), _BLOCK_STEPS) if held else 0):
            return
        tracks = tracks or sound_tracks(SoundStream(len(rows), is_mix=True) for rows in held)
        short = max(steps * STEP - held[0].shape[1], 0)
        channels = _distinct_channels([np.pad(rows, ((0, 0), (0, short)))[:, : steps * STEP] for rows in held], tracks)
        cut = _block_end(channels) if steps == _BLOCK_STEPS else steps

        in_block: list[Utterance] = []
        for group in separator.groups(channels):
            name = "" if [group.track] == list(tracks) else group.track.name
            in_block += _utterances_of(group, name, passed, cut, name in after_speech)
        mix = sum((channel.samples[: cut * STEP] for channel in channels), np.zeros(cut * STEP, np.float32))
        yield Block(mix, in_block)

        after_speech = {utterance.track for utterance in in_block if _is_speech(utterance.probabilities)}
        passed, held = passed + cut, [rows[:, cut * STEP :] for rows in held]


def _utterances_of(group: Group, name: str, passed: int, cut: int, after_speech: bool) -> Iterator[Utterance]:
    """Yield a group's speech up to the step `cut`, in a block that starts after `passed` steps."""
    probabilities = np.array([channel.probabilities for channel in group.channels])
    for first, end, voice in _chosen(probabilities, after_speech):
        last = min(end, cut)
        if last - first > _PADDING_STEPS:  # Any less is only the padding of what the next block starts with.
            samples = _levelled(group.channels[voice].samples[first * STEP : last * STEP])
            start = (passed + first) * STEP_SECONDS
            yield Utterance(start, samples, probabilities[voice, first:last], name, group.is_parallel)


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Return the first index and the end of each run of true values.

    >>> runs(np.array([True, True, False, True]))
    [(0, 2), (3, 4)]
    """
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def pause_costs(samples: Samples, probabilities: Samples) -> Samples:
    """Return the harm of cutting at each step: least in a pause, and next least in the lull between two words."""
    loudness = samples.reshape(-1, STEP).std(axis=1)
    costs = probabilities + 0.5 * loudness / max(float(loudness.mean()), _SILENT_RMS)
    return np.convolve(np.pad(costs, 2, "edge"), np.full(5, 0.2, np.float32), "valid")


def _distinct_channels(sounds: Sequence[Samples], tracks: Sequence[SoundTrack]) -> list[Channel]:
    """Return each channel that is not silent or like an earlier one. None are mixed, since they may cancel."""
    kept: list[Channel] = []
    for rows, track in zip(sounds, tracks, strict=True):
        for number, row in zip(cycle(track.channels), rows):  # A stream may have gained channels since its start.
            samples = row - row.mean()
            threshold = _SAME_CHANNEL_CORRELATION * np.linalg.norm(samples)
            is_copy = any(abs(samples @ other.samples) > threshold * np.linalg.norm(other.samples) for other in kept)
            if samples.std() > _SILENT_RMS and not is_copy:
                probabilities = _speech_probabilities(samples)
                kept.append(Channel(track, number, samples, probabilities, probabilities > SPEECH_PROBABILITY))
    return kept


def _speech_probabilities(voice: Samples) -> Samples:
    """Return the probability that each step holds speech, by Silero's detector.

    The detector is slow to hear again after each reset, so two runs that are reset at different steps are averaged.
    """
    import faster_whisper

    passes = []
    for first_reset in (_RESET_STEPS // 2, _RESET_STEPS):
        pieces = np.split(voice, range(first_reset * STEP, len(voice), _RESET_STEPS * STEP))
        passes.append(
            np.concatenate([faster_whisper.vad.get_vad_model()(_levelled(piece)).ravel() for piece in pieces])
        )
    return np.asarray(np.mean(passes, axis=0))


def _block_end(channels: Sequence[Channel]) -> int:
    """Return the best pause in the last third of a block, and of equals the latest."""
    steps = np.arange(2 * _BLOCK_STEPS // 3, _BLOCK_STEPS - 2 * _PADDING_STEPS)
    if not channels:
        return int(steps[-1])
    probabilities = np.array([channel.probabilities for channel in channels])
    clearest = channels[int(probabilities.sum(axis=1).argmax())].samples
    costs = pause_costs(clearest, probabilities.max(axis=0))
    return int(steps[np.argmin(costs[steps] - 2e-4 * steps)])


def _chosen(probabilities: Samples, after_speech: bool) -> list[tuple[int, int, int]]:
    """Return stretches as a first step, an end and a voice. The clearest voice leads, and others fill its silences.

    An earlier channel is the main one as a rule, so a later one must be far clearer to lead.
    """
    clarity = (probabilities**4).sum(axis=1) * 0.7 ** np.minimum(np.arange(len(probabilities)), 2)
    plain: list[tuple[int, int, int]] = []
    faint: list[tuple[int, int, int]] = []
    for voice in np.argsort(-clarity, kind="stable").tolist():
        for first, end in _stretches(probabilities[voice]):
            is_plain = _is_speech(probabilities[voice, first:end])
            (plain if is_plain else faint).append((first, end, voice))

    # The detector doubts a shout, or a voice under applause, as it doubts much music. Only speech nearby tells which.
    candidates = plain + faint if plain or after_speech else []
    taken = np.zeros(probabilities.shape[1], bool)
    chosen = []
    for first, end, voice in candidates:
        for start, stop in _fills(~taken[first:end]):
            taken[first + start : first + stop] = True
            chosen.append((first + start, first + stop, voice))
    return sorted(chosen)


def _fills(free: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Return the parts of a stretch to keep, given the steps in which no clearer voice speaks.

    A stretch that is mostly free is another speaker's turn. One that is mostly taken may be a dub, whose scraps are
    not wanted.
    """
    min_steps = _MIN_FILL_STEPS if free.mean() > 0.5 else _LONG_FILL_STEPS
    return [(first, end) for first, end in runs(free) if end - first >= min_steps]


def _stretches(probabilities: Samples) -> list[tuple[int, int]]:
    """Return the padded ranges of steps in which there is at least faint speech."""
    faint = probabilities > _FAINT_PROBABILITY
    padded = np.convolve(faint, np.ones(2 * _PADDING_STEPS + 1))[_PADDING_STEPS:-_PADDING_STEPS] > 0
    return [(first, end) for first, end in runs(padded) if faint[first:end].sum() >= _MIN_SPEECH_STEPS]


def _is_speech(probabilities: Samples) -> bool:
    return bool(np.sum(probabilities > SPEECH_PROBABILITY) >= _MIN_SPEECH_STEPS)


def _levelled(samples: Samples) -> Samples:
    return samples * np.float32(_TARGET_RMS / max(float(samples.std()), 10 * _SILENT_RMS))

"""Packs utterances into the windows that the models take, and cuts a window up to listen to parts of it again."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from rushes.types.arrays import Samples
from rushes.words.speech.finding import RATE, SPEECH_PROBABILITY, STEP_SECONDS, WINDOW, Utterance, pause_costs, runs
from rushes.words.speech.sentences import Word

MIN_GAP_SECONDS = 1.5  # of speech. The times of words are too rough to tell whether any less was left out.

# The detector is certain of many steps of speech, and of few steps of the song and noise that get past it.
_CERTAIN_PROBABILITY, _MIN_CERTAIN_SHARE = 0.9, 0.2

_MIN_TURN_STEPS = 48
_MIN_PAUSE_DEPTH = 0.3


@dataclass(frozen=True)
class Window:
    """Utterances joined end to end. Its own clock starts at zero, and leaves out the silences between them."""

    utterances: tuple[Utterance, ...]

    @cached_property
    def samples(self) -> Samples:
        return np.concatenate([utterance.samples for utterance in self.utterances])

    @cached_property
    def probabilities(self) -> Samples:
        return np.concatenate([utterance.probabilities for utterance in self.utterances])

    @property
    def seconds(self) -> float:
        return len(self.samples) / RATE

    @property
    def start(self) -> float:
        """Return where it starts on the video's clock."""
        return self.utterances[0].start

    @property
    def ranges(self) -> list[tuple[float, float]]:
        """Return the start and the end of each utterance, on the video's clock."""
        return [(utterance.start, utterance.end) for utterance in self.utterances]

    @property
    def speech_seconds(self) -> float:
        return int(np.sum(self.probabilities > SPEECH_PROBABILITY)) * STEP_SECONDS

    @property
    def is_certain_speech(self) -> bool:
        certain_seconds = int(np.sum(self.probabilities > _CERTAIN_PROBABILITY)) * STEP_SECONDS
        return certain_seconds > _MIN_CERTAIN_SHARE * self.seconds

    def split(self, seconds: float) -> list["Window"]:
        """Return consecutive pieces of about this length or less, cut in pauses."""
        costs = pause_costs(self.samples, self.probabilities)
        count = math.ceil(self.seconds / seconds)
        reach = len(costs) // (4 * count)
        cuts = []
        for number in range(1, count):
            first = number * len(costs) // count - reach
            cuts.append(first + int(np.argmin(costs[first : first + 2 * reach + 1])))
        return [self.select([piece]) for piece in pairwise([0, *cuts, len(costs)])]

    def tail(self, seconds: float) -> "Window":
        steps = len(self.probabilities)
        return self.select([(steps - int(seconds / STEP_SECONDS), steps)])

    def pause_steps(self) -> list[int]:
        """Return the steps at which the speaker may change: the deepest pauses, 1.5 s or more apart."""
        from scipy.signal import find_peaks

        costs = pause_costs(self.samples, self.probabilities)
        costs[self._edges()[1:-1]] = 0
        steps, _ = find_peaks(-costs, distance=_MIN_TURN_STEPS, prominence=_MIN_PAUSE_DEPTH)
        return [step for step in steps.tolist() if _MIN_TURN_STEPS <= step <= len(costs) - _MIN_TURN_STEPS]

    def gaps(self, words: Iterable[Word]) -> "Window | None":
        """Return the stretches of speech that these words, timed by the video's clock, leave out."""
        times = np.concatenate(
            [part.start + STEP_SECONDS * np.arange(len(part.probabilities)) for part in self.utterances]
        )
        uncovered = np.ones(len(times), bool)
        for word in words:
            uncovered[np.searchsorted(times, word.start) : np.searchsorted(times, word.end)] = False
        speech = self.probabilities > SPEECH_PROBABILITY
        speech_seconds = {(first, end): speech[first:end].sum() * STEP_SECONDS for first, end in runs(uncovered)}
        gaps = [gap for gap, seconds in speech_seconds.items() if seconds >= MIN_GAP_SECONDS]
        return self.select(gaps) if gaps else None

    def on_video_clock(self, word: Word) -> Word:
        """Move a word to the video's clock. It takes in the silence before it, so its utterance is found by its end."""
        edges = [step * STEP_SECONDS for step in self._edges()]
        spoken_at = max(word.start, word.end - 0.15)
        index = min(int(np.searchsorted(edges, spoken_at, "right")), len(self.utterances)) - 1
        start, end = np.clip([word.start, word.end], edges[index], edges[index + 1]).tolist()
        shift = self.utterances[index].start - edges[index]
        return replace(word, start=start + shift, end=end + shift)

    def _edges(self) -> list[int]:
        """Return the step at which each utterance starts, and that at which the last ends."""
        return list(accumulate((len(utterance.probabilities) for utterance in self.utterances), initial=0))

    def select(self, ranges: Sequence[tuple[int, int]]) -> "Window":
        """Return a window of only these ranges of steps."""
        parts = []
        for first, end in ranges:
            for utterance, (opens, closes) in zip(self.utterances, pairwise(self._edges()), strict=True):
                if first < closes and opens < end:
                    parts.append(utterance.part(max(first - opens, 0), end - opens))
        return Window(tuple(parts))


def packed(utterances: Iterable[Utterance]) -> Iterator[Window]:
    """Yield windows that are as full as can be, since one costs the same however little is in it."""
    held: list[Utterance] = []
    for utterance in utterances:
        if held and sum(len(part.samples) for part in (*held, utterance)) > WINDOW:
            yield Window(tuple(held))
            held = []
        held.append(utterance)
    if held:
        yield Window(tuple(held))

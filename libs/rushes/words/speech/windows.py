"""Packs utterances into the windows that Whisper takes, and cuts a window up to listen to parts of it again."""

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
        return [self._select([piece]) for piece in pairwise([0, *cuts, len(costs)])]

    def gaps(self, words: Iterable[Word]) -> "Window | None":
        """Return the stretches of speech that these words, timed by this window's clock, leave out."""
        uncovered = np.ones(len(self.probabilities), bool)
        for word in words:
            uncovered[round(word.start / STEP_SECONDS) : round(word.end / STEP_SECONDS)] = False
        speech = self.probabilities > SPEECH_PROBABILITY
        speech_seconds = {(first, end): speech[first:end].sum() * STEP_SECONDS for first, end in runs(uncovered)}
        gaps = [gap for gap, seconds in speech_seconds.items() if seconds >= MIN_GAP_SECONDS]
        return self._select(gaps) if gaps else None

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

    def _select(self, ranges: Sequence[tuple[int, int]]) -> "Window":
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

"""Writes utterances down, with their language and the time of each word.

Most windows are read once. One that is in doubt is read again: in the next likeliest language, then with a wider
search, or in short pieces if the model fell into a loop. Speech that the words leave out gets a window of its own.
Each of these happens once, so the cost of a window has a bound whatever it holds.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from rushes.features.devices import Device
from rushes.types.annotations import Track, TrackName
from rushes.types.ranges import TimeRange
from rushes.words.speech import verdicts
from rushes.words.speech.finding import Utterance
from rushes.words.speech.languages import LanguageChooser
from rushes.words.speech.recogniser import Encoding, Hypothesis, Recogniser, Search
from rushes.words.speech.sentences import Word, lines
from rushes.words.speech.windows import Window, packed

_BATCH_WINDOWS = 8  # A step of the decoder costs little more for many than for one.
_PIECE_SECONDS = 10.0


class Whisper:
    """Transcribes a video's utterances. It is safe to share between threads."""

    def __init__(self, folder: Path, device: Device) -> None:
        self._recogniser = Recogniser(folder, device)

    def transcribe(
        self,
        utterances: Iterable[Utterance],
        languages: Collection[str] = (),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> tuple[list[Track], list[TimeRange]]:
        """Return a track for each language, the most spoken first, and the ranges of speech that gave no usable words.

        `languages` are those that the model may choose from.
        """
        transcription = Transcription(self._recogniser, languages, checkpoint)
        windows = packed(utterances)
        while batch := list(islice(windows, _BATCH_WINDOWS)):
            transcription.add(batch)
        return transcription.tracks(), transcription.unheard()


class Transcription:
    """The words of one video, gathered a batch of windows at a time."""

    def __init__(self, recogniser: Recogniser, languages: Collection[str], checkpoint: Callable[[], None]) -> None:
        self._recogniser = recogniser
        self._languages = LanguageChooser(languages)
        self._checkpoint = checkpoint
        self._words: defaultdict[str, list[Word]] = defaultdict(list)
        self._unheard: list[TimeRange] = []

    def add(self, windows: Sequence[Window]) -> None:
        pieces, gaps = [], []
        for encoding, hypothesis in self._first_readings(windows):
            if hypothesis.derailed and encoding.window.seconds > _PIECE_SECONDS:
                pieces += encoding.window.split(_PIECE_SECONDS)
            else:
                gaps.append(self._keep_words(encoding, hypothesis))

        for encoding, hypothesis in self._first_readings(pieces):
            gaps.append(self._keep_words(encoding, hypothesis))

        for encoding, hypothesis in self._first_readings([gap for gap in gaps if gap]):
            left_out = self._keep_words(encoding, hypothesis)
            if left_out and left_out.is_certain_speech:
                self._unheard += left_out.ranges

    def tracks(self) -> list[Track]:
        tracks = []
        for language, words in self._words.items():
            in_order = sorted(words, key=lambda word: word.start)
            tracks.append(Track(TrackName.SPEECH, tuple(lines(in_order)), language))
        tracks.sort(key=lambda track: -sum(line.end - line.start for line in track.annotations))
        return [track for track in tracks if track.annotations]

    def unheard(self) -> list[TimeRange]:
        """Return the ranges of speech that have no words, joined where they touch."""
        ranges: list[TimeRange] = []
        for start, end in sorted(self._unheard):
            touches = ranges and start - ranges[-1][1] < 0.1
            ranges.append((ranges.pop()[0] if touches else start, end))
        return ranges

    def _first_readings(self, windows: Sequence[Window]) -> Iterator[tuple[Encoding, Hypothesis]]:
        """Yield the greedy hypothesis of each window that may be speech, in the language that suits it best."""
        for first in range(0, len(windows), _BATCH_WINDOWS):
            encodings = []
            for window in windows[first : first + _BATCH_WINDOWS]:
                self._checkpoint()
                encodings.append(self._recogniser.encode(window))
            languages = [self._languages.candidates(encoding)[0] for encoding in encodings]
            hypotheses = self._recogniser.decode(encodings, languages, Search.GREEDY)
            for encoding, hypothesis in zip(encodings, hypotheses, strict=True):
                if verdicts.may_be_speech(encoding.window, hypothesis):
                    yield encoding, self._in_best_language(encoding, hypothesis)

    def _in_best_language(self, encoding: Encoding, hypothesis: Hypothesis) -> Hypothesis:
        """Return this reading, or if it is in doubt a better one in another language.

        Whisper takes some accents for languages, such as British English for Welsh.
        """
        likeliest, *runners_up = self._languages.candidates(encoding)
        if likeliest != hypothesis.language:  # The windows before it in the batch have changed the odds.
            current, other = self._decode(encoding, likeliest, Search.GREEDY), hypothesis
        elif runners_up and not verdicts.is_confident(hypothesis):
            current, other = hypothesis, self._decode(encoding, runners_up[0], Search.GREEDY)
        else:
            return hypothesis
        return other if verdicts.is_better_language(encoding, other, current) else current

    def _keep_words(self, encoding: Encoding, hypothesis: Hypothesis) -> Window | None:
        """Keep the best reading's words, unless the window is music or noise. Return the speech that is left out."""
        window = encoding.window
        hypothesis = self._searched_again(encoding, hypothesis)
        words = self._recogniser.align(encoding, hypothesis) if verdicts.has_usable_words(window, hypothesis) else []
        if not words:
            if verdicts.is_surely_speech(window, hypothesis):
                self._unheard += window.ranges
            return None
        self._words[hypothesis.language] += map(window.on_video_clock, words)
        self._languages.record(hypothesis.language, window.speech_seconds)
        return window.gaps(words)

    def _searched_again(self, encoding: Encoding, hypothesis: Hypothesis) -> Hypothesis:
        """Return the best of this hypothesis and those of the other searches that its faults call for."""

        def better_of(search: Search) -> Hypothesis:
            return max(hypothesis, self._decode(encoding, hypothesis.language, search), key=verdicts.merit)

        if hypothesis.derailed:
            return better_of(Search.NO_REPEATS)
        if not verdicts.is_clear(hypothesis):
            hypothesis = better_of(Search.BEAM)
        if hypothesis.stopped_early or not verdicts.is_plausible(hypothesis):
            hypothesis = better_of(Search.TIMED_BEAM)
        return hypothesis

    def _decode(self, encoding: Encoding, language: str, search: Search) -> Hypothesis:
        self._checkpoint()
        return self._recogniser.decode([encoding], [language], search)[0]

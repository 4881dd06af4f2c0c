"""Writes utterances down, with their language and the time of each word.

Parakeet reads a window first, unless the last one was in a language that it does not know. What it leaves in doubt
goes to Whisper, which parts it by language. Parakeet tries again on each part that is in one of its languages.

Whisper reads most of its windows once. One that is in doubt is read again: in the next likeliest language, then with a
wider search, or in short pieces if the model fell into a loop. Speech that the words leave out gets a window of its
own. Each of these happens once, so the cost of a window has a bound whatever it holds.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from rushes.features.devices import Device
from rushes.text.names import sort_name
from rushes.types.annotations import Track, TrackName
from rushes.types.ranges import TimeRange
from rushes.words.speech import models, verdicts
from rushes.words.speech.finding import Utterance
from rushes.words.speech.languages import LanguageChooser
from rushes.words.speech.parakeet.network import LANGUAGES, Parakeet
from rushes.words.speech.parakeet.reader import ParakeetReader
from rushes.words.speech.recogniser import Encoding, Hypothesis, Recogniser, Search
from rushes.words.speech.repeats import without_repeats
from rushes.words.speech.scripts import TRADITIONAL_CHINESE, in_chinese_characters
from rushes.words.speech.sentences import Word, lines
from rushes.words.speech.windows import Window, packed
from rushes.words.speech.writing import with_figures, without_hesitations

_BATCH_WINDOWS = 8  # A step of the decoder costs little more for many than for one.
_PIECE_SECONDS = 10.0


class Transcriber:
    """Transcribes a video's utterances. It is safe to share between threads."""

    def __init__(self, whisper: Path, device: Device, parakeet: Path | None = None) -> None:
        """Load the models from their checkpoints' folders. Without Parakeet, Whisper reads every language."""
        self._recogniser = Recogniser(whisper, device)
        self._parakeet = None
        if parakeet:
            with models.converted(parakeet, "parakeet") as folder:
                self._parakeet = Parakeet(folder)

    def transcribe(
        self,
        utterances: Iterable[Utterance],
        languages: Collection[str] = (),
        checkpoint: Callable[[], None] = lambda: None,
    ) -> tuple[list[Track], list[TimeRange]]:
        """Return a track for each sound track and language, and the ranges of speech that gave no usable words.

        The main sound track is first, and of each sound track the most spoken language. `languages` are those that the
        models may choose from. Chinese is simplified, unless "zh-Hant" is among them.
        """
        transcriptions: defaultdict[str, Transcription] = defaultdict(
            lambda: Transcription(self._recogniser, self._parakeet, languages, checkpoint)
        )
        for utterance in utterances:
            transcriptions[utterance.track].hear(utterance)
        tracks: list[Track] = []
        for name in sorted(transcriptions, key=lambda name: (transcriptions[name].is_parallel, sort_name(name, ""))):
            transcription = transcriptions[name]
            transcription.finish()
            heard = [
                replace(track, origin=name, is_parallel=transcription.is_parallel) for track in transcription.tracks()
            ]
            tracks += without_repeats(heard, tracks)
        return tracks, sorted(span for each in transcriptions.values() for span in each.unheard())


class Transcription:
    """The words of one sound track, gathered a batch of windows at a time."""

    def __init__(
        self,
        recogniser: Recogniser,
        parakeet: Parakeet | None,
        languages: Collection[str],
        checkpoint: Callable[[], None],
    ) -> None:
        allowed = [tag.partition("-")[0] for tag in languages]
        self._recogniser = recogniser
        self._parakeet = ParakeetReader(parakeet, allowed) if parakeet else None
        self._is_parakeet_first = True
        self._languages = LanguageChooser(allowed)
        self._is_chinese_traditional = TRADITIONAL_CHINESE in languages
        self._checkpoint = checkpoint
        self._words: defaultdict[str, list[Word]] = defaultdict(list)  # Whisper's, by language
        self._unheard: list[TimeRange] = []
        self._waiting: list[Utterance] = []
        self.is_parallel = False  # by all that has been heard of its track

    def hear(self, utterance: Utterance) -> None:
        self.is_parallel = utterance.is_parallel
        windows = list(packed([*self._waiting, utterance]))
        if len(windows) > _BATCH_WINDOWS:
            self.add(windows[:_BATCH_WINDOWS])
            windows = windows[_BATCH_WINDOWS:]
        self._waiting = [waiting for window in windows for waiting in window.utterances]

    def finish(self) -> None:
        self.add(list(packed(self._waiting)))
        self._waiting = []

    def add(self, windows: Sequence[Window]) -> None:
        encodings = []
        for window in windows:
            in_doubt = self._left_by_parakeet(window)
            for_whisper = self._for_whisper(in_doubt) if in_doubt else []
            whisper_seconds = sum(encoding.window.speech_seconds for encoding in for_whisper)
            self._is_parakeet_first = whisper_seconds <= window.speech_seconds / 2
            encodings += for_whisper

        pieces, gaps = [], []
        for encoding, hypothesis in self._first_readings(encodings):
            if hypothesis.derailed and encoding.window.seconds > _PIECE_SECONDS:
                pieces += encoding.window.split(_PIECE_SECONDS)
            else:
                gaps.append(self._keep_words(encoding, hypothesis))

        for encoding, hypothesis in self._first_readings(map(self._encode, pieces)):
            gaps.append(self._keep_words(encoding, hypothesis))

        encodings = [encoding for gap in gaps if gap for encoding in self._for_whisper(gap)]
        for encoding, hypothesis in self._first_readings(encodings):
            left_out = self._keep_words(encoding, hypothesis)
            if left_out and left_out.is_certain_speech:
                self._unheard += left_out.ranges

    def tracks(self) -> list[Track]:
        by_language = defaultdict(list, {language: list(words) for language, words in self._words.items()})
        for language, words in self._parakeet.passages if self._parakeet else ():
            by_language[language] += words

        tracks = []
        for language, words in by_language.items():
            written = without_hesitations(sorted(words, key=lambda word: word.start), language)
            written = with_figures(written, language)
            if language == "zh":
                written = in_chinese_characters(written, traditional=self._is_chinese_traditional)
            tracks.append(Track(TrackName.SPEECH, tuple(lines(written)), language))
        tracks.sort(key=lambda track: -sum(line.end - line.start for line in track.annotations))
        return [track for track in tracks if track.annotations]

    def unheard(self) -> list[TimeRange]:
        """Return the ranges of speech that have no words, joined where they touch."""
        ranges: list[TimeRange] = []
        for start, end in sorted(self._unheard):
            touches = ranges and start - ranges[-1][1] < 0.1
            ranges.append((ranges.pop()[0] if touches else start, end))
        return ranges

    def _left_by_parakeet(self, window: Window) -> Window | None:
        """Have Parakeet read a window, if it is to go first. Return the speech that is still to be read."""
        if not (self._parakeet and self._is_parakeet_first and verdicts.is_likely_speech(window)):
            return window
        self._checkpoint()
        passages = self._parakeet.read(window)
        for language, words in passages:
            self._languages.record(language, words[-1].end - words[0].start)
        return window.gaps(word for _, words in passages for word in words) if passages else window

    def _for_whisper(self, window: Window) -> list[Encoding]:
        """Part a window by language, have Parakeet read the parts that it can, and return the rest encoded."""
        whole = self._encode(window)
        parts = self._languages.split(whole, self._recogniser)
        remaining = []
        for encoding in map(self._encode, parts) if len(parts) > 1 else [whole]:
            language = self._languages.candidates(encoding)[0]
            words = []
            if self._parakeet and language in LANGUAGES and verdicts.is_likely_speech(encoding.window):
                words = self._parakeet.read_again(encoding.window, language)
            if not words:
                remaining.append(encoding)
                continue
            self._languages.record(language, encoding.window.speech_seconds)
            if gap := encoding.window.gaps(words):
                remaining.append(self._encode(gap))
        return remaining

    def _encode(self, window: Window) -> Encoding:
        self._checkpoint()
        return self._recogniser.encode(window)

    def _first_readings(self, all_encodings: Iterable[Encoding]) -> Iterator[tuple[Encoding, Hypothesis]]:
        """Yield the greedy hypothesis of each window that may be speech, in the language that suits it best."""
        waiting = iter(all_encodings)
        while encodings := list(islice(waiting, _BATCH_WINDOWS)):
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
        words = [window.on_video_clock(word) for word in words]
        self._words[hypothesis.language] += words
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

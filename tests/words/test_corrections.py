"""Corrections, laid over the lines that they were made on and over those of other models."""

import random
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from statistics import median

import pytest

from rushes.types.annotations import Annotation, Track, TrackSpec, in_order
from rushes.words.corrections.correction import CorrectedLine, Correction
from rushes.words.corrections.overlay import lines_for, with_corrections

SPEECH = TrackSpec("speech", "Speech", is_prose=True)
SUBTITLE = TrackSpec("subtitle", "Subtitles", is_prose=True, has_alternatives=True)
SCREEN = TrackSpec("screen", "Text on screen")


def line_of(timed, end, space=" "):
    """A line of (word, start) pairs. As Whisper's do, each mark but the first points at the space before its word."""
    texts = [timed[0][0], *(space + word for word, _ in timed[1:])]
    marks = zip(accumulate(map(len, texts), initial=0), (start for _, start in timed), strict=False)
    return Annotation(timed[0][1], end, "".join(texts), tuple(marks), score=0.9)


def spoken(start, text, pace=0.5):
    words = text.split()
    return line_of([(word, start + pace * place) for place, word in enumerate(words)], start + pace * len(words))


def made_on(spec, tracks, line, text, origin=""):
    """The correction that the server stores when an editor retypes a line."""
    given = Correction(spec.name, line.start, line.end, text, line.text, origin)
    return lines_for(spec, tracks, origin).anchored(given)


def shown(spec, tracks, *corrections):
    return [line for _, line in in_order(with_corrections(spec, tracks, corrections))]


def texts(lines):
    return [line.text for line in lines]


def times(line):
    return [(line.text[offset:].split()[0], time) for offset, time in line.marks]


def test_unchanged_words_keep_their_times_and_new_ones_lie_between_their_neighbours():
    heard = replace(spoken(10, "the prime minster rich he sue neck said no"), attributes={"doubtful": "said"})
    tracks = [Track("speech", (heard,))]
    (line,) = shown(SPEECH, tracks, made_on(SPEECH, tracks, heard, "The Prime Minister, Rishi Sunak, has said: “No.”"))
    at = dict(times(line))
    assert (line.start, line.end, line.score, line.attributes) == (10, 14.5, None, {})
    assert [at[word] for word in ("The", "Prime", "Minister,", "said:", "“No.”")] == [10, 10.5, 11, 13.5, 14]
    assert 11 < at["Rishi"] < at["Sunak,"] < at["has"] < 13.5


def test_a_script_without_spaces_is_cut_between_its_words():
    first = [Track("speech", (line_of([("今天", 0), ("天汽", 1), ("很好", 2)], 3, ""), line_of([("谢谢", 3)], 4, "")))]
    correction = made_on(SPEECH, first, first[0].annotations[0], "今天天气很好")
    assert [time for _, time in correction.marks] == [0, 0, 1, 1, 2, 2]
    second = [Track("speech", (line_of([("今天", 0), ("天器", 1.1), ("很好", 2.1), ("谢谢", 2.8)], 4, ""),))]
    assert texts(shown(SPEECH, second, correction)) == ["今天天气很好", "谢谢"]


@dataclass(frozen=True)
class Said:
    """A word as it was truly spoken."""

    text: str
    start: float
    end: float


def speak(chance):
    """Return a minute of speech. A third of it is a few short words, so a word is often like its neighbour's."""
    words, time = [], 1.0
    for number in range(150):
        text = chance.choice(["the", "of", "and", "to", "in", "a"]) if chance.random() < 0.33 else f"word{number}"
        length = chance.uniform(0.15, 0.6)
        words.append(Said(text, time, time + length))
        time += length + (chance.uniform(0.2, 2) if chance.random() < 0.1 else 0)
    return words


def hear(chance, words, spell, drift, languages, missed=()):
    """Return a model's tracks, and which words each line holds. Its times wander by up to `drift` seconds."""
    groups, is_open = [], False
    for number, word in enumerate(words):
        if number in missed:
            is_open = False
        elif is_open and chance.random() > 0.15 and word.start - words[number - 1].end < 1:
            groups[-1].append(number)
        else:
            groups.append([number])
            is_open = True
    starts, error = [], chance.uniform(-drift, drift)
    for _ in words:
        error = max(-drift, min(error + chance.uniform(-0.06, 0.06), drift))
        starts.append(words[len(starts)].start + error)
    by_language, held = {}, []
    for group in groups:
        last = group[-1]
        end = min([starts[last] + words[last].end - words[last].start, *starts[last + 1 : last + 2]])
        line = line_of([(spell(words[number].text), starts[number]) for number in group], end)
        by_language.setdefault(chance.choice(languages), []).append(line)
        held.append((line, group))
    return [Track("speech", tuple(lines), language) for language, lines in by_language.items()], held


def edit(chance, words, tracks, held, missed):
    """Return an editor's corrections, and for each word that they cover, the text that stands in its place."""
    added = Annotation(words[missed[0]].start, words[missed[-1]].end, "")
    corrections, typed = [], {}
    for line, group in [(added, missed), *(entry for entry in held if chance.random() < 0.4)]:
        is_removed = line.text and chance.random() < 0.2
        text = "" if is_removed else " ".join(words[number].text for number in group)
        corrections.append(made_on(SPEECH, tracks, line, text))
        typed |= {number: "" if is_removed else words[number].text for number in group}
    return corrections, typed


@pytest.mark.parametrize(
    ("spell", "drift", "languages"),
    [(str.upper, 0.25, ["en"]), (lambda word: f"autre{word}", 0.03, ["fr", "cy"])],
    ids=["other lines and times", "another language"],
)
def test_after_another_model_no_word_is_doubled_and_none_beside_a_correction_is_lost(spell, drift, languages):
    """Where no word can be matched, only the times tell, so those must then agree to within half a short word."""
    for seed in range(60):
        chance = random.Random(seed)
        words = speak(chance)
        first_missed = chance.randrange(140)
        missed = range(first_missed, first_missed + chance.randint(2, 8))

        def mishear(word, chance=chance):
            return f"wrong{word}" if word.startswith("word") and chance.random() < 0.2 else word

        first, held = hear(chance, words, mishear, 0.03, ["en"], missed)
        corrections, typed = edit(chance, words, first, held, missed)
        untouched = [line for line, group in held if group[0] not in typed]
        at_first = shown(SPEECH, first, *corrections)
        assert [line for line in at_first if not isinstance(line, CorrectedLine)] == untouched, seed

        second, _ = hear(chance, words, spell, drift, languages)
        lines = shown(SPEECH, second, *corrections)
        expected = [typed.get(number, spell(word.text)) for number, word in enumerate(words)]
        assert " ".join(texts(lines)).split() == [word for word in expected if word], seed
        said = [number for number, text in enumerate(expected) if text]
        found = [time for line in lines for _, time in line.marks]
        assert found == sorted(found), seed
        errors = [time - words[n].start for time, n in zip(found, said, strict=True) if n not in missed]
        assert max(map(abs, errors)) < 1.5, seed  # Two retyped words share their time, with any pause between them.
        assert median(map(abs, errors)) < drift + 0.01, seed
        assert all(one.end <= other.start + 0.2 for one, other in pairwise(lines)), seed


def test_a_correction_stands_where_the_next_model_hears_nothing():
    first = [Track("speech", (spoken(1, "good evening"), spoken(5, "miss her smith")), "en")]
    correction = made_on(SPEECH, first, first[0].annotations[1], "Mr Smith")
    assert texts(shown(SPEECH, [], correction)) == ["Mr Smith"]
    (track,) = with_corrections(SPEECH, [Track("speech", (spoken(1, "Good evening."),), "en")], [correction])
    assert (track.language, texts(track.annotations)) == ("en", ["Good evening.", "Mr Smith"])


def test_a_word_that_is_newly_heard_just_beside_a_removed_line_is_kept():
    first = [Track("speech", (spoken(0, "God, go ahead."), spoken(2, "Because you want to.")))]
    removal = made_on(SPEECH, first, first[0].annotations[0], "")
    second = [Track("speech", (spoken(1.2, "Go ahead.", 0.25), spoken(1.9, "Okay, because you want to.", 0.3)))]
    assert texts(shown(SPEECH, second, removal)) == ["Okay, because you want to."]


def test_of_two_subtitles_at_once_only_one_is_corrected_and_only_in_its_own_file():
    cues = (Annotation(1, 3, "Who is their?"), Annotation(1.5, 3, "It is me."))
    tracks = [Track("subtitle", cues, "en", "a.srt"), Track("subtitle", (Annotation(1, 3, "Wer?"),), "de", "a.de.srt")]
    correction = made_on(SUBTITLE, tracks, cues[0], "Who is there?", "a.srt")
    assert texts(shown(SUBTITLE, tracks, correction)) == ["Who is there?", "Wer?", "It is me."]
    renamed = [replace(tracks[0], origin="b.srt"), tracks[1]]
    assert texts(shown(SUBTITLE, renamed, correction)) == ["Who is there?", "Wer?", "It is me."]
    assert texts(shown(SUBTITLE, tracks[1:], correction)) == ["Wer?"]


def test_screen_text_that_is_read_again_is_known_by_its_letters():
    banner, logo = Annotation(2, 6, "JonSmyth Mayor ofLeeds"), Annotation(2, 6, "WOOS")
    first = [Track("screen", (banner, logo, Annotation(2, 6, "Floods in the north")))]
    corrections = made_on(SCREEN, first, banner, "John Smith Mayor of Leeds"), made_on(SCREEN, first, logo, "")
    assert texts(shown(SCREEN, first, *corrections)) == ["John Smith Mayor of Leeds", "Floods in the north"]

    roles = {"role": "name", "person": "Jon Smyth", "job": "Mayor of Leeds"}
    again = Annotation(2.5, 6.5, "Jon Smyth Mayor of Leeds", box=(1, 2, 3, 4), attributes=roles)
    second = [Track("screen", (Annotation(0, 6, "Floods in the north"), Annotation(1.5, 6, "WOOS"), again))]
    headline, name = shown(SCREEN, second, *corrections)
    assert (headline.text, name.text, name.box) == ("Floods in the north", "John Smith Mayor of Leeds", (1, 2, 3, 4))
    assert name.attributes == roles | {"person": "John Smith"}


def test_a_row_that_is_now_read_with_another_leaves_that_one_standing():
    row = Annotation(2, 6, "Ada Lovelase")
    correction = made_on(SCREEN, [Track("screen", (row,))], row, "Ada Lovelace")
    joined = [Track("screen", (Annotation(2, 6, "Ada Lovelase Mathematician"), Annotation(9, 12, "Ada Lovelase")))]
    assert texts(shown(SCREEN, joined, correction)) == ["Ada Lovelace", "Mathematician", "Ada Lovelase"]


def test_a_name_and_a_long_job_that_become_one_banner_are_corrected_each_by_itself():
    rows = Annotation(2, 6, "Grace Hoper"), Annotation(2, 6, "Director of Programing Languages, Navy")
    first = [Track("screen", rows)]
    name = made_on(SCREEN, first, rows[0], "Grace Hopper")
    job = made_on(SCREEN, first, rows[1], "Director of Programming Languages, Navy")
    roles = {"role": "name", "person": rows[0].text, "job": rows[1].text}
    joined = [Track("screen", (Annotation(2, 6, f"{rows[0].text} {rows[1].text}", attributes=roles),))]
    assert texts(shown(SCREEN, joined, job)) == [job.text, "Grace Hoper"]
    assert [(line.text, line.attributes) for line in shown(SCREEN, joined, name, job)] == [
        (name.text, {"role": "name", "person": name.text}),
        (job.text, {"role": "other", "job": job.text}),
    ]

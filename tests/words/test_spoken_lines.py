"""How recognised words are written down. No model is needed."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.features.devices import Device
from rushes.words.speech import models
from rushes.words.speech.scripts import doubted_if_in_latin, in_chinese_characters
from rushes.words.speech.sentences import Word, lines, subtitle_cues
from rushes.words.speech.smoothing import labelled_runs
from rushes.words.speech.writing import with_figures, without_hesitations


def timed(text):
    return [Word(f" {word}", place / 4, (place + 1) / 4, 0.9) for place, word in enumerate(text.split())]


def joined(words):
    return "".join(word.text for word in words).strip()


def test_a_line_is_a_whole_sentence():
    first = "Mr. Smith told the U.S. Senate, in the longest speech that anybody there could remember, to wait and see."
    assert [line.text for line in lines(timed(f'{first} "Why?" Nobody knows.'))] == [first, '"Why?"', "Nobody knows."]


@given(st.lists(st.sampled_from(["a", "sentence,", "runs", "interminably"]), min_size=1, max_size=200))
def test_subtitle_cues_are_short_and_hold_every_word_in_order(words):
    cues = [cue for line in lines(timed(" ".join(words))) for cue in subtitle_cues(line)]
    assert " ".join(cue.text for cue in cues).split() == words
    assert max(len(cue.text) for cue in cues) <= 84
    assert all(earlier.end <= later.start for earlier, later in pairwise(cues))


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("en", "He has twenty-two goals, and one assist.", "He has 22 goals, and one assist."),
        ("en", "In nineteen eighty a hundred paid two million.", "In nineteen eighty a hundred paid two million."),
        ("en", "A hundred and ten of a few hundred thousand.", "A hundred and ten of a few hundred thousand."),
        ("en", "In nineteen oh five it had two hundred and ten.", "In nineteen oh five it had 210."),
        ("it", "Forti venti per trenta ore.", "Forti venti per 30 ore."),
        ("es", "Son cinco mil cuatrocientos cincuenta.", "Son 5450."),
        ("pl", "Mam dwadzieścia lat.", "Mam dwadzieścia lat."),
    ],
)
def test_numbers_are_written_in_figures_where_that_is_plain(language, said, written):
    assert joined(with_figures(timed(said), language)) == written


def test_hesitations_go_and_the_same_letters_in_another_language_stay():
    assert joined(without_hesitations(timed("Um, we uh won, uh. Yes."), "en")) == "We won. Yes."
    assert joined(without_hesitations(timed("Wir kommen um acht."), "de")) == "Wir kommen um acht."


def test_a_word_may_hold_a_line_break():
    words = [Word(" one\ntwo", 0, 1, 1)]
    assert with_figures(without_hesitations(words, "en"), "en") == words


def test_chinese_is_written_in_one_kind_of_characters():
    mixed = [Word(text, 0, 1, 1) for text in ("歷史", "的", "长河")]
    assert joined(in_chinese_characters(mixed, traditional=False)) == "历史的长河"
    assert joined(in_chinese_characters(mixed, traditional=True)) == "歷史的長河"


def test_a_translation_in_place_of_a_transcript_is_doubted():
    english = timed("I am going to play.")
    assert max(word.probability for word in doubted_if_in_latin(english, "hi")) < 0.5
    assert doubted_if_in_latin(english, "cy") == english


@given(st.integers(0, 999), st.integers(1, 6))
def test_the_smoothed_labels_are_the_best_of_all(seed, count):
    evidence = np.random.default_rng(seed).normal(size=(count, 3))

    def merit(labels):
        return evidence[range(count), labels].sum() - 0.7 * np.count_nonzero(np.diff(labels))

    found = [label for first, end, label in labelled_runs(evidence, 0.7) for _ in range(first, end)]
    assert merit(found) == pytest.approx(max(merit(list(labels)) for labels in product(range(3), repeat=count)))


@pytest.mark.parametrize(
    ("european", "whisper", "languages", "chosen"),
    [
        ("auto", "auto", (), models.PARAKEET),
        ("auto", "auto", ("ar", "fr"), models.PARAKEET),
        ("auto", "auto", ("ar",), "none"),
        ("auto", "/models/speech", (), "none"),
        ("/models/european-speech", "/models/speech", (), "/models/european-speech"),
        ("/models/european-speech", "none", (), "none"),
    ],
)
def test_parakeet_is_not_fetched_for_those_who_named_a_whisper_or_other_languages(european, whisper, languages, chosen):
    assert models.chosen_european(european, whisper, Device.CPU, languages) == chosen

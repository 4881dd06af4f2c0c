import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.text.passages import STRIDE, passages
from rushes.text.terms import spans, terms
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.words.matching import MatchKind, WordQuery, matches
from rushes.words.rarity import language_of


def track(*texts, language="en"):
    return Track(
        TrackName.SUBTITLE, tuple(Annotation(2 * n, 2 * n + 2, text) for n, text in enumerate(texts)), language
    )


def found(query, *texts):
    return [match for passage in passages([track(*texts)]) for match in matches(WordQuery.of(query), passage)]


def marked(match):
    text, highlights = match.excerpt()
    return [text[start:end] for start, end in highlights]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("à l\u2019École", "A l'ecole"),
        ("STRASSE in Łódź", "straße in lodz"),
        ("Cafe\u0301", "café"),
        ("Søren İnönü", "soren inonu"),
        ("U.S. troops", "u.s. troops"),
        ("J.K. Rowling", "j. k. rowling"),
        ("the U.S.A. owes 10,000", "the usa owes 10000"),
        ("ΟΔΌΣ", "οδος"),
        ("\uff2e\uff28\uff2b", "nhk"),
    ],
)
def test_accents_letter_case_and_punctuation_do_not_matter(written, typed):
    assert terms(written) == terms(typed)


def test_marks_that_are_letters_in_their_script_are_kept():
    assert terms("काम") != terms("कम")
    assert terms("ガス") != terms("カス")


@given(st.text())
def test_any_text_gives_one_span_for_each_term_and_no_term_has_a_space(text):
    assert len(spans(text)) == len(terms(text)) == len(" ".join(terms(text)).split())


@given(st.integers(1, 300), st.data())
def test_any_run_of_words_is_found_at_the_time_of_its_first_line(count, data):
    words = [f"w{n}" for n in range(count)]
    first = data.draw(st.integers(0, count - 1))
    phrase = " ".join(words[first : first + data.draw(st.integers(1, STRIDE))])
    hits = found(f'"{phrase}"', *(" ".join(words[at : at + 7]) for at in range(0, count, 7)))
    assert {(hit.passage.starts[hit.passage.piece(hit.places[0])], *marked(hit)) for hit in hits} == {
        (first // 7 * 2, phrase)
    }


@pytest.mark.parametrize("query", ['"crown jewels"', "\u201ecrown jewels\u201c", "«Crown Jewels»", '"crown-jewels"'])
def test_a_phrase_in_quotes_must_be_there_word_for_word(query):
    assert [marked(one) for one in found(query, "Who stole the crown", "jewels?")] == [["crown jewels"]]
    assert not found(query, "The jewels in the crown", "A crown jewel")


def test_a_mark_for_inches_opens_no_phrase():
    assert not WordQuery.of('a 12" record and a 7" single').phrases


@pytest.mark.parametrize(
    ("query", "fit"),
    [
        ("tiger woods", MatchKind.NAME_OR_QUOTATION),
        ("woods, tiger", MatchKind.NAME_OR_QUOTATION),
        ("has won the tournament for the fifth time", MatchKind.NAME_OR_QUOTATION),
        ("he won the tournament for a fifth time", MatchKind.PHRASE),
        ("fifth time", MatchKind.PHRASE),
        ("fifth tournaments", MatchKind.ALL_WORDS),
        ("augusta from a helicopter", MatchKind.NAME_ONLY),
        ("tournament from a helicopter", None),
    ],
)
def test_a_match_is_judged_by_its_kind(query, fit):
    hits = found(query, "At Augusta, Tiger Woods has won", "the tournament for the fifth time.")
    assert [one.fit for one in hits] == [fit] * bool(fit)


def test_characters_match_only_in_their_order():
    assert [marked(one) for one in found("暖化", "全球暖化快於預期")] == [["暖化"]]
    assert not found("化暖", "全球暖化快於預期")


def test_no_phrase_runs_across_a_long_pause():
    lines = Annotation(0, 2, "the crown"), Annotation(60, 62, "jewels are")
    assert [one.text for one in passages([Track(TrackName.SPEECH, lines)])] == ["the crown", "jewels are"]


def test_a_language_is_known_by_its_commonest_words():
    german = "Wir haben heute nicht nur über das Hochwasser gesprochen, sondern auch über das Hochwasser in Passau."
    assert language_of(terms(german)) == "de"


def test_a_quotation_late_in_a_long_query_is_found():
    query = " ".join(f"w{n}" for n in range(2 * STRIDE)) + ' "red bus"'
    assert [marked(match) for match in found(query, "a red bus")] == [["red bus"]]


@pytest.mark.parametrize(
    ("query", "text", "kind"),
    [
        ("Hillary Clinton", "Secretary Clinton spoke", MatchKind.SURNAME),
        ("Hillary Clinton", "But Clinton spoke", MatchKind.SURNAME),
        ("David Miliband", "Mr Miliband spoke", MatchKind.SURNAME),
        ("Hillary Clinton", "Bill Clinton spoke", MatchKind.NAME_ONLY),
        ("David Miliband", "and Ed Miliband spoke", MatchKind.NAME_ONLY),
    ],
)
def test_a_surname_after_another_given_name_is_somebody_elses(query, text, kind):
    assert [match.fit for match in found(query, text)] == [kind]

"""Other forms of words, and other spellings of names."""
# ruff: noqa: RUF001

from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.text.keys import metadata_tokens, passage_tokens, spelling_keys, terms_among
from rushes.text.passages import Passage
from rushes.text.terms import joined_terms, terms, words
from rushes.words.matching import MatchKind, WordQuery, matches


def found(query, text, language="en"):
    """Return the matches of more than a part of the query, if the passage's stored tokens would fetch it."""
    word_query, tokens = WordQuery.of(query), set(passage_tokens(words(text), language).split())
    by_spelling = (all(tokens & clause.tokens for clause in clauses) for clauses in word_query.spelling_clauses())
    if not (tokens & word_query.search_terms() or any(by_spelling)):
        return []
    every = matches(word_query, Passage("speech", language, text, [0], [0], [2]))
    return [match for match in every if match.fit > MatchKind.NAME_ONLY]


@pytest.mark.parametrize(
    ("typed", "written", "language"),
    [
        ("flood", "The town was flooded", "en"),
        ("cities", "a city", "en"),
        ("Auto", "zwei Autos", "de"),
        ("elección", "las elecciones", "es"),
        ("eleccion", "las elecciones", "es"),
        ("deprem", "depremde", "tr"),
        ("Москва", "Пожар в Москве", "ru"),
        ("Путин", "перед Путиным", ""),
        ("부산", "태풍이 부산으로 향했다", "ko"),
        ("학생은", "학생들이 모였다", "ko"),
        ("BTS", "BTS가 왔다", "ko"),
        ("مدرسة", "ذهب إلى المدرسة", "ar"),
        ("الوزير", "قال وزير الخارجية", "ar"),
        ("رئيس", "الملك والرئيس", "ar"),
        ("انتخابات", "نتائج الانتخابات", ""),
        ("کتاب", "کتاب\u200cهای تازه", "fa"),
        ("北京地震", "北京昨天发生地震", "zh"),
        ("地震 北京", "北京昨天发生地震", "zh"),
        ("東京の天気", "東京は天気がいい", "ja"),
        ("น้ำท่วมกรุงเทพ", "น้ำท่วมหนักในกรุงเทพ", "th"),
    ],
)
def test_a_word_finds_its_other_forms(typed, written, language):
    assert [match.closeness for match in found(typed, written, language)] == [1]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("ايران", "ایران"),
        ("كتاب", "کتاب"),
        ("مدرسه", "مَدْرَسَة"),
        ("احمد", "أحمد"),
        ("2024", "٢٠٢٤"),
        ("2024", "۲۰۲۴"),
        ("2024", "२०२४"),
        ("thor", "Þór"),
        ("核电厂", "核電廠"),
    ],
)
def test_the_forms_of_a_letter_or_a_digit_are_one_even_in_quotes(typed, written):
    assert found(f'"{typed}"', written)


@pytest.mark.parametrize(
    ("typed", "written", "spellings"),
    [
        ("Macronn", "President Macron said", {("Macronn", "Macron")}),
        ("churhcill", "as Churchill said", {("churhcill", "Churchill")}),
        ("Nelsen Mandella", "NELSON MANDELA", {("Nelsen", "NELSON"), ("Mandella", "MANDELA")}),
        ("Steven Hawking", "said Stephen Hawking", {("Steven", "Stephen")}),
        ("gladys night", "by Gladys Knight", {("night", "Knight")}),
        ("Gladys Knight", "sung by Gladys night", {("Knight", "night")}),
        ("Schumacher", "and Schumaccher wins", {("Schumacher", "Schumaccher")}),
    ],
)
def test_a_name_finds_another_spelling_and_says_which(typed, written, spellings):
    (match,) = found(typed, written)
    assert match.spellings() == spellings
    assert 0.5 < match.closeness < 1


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("Iran", "in Iraq"),
        ("Austria", "in Australia"),
        ("Gambia", "in Zambia"),
        ("Night", "said Knight"),
        ("Joan Smith", "said John Smith"),
        ("Maria Rossi", "said Mario Rossi"),
        ("Theresa May", "said Theresa Villiers"),
        ("Christy", "by Christie"),
        ("piano", "by Pisano"),
        ("animal", "an animation"),
        ("北京地震", "北京的天气"),
        ('"Macronn"', "President Macron said"),
        ('"Steven Hawking"', "said Stephen Hawking"),
        ('"flood"', "It was flooded"),
    ],
)
def test_another_word_or_name_is_not_found_and_quotes_are_exact(typed, written):
    assert not found(typed, written)


@given(st.text(ascii_lowercase, min_size=5, max_size=20), st.sampled_from(ascii_lowercase), st.data())
def test_a_name_shares_a_key_with_any_one_slip(name, letter, data):
    place = data.draw(st.integers(0, len(name) - 2))
    head, first, second, tail = name[:place], name[place], name[place + 1], name[place + 2 :]
    for middle in (second, letter + second, letter + first + second, second + first):
        assert spelling_keys(name) & spelling_keys(head + middle + tail)


@given(st.text() | st.text("학생들이서울에서الكتابی核電 aÉß|:"), st.sampled_from(["", "en", "ko", "fa", "zh-Hant"]))
def test_the_terms_of_any_text_can_be_read_back_from_what_is_stored(text, language):
    assert terms_among(passage_tokens(words(text), language)) == terms(text)
    assert len(terms_among(metadata_tokens(joined_terms([text])))) == len(terms(text))


@pytest.mark.parametrize(
    ("typed", "written"), [("news", "a new car"), ("new", "the news"), ("Williams", "Prince William")]
)
def test_a_word_that_has_its_own_final_s_is_no_plural(typed, written):
    assert found(typed, written) == []

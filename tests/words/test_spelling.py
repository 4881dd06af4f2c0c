import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.types.annotations import Annotation, Track
from rushes.words.speech.sentences import Word, lines, words_of
from rushes.words.spelling import KnownNames, respelt_lines, with_respellings

pytestmark = pytest.mark.slow  # Each language's lists take a second or two to load.


def heard(text, language="en", doubted=""):
    """A transcript with a word every half second."""
    words = [
        Word(f" {word}", place / 2, place / 2 + 0.4, 0.3 if word == doubted else 0.9)
        for place, word in enumerate(text.split())
    ]
    return Track("speech", tuple(lines(words)), language)


def respelt(track, **known):
    changed = with_respellings(track, respelt_lines(track, KnownNames(**known)))
    return " ".join(line.text for line in changed.annotations)


def screen(text, role="name"):
    return [Track("screen", (Annotation(0, 5, text, attributes={"role": role}),))]


@pytest.mark.parametrize(
    ("said", "known", "written"),
    [
        ("Mayor Corey Booker spoke.", "Booker, Cory", "Mayor Cory Booker spoke."),
        ("It is Ingrid Halvorsin's turn.", "Ingrid Halvorsen", "It is Ingrid Halvorsen's turn."),
        ("Snow fell on Stoofville.", "Flurries in Stouffville", "Snow fell on Stouffville."),
        ("We met Okon Jo Iweala there.", "Ngozi Okonjo-Iweala", "We met Okonjo Iweala there."),
    ],
)
def test_a_misheard_name_takes_its_known_spelling(said, known, written):
    assert respelt(heard(said), metadata=[known]) == written


@pytest.mark.parametrize(
    ("said", "known"),
    [
        ("We asked Joan Smith.", "John Smith"),
        ("We asked Michael Gordon.", "Michael Jordan"),
        ("She flew to Austria.", "Australia"),
        ("We asked Peterson.", "Petersen"),
        ("They rode to the right.", "Rhode Wright"),
        ("Baker was up early.", "Bakker"),
        ("We asked Corey Booker.", "Cory Booker meets Corey Booker"),
    ],
)
def test_an_ordinary_word_or_another_real_name_stays(said, known):
    assert respelt(heard(said), metadata=[known], labels=[known]) == said


def test_a_rare_word_within_a_name_is_changed_only_if_the_recogniser_doubted_it():
    said = "He won the Walt Realist award."
    assert respelt(heard(said), labels=["Walt Grealis"]) == said
    assert respelt(heard(said, doubted="Realist"), labels=["Walt Grealis"]) == "He won the Walt Grealis award."


@pytest.mark.parametrize(
    ("language", "said", "known"),
    [
        ("pl", "To dom Brzeszczyka.", "Brzeszczyk"),
        ("pl", "Byli w Brzeszczykowie.", "Brzeszczyków"),
        ("pl", "To Brzeszczykowski.", "Dom Brzeszczykowskiego"),
        ("pl", "To Brzeszczykowska.", "Brzeszczykowscy"),
        ("el", "Λόγια του Καραμπατζάκη.", "Καραμπατζάκης"),
    ],
)
def test_a_name_keeps_its_grammatical_ending_and_its_preposition(language, said, known):
    assert respelt(heard(said, language), metadata=[known]) == said


def test_the_stem_of_a_name_is_respelt_in_a_language_that_has_endings():
    assert respelt(heard("To Brzeszczykowski.", "pl"), metadata=["Brzaszczykowski"]) == "To Brzaszczykowski."


def test_a_german_compound_is_not_taken_for_a_misheard_name():
    said = "Wir brauchen Wasserstoffimporte."
    assert respelt(heard(said, "de"), metadata=["Streit um Wasserstoffexporte"]) == said


def test_a_word_that_is_as_like_two_names_stays():
    assert respelt(heard("We asked Zorbalik."), metadata=["Zorbelik", "Zorbolik"]) == "We asked Zorbalik."


def test_banners_guide_the_spelling_and_furniture_and_misreadings_do_not():
    said = heard("Desde a Sobaras tenemos un balance.", "es", doubted="Sobaras")
    assert respelt(said, screen=screen("PRESIDENTE DE ASOBARES")) == "Desde Asobares tenemos un balance."
    assert respelt(said, screen=screen("ASOBARES", "furniture")) == "Desde a Sobaras tenemos un balance."
    assert respelt(heard("Here is Ada Lovelace."), screen=screen("Ada Lovelase")) == "Here is Ada Lovelace."


def test_a_respelt_line_keeps_its_times_and_what_was_heard():
    track = heard("We met Okon Jo Iweala there.")
    (line,) = respelt_lines(track, KnownNames(metadata=["Okonjo-Iweala"]))
    timed = [(word.text.strip(), word.start) for word in words_of(line)]
    assert timed == [("We", 0), ("met", 0.5), ("Okonjo", 1), ("Iweala", 2), ("there.", 2.5)]
    assert line.attributes["heard"] == "We met Okon Jo Iweala there."
    assert with_respellings(heard("We met nobody there."), [line]) == heard("We met nobody there.")


@given(st.lists(st.sampled_from(["Stoofville", "Corey", "Booker", "a", "Okon", "Jo", "Iweala", "the,"]), min_size=1))
def test_the_times_of_a_respelt_line_stay_on_its_words(words):
    names = KnownNames(metadata=["Stouffville", "Cory Booker", "Okonjo-Iweala"])
    for line in respelt_lines(heard(" ".join(words)), names):
        assert [word.text.strip() for word in words_of(line)] == line.text.split()

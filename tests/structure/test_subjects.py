"""Titles, summaries, keywords and names, with the real taggers and encoder. The stories are made up."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.features.checkpoint import download
from rushes.structure.description.ranges import described_range
from rushes.structure.subjects import with_subjects
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.outline import Outline, Segment
from rushes.types.words import Entity
from rushes.words import entities, meaning
from rushes.words.corrections.correction import Correction, corrected_line
from rushes.words.speech.sentences import Word, lines
from rushes_services.platform.settings import Settings

pytestmark = pytest.mark.slow

FLOOD = (
    "Good evening, and welcome to the programme.",
    "The river Severn has flooded hundreds of homes in Worcester after a week of heavy rain.",
    "It was much worse than anybody thought.",
    "Soldiers are building flood barriers, and the flood barriers should be ready by Sunday.",
    "Thank you for watching, and good night.",
)


@pytest.fixture(scope="module")
def tagger():
    return entities.EntityTagger(download(Settings().entity_model, entities.FILES))


@pytest.fixture(scope="module")
def describe(tagger):
    encoder = meaning.PassageEncoder(download(Settings().passage_model, meaning.FILES))

    def describe(*tracks, edges=(0, 100), embed=encoder.embed):
        scenes = tuple(Segment(start, end, None) for start, end in pairwise(edges))
        return with_subjects(Outline(scenes, (Segment(0, edges[-1], None),)), tracks, tagger.entities, embed)

    return describe


def said(*texts, language="en", track=TrackName.SPEECH, score=0.95, start=1):
    """Return a track with a line every five seconds."""
    times = range(start, start + 5 * len(texts), 5)
    lines = (Annotation(time, time + 4.5, text, score=score) for time, text in zip(times, texts, strict=True))
    return Track(track, tuple(lines), language)


def shown(role, start, end, text, **attributes):
    return Annotation(start, end, text, attributes={"role": role, **attributes})


def screen(*lines):
    return Track(TrackName.SCREEN, tuple(sorted(lines, key=lambda line: line.start)))


def everything(chapter):
    return " | ".join(
        [chapter.title, chapter.summary, *chapter.keywords, *(entity.name for entity in chapter.entities)]
    )


@pytest.mark.parametrize(
    "others",
    [
        [],
        [shown("headline", 40, 90, "ARMY IS CALLED IN")],
        [shown("headline", 0, 4, '"WE HAVE LOST EVERYTHING IN THE FLOOD"')],
        [shown("headline", 0, 4, "EXCLUSIVE")],
        [shown("headline", 0, 0.5, "RIVER FLO")],
        [shown("headline", 0, 4, "Xqzl vvrtk0 pfgn")],
    ],
    ids=["alone", "a later one", "a quotation", "a label", "a glimpse", "misread"],
)
def test_the_title_is_the_headline_that_names_the_story(describe, others):
    (chapter,) = describe(said(*FLOOD), screen(shown("headline", 5, 100, "RIVER FLOODS WORCESTER"), *others)).chapters
    assert chapter.title == "RIVER FLOODS WORCESTER"


@pytest.mark.parametrize(
    ("language", "texts", "title"),
    [
        (
            "en",
            ["Well, the dockers' strike is over.", "The strike closed the port for a month, and we all paid."],
            None,
        ),
        (
            "en",
            ["We begin with a sharp rise in the price of diesel, which worries many of us."],
            "A sharp rise in the price of diesel",
        ),
        (
            "es",
            ["Hoy hablamos con ellos sobre la sequía en el sur de España, que ya dura años."],
            "La sequía en el sur de España",
        ),
    ],
)
def test_with_no_headline_the_title_is_a_whole_phrase_of_what_is_said(describe, language, texts, title):
    (chapter,) = describe(said(*texts, language=language)).chapters
    assert chapter.title == (title or "The strike closed the port for a month")


@pytest.mark.parametrize(("text", "title"), [("ROOBAB KA DA'AY MAGAALADA",) * 2, ("Xqzl vvrtk pfgn", "")])
def test_a_headline_in_a_language_with_no_lexicon_must_share_a_word_with_the_speech(describe, text, title):
    speech = said("Roobab culus ayaa ka da'ay magaalada.", language="so")
    assert describe(speech, screen(shown("headline", 5, 50, text))).chapters[0].title == title


def test_a_title_never_states_what_somebody_only_claims(describe):
    (chapter,) = describe(
        said("She denies that the minister took bribes.", "They deny that bribes were paid.")
    ).chapters
    assert "bribes" in chapter.keywords
    assert chapter.title == ""


@pytest.mark.parametrize("with_encoder", [True, False])
def test_a_summary_is_the_story_s_own_sentences_without_the_greeting(describe, with_encoder):
    (chapter,) = describe(said(*FLOOD), **({} if with_encoder else {"embed": None})).chapters
    assert chapter.summary == f"{FLOOD[1]} {FLOOD[3]}"
    assert chapter.summary_range == (6, 20.5)
    assert "flood barriers" in chapter.keywords


@pytest.mark.parametrize(
    "formula",
    [
        "Our science correspondent Tom Baker has been to the flood barriers.",
        "That's the latest on the flood, I'm Tom Baker in Worcester.",
        "Tom Baker, Harbour News, Worcester.",
    ],
)
def test_a_hand_over_or_a_byline_is_no_part_of_the_story(describe, formula):
    (chapter,) = describe(said(FLOOD[1], formula)).chapters
    assert chapter.summary == FLOOD[1]
    assert "Baker" not in everything(chapter)


def test_a_summary_does_not_join_a_pronoun_to_the_wrong_person(describe):
    texts = (
        "Judge Maria Lopez has opened the fraud trial.",
        "A banker is accused.",
        "Prosecutors say that she committed fraud with forged cheques.",
    )
    assert describe(said(*texts)).chapters[0].summary in (texts[0], texts[2])


@pytest.mark.parametrize(
    "track",
    [
        said("has flooded hundreds of homes in Worcester."),
        said("The river has flooded hundreds of homes in Worcester and"),
        said("In Worcester the flood barriers are expected to.", start=96),
        said("The river has flooded hundreds of hombles in Worcester."),
        said(FLOOD[1], score=0.75),
        said("The river has has flooded hundreds of homes in Worcester."),
    ],
    ids=["no start", "no end", "cut by the edge", "misheard", "unsure", "a stumble"],
)
def test_a_broken_sentence_is_no_summary(describe, track):
    assert describe(track).chapters[0].summary == ""


@pytest.mark.parametrize(
    "track",
    [said(*FLOOD, score=0.5), said("Velam anaketil huriyeti ethunuti.", "Velam anaketil munba idiki.", language="ml")],
    ids=["unsure", "no words of its language"],
)
def test_a_doubtful_transcript_describes_nothing(describe, track):
    assert describe(track).chapters == (Segment(0, 100, None),)


def test_subtitles_in_capitals_are_quoted_without_their_marks(describe):
    texts = "[SIRENS]", ">> Reporter: THE RIVER HAS FLOODED", "HUNDREDS OF HOMES IN THE VALLEY.", "\u266a LA LA \u266a"
    (chapter,) = describe(said(*texts, track=TrackName.SUBTITLE, score=None)).chapters
    assert chapter.summary == "THE RIVER HAS FLOODED HUNDREDS OF HOMES IN THE VALLEY."


def test_the_station_s_text_is_never_a_subject_even_if_it_is_said(describe):
    on_screen = screen(
        shown("furniture", 0, 100, "EUROVISION"),
        shown("furniture", 0, 100, "www.example.com"),
        shown("crawl", 0, 50, "Earthquake strikes Peru as markets tumble"),
        shown("crawl", 50, 100, "Earthquake strikes Peru as markets tumble"),
        shown("other", 20, 30, "Pharmacy"),
    )
    speech = said(*FLOOD[1:4], "The mayor told Eurovision so.", "He wrote to @floodwatch and floodwatch.org about it.")
    (chapter,) = describe(speech, on_screen).chapters
    assert "flood barriers" in chapter.keywords
    assert [
        word for word in ("Eurovision", "example", "Peru", "Pharmacy", "watch") if word in everything(chapter)
    ] == []


def test_each_name_has_one_spelling_which_is_its_banner_s(describe):
    speech = said(
        "Marie Curie moved from Warsaw to the United States.",
        "There Curie's radium made her famous all over the U.S.",
        "Fiona McAlister has written about it.",
        "Her friend Zorblat Quindlewick has not.",
    )
    banner = shown("name", 12, 16, "FIONA MCALLISTER HISTORIAN", person="FIONA MCALLISTER", job="HISTORIAN")
    outline = describe(speech, screen(banner), edges=(0, 6, 100))
    assert outline.chapters[0].entities == (
        Entity("Fiona McAllister", "person"),
        Entity("Marie Curie", "person"),
        Entity("United States", "place"),
        Entity("Warsaw", "place"),
    )
    assert Entity("Marie Curie", "person") in outline.scenes[1].entities
    assert Entity("Warsaw", "place") not in outline.scenes[1].entities
    assert [word for word in outline.chapters[0].keywords if "Curie" in word or "Zorblat" in word] == ["Marie Curie"]


def test_screen_text_that_was_read_without_roles_gives_only_the_people_on_its_banners(describe):
    texts = "Niels Bohr, Physicist", "Prime minister to meet Marie Curie in Paris on Monday", "Pharmacy"
    (chapter,) = describe(screen(*(Annotation(5, 9, text) for text in texts))).chapters
    assert (chapter.keywords, chapter.entities) == (("Niels Bohr",), (Entity("Niels Bohr", "person"),))


def test_a_real_word_that_the_recogniser_doubted_is_left_out_unless_it_was_also_heard_clearly(describe):
    def heard(text, start):
        probabilities = [0.4 if word.startswith("~") else 1.0 for word in text.split()]
        words = enumerate(zip(text.replace("~", "").split(), probabilities, strict=True), 4 * start)
        return lines([Word(f" {word}", place / 4, (place + 1) / 4, sure) for place, (word, sure) in words])

    unsure = heard("The ~ferry hit a ~muffin near the old harbour this morning.", 1)
    (chapter,) = describe(Track(TrackName.SPEECH, (*unsure, *heard("The ferry has sunk.", 9)), "en")).chapters
    assert "ferry" in chapter.keywords
    assert "muffin" not in everything(chapter)


def test_a_rare_name_counts_once_an_editor_has_typed_it(describe):
    text = "The mayor, Zorblat Quindlewick, has opened the bridge."
    typed = corrected_line(Correction(TrackName.SPEECH, 1, 5, text))
    assert describe(said(text)).chapters[0].entities == ()
    assert describe(Track(TrackName.SPEECH, (typed,), "en")).chapters[0].entities == (
        Entity("Zorblat Quindlewick", "person"),
    )


def test_spanish_keywords_are_nouns(describe):
    texts = "Los bomberos apagaron los incendios forestales en Galicia.", "El incendio forestal avanzaba rápidamente."
    (chapter,) = describe(said(*texts, language="es")).chapters
    assert set(chapter.keywords) == {"bomberos", "incendios forestales", "Galicia"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("颱風今天登陸廣東\uff0c颱風造成停電。", {"颱風", "廣東"}),
        ("台风今天登陆广东\uff0c台风造成停电。", {"台风", "广东"}),
    ],
)
def test_chinese_is_split_into_words_in_the_characters_that_it_has(describe, text, words):
    (chapter,) = describe(said(text, language="zh", track=TrackName.SUBTITLE)).chapters
    assert words <= set(chapter.keywords)
    assert [entity.kind for entity in chapter.entities] == ["place"]
    assert chapter.summary == text


def test_an_editor_s_chapter_has_only_a_summary_that_is_said_in_it(describe):
    outline = describe(said(*FLOOD), edges=(0, 15, 100))
    assert described_range(outline, 3, 90).summary == f"{FLOOD[1]} {FLOOD[3]}"
    assert described_range(outline, 3, 90).keywords == outline.chapters[0].keywords
    assert described_range(outline, 0, 12).summary == FLOOD[1]
    assert described_range(outline, 15, 100).summary == FLOOD[3]
    assert described_range(outline, 30, 100).summary == ""


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text("aeZİß .,?'-@7>[]\u3002\u53f0\u98ce\u0436", max_size=30).map(lambda text: " ".join(text.split()))),
    st.sampled_from(["", "es", "zh", "vi", "so"]),
    st.sampled_from(["headline", "name", "caption", "furniture", "other"]),
)
def test_any_text_is_described_only_by_its_own_words(texts, language, role):
    banners = (shown(role, time, time + 2, text, person=text, job=text) for time, text in enumerate(texts))
    whole = (Segment(0, 1000, None),)
    tracks = [said(*texts, language=language), screen(*banners)]
    (chapter,) = with_subjects(Outline(whole, whole), tracks, lambda text, language: (), None).chapters
    assert set(everything(chapter).upper().casefold()) <= set(" | ".join(["", "", *texts]).upper().casefold())


def test_a_name_is_found_after_more_words_than_the_model_reads_at_once(tagger):
    text = "It was a long and quiet day. " * 60 + "Then Frida Kahlo came."
    assert list(tagger.entities(text, "en")) == [(text.index("Frida"), Entity("Frida Kahlo", "person"))]


def test_german_nouns_are_not_names(tagger):
    found = tagger.entities("Die Regierung hat das Gesetz am Montag beschlossen, sagte Lise Meitner in Berlin.", "de")
    assert [one.name for _, one in found] == ["Lise Meitner", "Berlin"]


@pytest.mark.parametrize(
    ("language", "clause", "rest"),
    [
        ("en", "The harbour bridge will close on Monday", "if the storm arrives"),
        ("en", "The harbour bridge will close on Monday", "according to the ferry company"),
        ("en", "The harbour bridge will close on Monday", "which is a holiday, the ferry company claims"),
        ("es", "El ministro robó dinero público", "según la oposición"),
        ("de", "Der Minister stahl Steuergeld", "so die Opposition"),
    ],
)
def test_a_title_does_not_make_a_fact_of_a_claim_or_a_condition(describe, language, clause, rest):
    (stated,) = describe(said(f"{clause}.", language=language, track=TrackName.SUBTITLE)).chapters
    (qualified,) = describe(said(f"{clause}, {rest}.", language=language, track=TrackName.SUBTITLE)).chapters
    assert stated.title == clause
    assert clause not in qualified.title


def test_a_banner_whose_name_was_corrected_to_signs_names_nobody(describe):
    banner = shown("name", 6, 12, "??? Farmer", person="???", job="Farmer")
    assert describe(said(*FLOOD), screen(banner)).chapters == describe(said(*FLOOD)).chapters


@pytest.mark.parametrize(
    ("language", "words", "stop", "question_mark"),
    [("pl", "Wczoraj Kowalski ukradł pieniądze", ".", "?"), ("zh", "市长挪用了救灾资金", "\u3002", "\uff1f")],
)
def test_a_title_does_not_make_a_fact_of_a_question(describe, language, words, stop, question_mark):
    (stated,) = describe(said(words + stop, language=language, track=TrackName.SUBTITLE)).chapters
    (asked,) = describe(said(words + question_mark, language=language, track=TrackName.SUBTITLE)).chapters
    assert stated.title == words
    assert asked.title != words

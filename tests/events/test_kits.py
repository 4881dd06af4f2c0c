import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.events.kit import parse_kit
from rushes.events.language import document_terms, event_terms
from rushes.types.events import Kit

KIT = Kit("Changing a tyre", "Someone takes a wheel off a car.", ("jack", "spare wheel", "kneeling"), ("clanking",))


@pytest.mark.parametrize(
    "text",
    [
        "Title: Changing a tyre\nDescription: Someone takes a wheel off a car.\n"
        "Visual cues: jack, spare wheel, kneeling\nAudio cues: clanking",
        "EVENT NAME\r\nChanging a tyre\r\n\r\nDEFINITION:\r\nSomeone takes a wheel\r\noff a car.\r\n\r\n"
        "EVIDENTIAL DESCRIPTION:\r\n"
        "  objects/people: jack; spare wheel\r\n  activities: kneeling.\r\n  audio: clanking\r\n",
        "# Changing a tyre\n\nSomeone takes a wheel off a car.\n\n## Visual\n* jack\n* spare wheel\n* kneeling\n"
        "## Sounds\n- clanking",
        "**Name:** Changing a tyre\n**Summary:** Someone takes a wheel off a car.\n**What you see:**\n"
        "1. jack\n2) spare wheel\n3. kneeling\n**Heard**: clanking\nNotes: ask the desk",
        "Sound - clanking\nvisual_cues = jack, spare wheel, kneeling\nevent\tChanging a tyre\n"
        "about \u2013 Someone takes a wheel off a car.",
        "Changing a tyre\n===============\nSomeone takes a wheel off a car.\n\u2022\tjack\n\u2022\tspare wheel\n"
        "Things to spot:\n\u2013 kneeling\nAudio:\nclanking",
        "Changing a tyre\nSomeone takes a wheel off a car.\nProps: jack, spare wheel\n"
        "Movements: kneeling\nAudio: clanking",
        "ID: E008\nChanging a tyre\nSomeone takes a wheel off a car.\nNotes: from the desk\n\n- jack\n"
        "Audio Cue(s): clanking\nThings to look for:\n- spare wheel\nShould not include: bicycles\n- pumps\n"
        "Visual cues (optional): kneeling\nNotes:\nask again\n\nNegative cues:\n- racing",
    ],
)
def test_a_kit_reads_the_same_however_it_is_typed(text):
    assert parse_kit(text) == KIT


@pytest.mark.parametrize(
    ("text", "kit"),
    [
        ("People dance in a hall.", Kit(description="People dance in a hall.")),
        ("- jack\n- wheel", Kit(visual=("jack", "wheel"))),
        ("Title:\nVisual: jack\nAudio: none", Kit(visual=("jack",))),
        ("Visual:\n- people\n- action\n- sound", Kit(visual=("people", "action", "sound"))),
        ("Title: Vote: the count", Kit("Vote: the count")),
        ("About: It opens at\n10:30 each day", Kit(description="It opens at 10:30 each day")),
        ("\n---\n", Kit()),
    ],
)
def test_any_part_may_be_missing(text, kit):
    assert parse_kit(text) == kit


@given(st.text())
def test_any_text_gives_a_kit_of_trimmed_cues(text):
    kit = parse_kit(text)
    assert all(cue and cue == cue.strip(" ") for cue in (*kit.visual, *kit.audio))


def test_an_event_s_language_model_has_the_cues_that_are_asked_for():
    assert event_terms(KIT, "title") == ["changing a tyre"]
    assert event_terms(KIT, "visual") == ["changing a tyre", "jack", "spare wheel", "kneeling"]
    assert event_terms(KIT, "all")[-1] == "clanking"
    assert event_terms(Kit("Residents in a town hall"))[1:] == ["residents", "town hall"]


def test_tf_idf_puts_a_document_s_own_phrases_before_those_that_all_share():
    documents = {"bee": "Wiki, wiki, wiki: the hive and a hive.", "ant": "Wiki. A nest.", "wasp": "Wiki"}
    assert document_terms(documents)["bee"] == ["wiki", "hive"]
    assert document_terms(documents, "tf-idf")["bee"] == ["hive", "wiki"]

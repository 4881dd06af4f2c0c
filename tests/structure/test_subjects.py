import pytest

from rushes.features.checkpoint import download
from rushes.structure.subjects import with_subjects
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.outline import Outline, Segment
from rushes.types.words import Entity
from rushes.words import entities
from rushes_services.platform.settings import Settings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tagger():
    return entities.EntityTagger(download(Settings().entity_model, entities.FILES))


def test_each_scene_gets_its_own_names_and_keywords_and_never_the_logo(tagger):
    said = (
        Annotation(1, 4, "Marie Curie moved from Warsaw to Paris."),
        Annotation(5, 9, "There Curie discovered radium, and radium made her famous."),
        Annotation(101, 105, "The Red Cross is sending sandbags to Venice."),
    )
    shown = Annotation(0, 200, "Eurovision"), Annotation(110, 114, "NIELS BOHR PHYSICIST")
    scenes = Segment(0, 100, None), Segment(100, 200, None)
    tracks = [Track(TrackName.SUBTITLE, said, "en"), Track(TrackName.SCREEN, shown)]
    found = with_subjects(Outline(scenes, (Segment(0, 200, None, "Old"),)), tracks, tagger.entities)
    first, second = found.scenes
    assert first.entities == (Entity("Marie Curie", "person"), Entity("Warsaw", "place"), Entity("Paris", "place"))
    assert {Entity("Red Cross", "organisation"), Entity("Venice", "place")} < set(second.entities)
    assert second.entities[-1].name.startswith("Niels Bohr")
    assert "radium" in " ".join(first.keywords)
    assert "sandbags" in " ".join(second.keywords)
    assert "Eurovision" not in repr(found)
    assert found.chapters[0].title.lower() == ", ".join(found.chapters[0].keywords[:3]).lower()


def test_a_name_is_found_after_more_words_than_the_model_reads_at_once(tagger):
    text = "It was a long and quiet day. " * 60 + "Then Frida Kahlo came."
    assert list(tagger.entities(text, "en")) == [(text.index("Frida"), Entity("Frida Kahlo", "person"))]


def test_german_nouns_are_not_names(tagger):
    found = tagger.entities("Die Regierung hat das Gesetz am Montag beschlossen, sagte Lise Meitner in Berlin.", "de")
    assert [one.name for _, one in found] == ["Lise Meitner", "Berlin"]

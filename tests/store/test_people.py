"""People's names, their voices and the taught sounds, in both databases."""

import numpy as np

from rushes.store.catalog.sounds import TaughtSound
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from rushes.types.speakers import NameSource, Naming, Turn, Voice
from tests.store.test_catalog import catalog, location  # noqa: F401
from tests.store.test_facets import PERSON, indexed

VOICES = [Voice(1, 5, (0, 4), np.ones(256, np.float32) / 16), Voice(2, 5, (4, 8), np.eye(256, dtype=np.float32)[0])]
TURNS = [Turn(0, 4, 1), Turn(4, 8, 2)]


def with_voices(catalog, path):  # noqa: F811
    """Return a new video's run, and a folder of it under which two voices have been offered."""
    run = indexed(catalog, path, "Ada Byron", [])
    folder = next(iter(run.folders.values()))
    catalog.voices.keep(run.video_id, folder, VOICES, TURNS)
    return run, folder


def test_people_are_listed_in_pages_and_only_from_the_scope(catalog):  # noqa: F811
    runs = [indexed(catalog, f"/{n}.mp4", name, []) for n, name in enumerate(["Zoë", "ada", "ADA", "Émile 100%"])]
    listed = catalog.people.page(WHOLE_LIBRARY, "", 0, 9)
    assert (listed[0].name.lower(), listed[0].videos) == ("ada", 2)
    assert catalog.people.page(WHOLE_LIBRARY, "", 1, 1) == listed[1:2]
    assert [person.name for person in catalog.people.page(WHOLE_LIBRARY, "%", 0, 9)] == ["Émile 100%"]
    scope = SearchScope({runs[0].id, runs[1].id})
    assert [(person.name, person.videos) for person in catalog.people.page(scope, "", 0, 9)] == [("ada", 1), ("Zoë", 1)]


def test_names_are_merged_renamed_back_and_split(catalog):  # noqa: F811
    people = catalog.people
    run = indexed(catalog, "/a.mp4", "Ada Byron", [])
    assert people.rename("A. Byron", "Ada Byron") == "Ada Byron"
    assert catalog.facets.known_name(PERSON, "a. byron", WHOLE_LIBRARY) == "Ada Byron"
    assert people.rename("Lady Lovelace", "A. Byron") == "Ada Byron"
    assert people.other_names("Ada Byron") == ["A. Byron", "Lady Lovelace"]
    assert people.rename("Ada Byron", "Lady Lovelace") == "Lady Lovelace"
    people.split("a. byron")
    assert people.usual_names() == {"ada byron": "Lady Lovelace", "lady lovelace": "Lady Lovelace"}
    assert list(catalog.facets.queued(9).values()) == [run.video_id]


def test_no_voice_is_kept_while_recognition_is_off_and_turning_it_off_erases_them(catalog):  # noqa: F811
    voices = catalog.voices
    with_voices(catalog, "/a.mp4")
    assert (voices.epoch(), voices.count()) == (0, 0)
    voices.set_recognition(on=True)
    first_epoch = voices.epoch()
    _, folder = with_voices(catalog, "/b.mp4")
    np.testing.assert_array_equal([voice.embedding for voice in voices.of([folder])], [v.embedding for v in VOICES])
    voices.set_recognition(on=False)
    assert (voices.epoch(), voices.count()) == (0, 0)
    voices.set_recognition(on=True)
    assert 0 < first_epoch < voices.epoch()


def test_an_erased_voice_is_not_kept_again_under_another_number(catalog):  # noqa: F811
    voices = catalog.voices
    voices.set_recognition(on=True)
    run, folder = with_voices(catalog, "/a.mp4")
    voices.erase(["Ada Byron"], [voice for voice in voices.of([folder]) if voice.number == 1])
    voices.keep(run.video_id, folder, VOICES, [Turn(0.3, 4, 2), Turn(4, 8, 1)])
    assert [voice.number for voice in voices.of([folder])] == [1]
    assert voices.erased_among(["ADA BYRON", "Lord Byron"]) == {"ada byron"}


def test_a_deleted_video_takes_its_voices_and_queues_those_that_were_named_by_them(catalog):  # noqa: F811
    voices = catalog.voices
    voices.set_recognition(on=True)
    (source, source_folder), (other, other_folder) = (with_voices(catalog, path) for path in ("/a.mp4", "/b.mp4"))
    example, voice = voices.of([source_folder])[0], voices.of([other_folder])[0]
    naming = Naming("Ada Byron", NameSource.VOICE, 0, source.video_id)
    voices.name({example: "Ada Byron"}, [])
    voices.recognise({voice: (example, naming)})
    assert voices.recognised(other_folder) == {voice.number: naming}
    assert (len(voices.examples()), len(voices.of_person(["ada byron"])), sum(map(len, voices.unnamed()))) == (1, 2, 3)
    catalog.intake.delete(source.video_id)
    voices.keep(source.video_id, source_folder, VOICES, TURNS)  # from a worker that comes late
    assert (voices.count(), list(catalog.facets.queued(9).values())) == (2, [other.video_id])


def test_a_taught_sound_replaces_its_namesake_and_queues_the_videos_that_have_the_stage(catalog):  # noqa: F811
    run = indexed(catalog, "/a.mp4", "Ada Byron", [])
    catalog.sounds.save(TaughtSound("gong", "editor", 1, 0, np.zeros(3)), b"first", "nothing")
    assert catalog.facets.queued(9) == {}
    catalog.sounds.save(TaughtSound("Gong", "editor", 2, 1, np.arange(3.0)), b"second", next(iter(run.folders)))
    (sound,) = catalog.sounds.all()
    assert (sound.name, sound.weights.tolist(), catalog.sounds.examples("GONG")) == ("Gong", [0, 1, 2], b"second")
    assert list(catalog.facets.queued(9).values()) == [run.video_id]
    assert [catalog.sounds.remove("gong"), catalog.sounds.remove("gong")] == [True, False]

"""What must stay true of the stage table, whatever is added to it."""

import re

from rushes.features.registry import DEFAULT_ENCODER
from rushes.store.catalog.records import Profile
from rushes_services.pipeline import stages
from rushes_services.platform.settings import Settings

# Libraries hold results under these digests. One that changes has its stage done again for every video.
DIGESTS = {
    "decode": "8ae6f893a677e6da",
    "dcnn": "dfb7b7489a9ca5c5",
    "proxy": "9d2842b74feb63d4",
    "handcrafted": "e11cf93973a8842b",
    "subtitles": "c99315c68cb3c307",
    "captions": "d32163cf78e6e8e5",
    "speech": "4a6206ee07c09a3b",
    "ocr": "71a527009b0a00b6",
    "events": "7238e868e69187f9",
}


def test_the_digests_of_the_default_recipe_do_not_change_by_accident():
    settings = Settings(model=DEFAULT_ENCODER.name)
    choices = stages.Choices(
        settings, Profile.FULL, vocabulary_revision=0, detectors=(), programmes=(), subtitles="abc"
    )
    assert dict(stages.recipe(choices).stages).items() >= DIGESTS.items()


def test_a_tracks_name_is_one_word_that_means_nothing_else_to_search_show_or_export():
    taken = {"picture", "metadata", "shot", "scene", "chapter", "stage", "path", "gap", "warning"}
    assert [name for name in stages.TRACKS if name in taken or not re.fullmatch("[a-z]+", name)] == []


def test_stages_that_write_one_track_describe_it_alike():
    assert {track for stage in stages.STAGES for track in stage.tracks} == set(stages.TRACKS.values())


def test_each_stage_is_done_by_one_service():
    done = [name for service in stages.SERVICES.values() for name in service.stages]
    assert sorted(done) == sorted(stage.name for stage in stages.STAGES)

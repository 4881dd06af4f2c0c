"""A clip of several files is one video, whether it is uploaded or its files arrive by stages."""

import pytest

from rushes.v1.library_pb2 import OUTCOME_GROWN
from tests.cards import p2_clip
from tests.footage import scene
from tests.pipeline.rig import Rig
from tests.soundtracks import tone


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data", speech_model="none", sound_model="none") as rig:
        yield rig


def second_part(card):
    return p2_clip(card, "0002AB", scene("bunny", 25), [tone(1), tone(1)], before="0001AB")


def test_an_uploaded_clip_keeps_its_parts_its_sound_and_what_its_card_says(rig, tmp_path):
    p2_clip(tmp_path / "A012", "0001AB", scene("car", 25), [tone(1), tone(1)], title="Harbour", after="0002AB")
    sent = rig.client.upload(second_part(tmp_path / "A012")).video
    rig.drain()
    video = rig.client.video(sent.id)
    assert (video.duration, video.format.files, video.date, video.metadata.title) == (2, 6, "2019-06-01", "Harbour")
    assert [shot.timecode for shot in rig.client.shots(video.id)] == ["10:00:00:00", "10:00:01:00"]
    assert [list(track.channels) for track in rig.client.playback(video.id).sound_tracks] == [[1, 2]]


def test_a_clip_grows_when_the_card_with_the_rest_of_it_is_copied(rig, tmp_path):
    first = p2_clip(tmp_path / "A012", "0001AB", scene("car", 25), [tone(1), tone(1)], after="0002AB")
    rig.client.index(first, profile="fast")
    rig.drain()
    (part,) = rig.client.videos()
    assert "Only a part of this clip" in part.warnings[0]

    answer = rig.client.index(second_part(tmp_path / "A013"), profile="fast")
    rig.drain()
    (whole,) = rig.client.videos()
    assert (answer.outcome, whole.id, whole.duration, whole.warnings) == (OUTCOME_GROWN, part.id, 2, [])

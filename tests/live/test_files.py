"""Files that are still being written, and calls that stream their bytes."""

import hashlib
from contextlib import contextmanager
from pathlib import Path

import pytest

from rushes import Metadata
from rushes.errors import ConflictError, RushesError
from rushes.store.files import LocalFile
from rushes.store.growing import may_be_followed
from rushes.v1.library_pb2 import OUTCOME_COPY, OUTCOME_GROWN, OUTCOME_UNCHANGED
from rushes.v1.video_pb2 import STATE_FAILED, STATE_READY
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.watcher import Watcher
from rushes_services.recorder.service import Recorder
from tests.footage import scene, write
from tests.live.studio import cuts, seal
from tests.pipeline.rig import Rig
from tests.programs import eventually


@pytest.fixture
def rig(tmp_path, checkpoint):
    (tmp_path / "drop").mkdir()
    with Rig(tmp_path / "data", watch={"folders": [tmp_path / "drop"], "settle": 2}) as rig:
        yield rig


@contextmanager
def recording(rig):
    recorder = Recorder(rig.app)
    recorder.take_files()
    try:
        yield
    finally:
        recorder.close()


def follow_to_the_end(rig, video_id):
    with recording(rig):
        eventually(lambda: rig.client.video(video_id).recording.state == "ended")
    seal(rig)
    return rig.client.video(video_id)


def add(path, data):
    with path.open("ab") as file:
        file.write(data)


def halves(file):
    data = file.read_bytes()
    return data[: len(data) // 2], data[len(data) // 2 :]


def test_a_growing_file_is_one_video_from_its_first_byte_through_a_restart_to_its_last(rig, silent, tmp_path):
    path, (first, second) = tmp_path / "feed.ts", halves(silent)
    path.touch()
    video = rig.client.index(path, growing=True, profile="fast", metadata=Metadata(title="Feed")).video
    add(path, first)
    with recording(rig):
        eventually(lambda: rig.client.video(video.id).duration >= 4)
    for growing in (True, False):
        again = rig.client.index(path, growing=growing)
        assert (again.video.id, again.outcome) == (video.id, OUTCOME_UNCHANGED)

    add(path, second)
    with recording(rig):
        eventually(lambda: rig.client.video(video.id).recording.state == "ended")
    assert rig.app.catalog.recordings.get(video.id).segments == 6
    rig.drain()
    assert cuts(rig, video.id) == [0, 3, 7]

    seal(rig)
    finished = rig.client.video(video.id)
    assert (finished.state, finished.path, finished.metadata.title) == (STATE_READY, str(path), "Feed")
    assert cuts(rig, video.id) == [0, 3, 7]
    assert [rig.client.index(each).outcome for each in (path, silent)] == [OUTCOME_UNCHANGED, OUTCOME_COPY]
    assert [each.id for each in rig.client.videos()] == [video.id]


def test_a_file_that_grows_again_after_it_was_indexed_is_followed_as_the_same_video(rig, silent, tmp_path):
    path, (first, second) = tmp_path / "feed.ts", halves(silent)
    add(path, first)
    video = rig.client.index(path, profile="fast").video
    rig.drain()
    add(path, second)
    again = rig.client.index(path, growing=True, profile="fast")
    assert (again.video.id, again.outcome) == (video.id, OUTCOME_GROWN)
    assert rig.client.search("a man in a car")[0].start == 0
    assert follow_to_the_end(rig, video.id).duration == 12


def test_what_was_followed_of_a_file_is_kept_when_another_takes_its_place(rig, silent, tmp_path):
    path = tmp_path / "feed.ts"
    add(path, silent.read_bytes())
    video = rig.client.index(path, growing=True, profile="fast").video
    with recording(rig):
        eventually(lambda: rig.client.video(video.id).duration >= 10)
        write(path, scene("street", 30))
        eventually(lambda: rig.client.video(video.id).recording.state == "ended")
    seal(rig)
    assert (rig.client.video(video.id).path, cuts(rig, video.id)) == ("feed.nut", [0, 3, 7])
    assert rig.client.index(path, profile="fast").video.id != video.id


def test_a_recording_keeps_its_id_even_if_the_library_turns_out_to_have_its_bytes(rig, silent, tmp_path):
    known = rig.client.index(silent, profile="fast").video
    add(tmp_path / "feed.ts", silent.read_bytes())
    video = rig.client.index(tmp_path / "feed.ts", growing=True, profile="fast").video
    assert follow_to_the_end(rig, video.id).state == STATE_READY
    (tmp_path / "feed.ts").touch()
    assert rig.client.index(tmp_path / "feed.ts").video.id == video.id != known.id


def test_a_file_that_cannot_be_followed_is_indexed_when_it_is_finished(rig, tmp_path):
    path = write(tmp_path / "plain.avi", scene("bunny", 50), codec="mpeg4")
    video = follow_to_the_end(rig, rig.client.index(path, growing=True, profile="fast").video.id)
    assert (video.state, video.duration, list(video.warnings)) == (STATE_READY, 2, [])


def test_a_file_that_is_never_written_fails_with_the_cause(rig, tmp_path):
    (tmp_path / "feed.ts").touch()
    video = follow_to_the_end(rig, rig.client.index(tmp_path / "feed.ts", growing=True).video.id)
    assert video.state == STATE_FAILED
    assert "nothing of it could be recorded" in video.error
    assert rig.client.retry(video.id).state == STATE_FAILED


def test_a_watched_folder_follows_a_file_that_is_being_recorded_and_not_one_that_is_being_copied(rig, silent, tmp_path):
    copied = write(tmp_path / "finished.mxf", scene("car", 50), codec="mpeg2video")
    now = [0]
    watcher = Watcher(rig.app, Ingestor(rig.app), lambda: now[0])
    for third in range(3):
        for file in (silent, copied):
            data = file.read_bytes()
            add(tmp_path / "drop" / file.name, data[third * len(data) // 3 : (third + 1) * len(data) // 3])
        watcher.poll()
        now[0] += 2.5
    assert [(Path(video.path).name, video.recording.kind) for video in rig.client.videos()] == [("silent.ts", "file")]
    watcher.poll()
    assert [Path(video.path).name for video in rig.client.videos()] == ["silent.ts", "finished.mxf"]


def test_only_a_file_whose_header_says_that_it_is_unfinished_or_in_fragments_may_be_followed(tmp_path):
    fragments = {"options": {"movflags": "frag_keyframe+empty_moov"}}
    for name, coding, expected in (("a.mp4", {}, False), ("b.mp4", fragments, True), ("c.m2ts", {}, True)):
        assert may_be_followed(LocalFile(write(tmp_path / name, scene("car", 10), **coding))) is expected


def test_a_streamed_recording_is_searchable_before_its_call_ends_and_its_master_is_the_bytes_sent(rig, silent):
    client, data = rig.client, silent.read_bytes()
    video = client.create_recording("studio.ts", profile="fast")

    def pieces():
        yield data[:-1000]
        eventually(lambda: client.video(video.id).duration >= 10)
        rig.drain()
        found.extend(client.search("a cartoon rabbit"))
        yield data[-1000:]

    found = []
    assert client.stream_recording(video.id, pieces()).recording.state == "complete"
    assert [(hit.video_id, hit.start) for hit in found[:1]] == [(video.id, 3)]
    rig.drain()
    assert rig.app.catalog.videos.get(video.id).fingerprint == f"sha256:{hashlib.sha256(data).hexdigest()}"
    assert (client.video(video.id).state, list(client.video(video.id).warnings)) == (STATE_READY, [])
    assert client.upload(silent).video.id == video.id
    with pytest.raises(ConflictError, match="is not waiting for bytes"):
        client.stream_recording(video.id, [data])


def test_what_a_sender_had_sent_is_kept_when_it_dies(rig, silent):
    video = rig.client.create_recording("studio.ts", profile="fast")

    def pieces():
        yield silent.read_bytes()
        eventually(lambda: rig.client.video(video.id).duration >= 10)
        raise OSError

    with pytest.raises(RushesError):
        rig.client.stream_recording(video.id, pieces())
    eventually(lambda: rig.client.video(video.id).recording.state == "ended")
    seal(rig)
    assert cuts(rig, video.id) == [0, 3, 7]
    assert list(rig.client.video(video.id).warnings) == ["Its sender broke off."]


def test_a_recording_to_which_nothing_is_sent_fails_after_a_minute(rig):
    video = rig.client.create_recording("studio.ts")
    seal(rig)
    assert rig.client.video(video.id).recording.state == "recording"
    rig.skipped_seconds += 61
    seal(rig)
    assert "Its sender went silent" in rig.client.video(video.id).error

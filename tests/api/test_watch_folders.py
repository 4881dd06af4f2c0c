import errno
import json
import os
import shutil
from unittest.mock import Mock

import pytest

from rushes.store.catalog.records import Lane
from rushes_services.api.ingest.ingestor import Ingestor
from rushes_services.api.ingest.watcher import Watcher
from rushes_services.pipeline.stages import DECODE
from tests.cards import p2_clip
from tests.footage import scene
from tests.pipeline.rig import Rig
from tests.soundtracks import tone

pytestmark = pytest.mark.slow


class Watch:
    def __init__(self, rig):
        self.rig, self.time = rig, 0
        self.restart()

    def restart(self):
        self._watcher = Watcher(self.rig.app, Ingestor(self.rig.app), lambda: self.time)

    def after(self, *waits):
        """Polls after each wait. Returns the names in the library."""
        for seconds in waits:
            self.time += seconds
            self._watcher.poll()
        return [video.path.rpartition("/")[2] for video in self.rig.client.videos()]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def watch(folder):
    with Rig(folder / "data", watch={"folders": [folder], "settle": 30}) as rig:
        yield Watch(rig)


def test_a_file_is_taken_only_once_it_has_stopped_growing(watch, folder, files):
    content = files[0].read_bytes()
    for length in (1000, 20_000, len(content)):
        (folder / "a.MP4").write_bytes(content[:length])
        assert watch.after(20, 20) == []
    assert watch.after(10) == ["a.MP4"]
    watch.rig.drain(DECODE)
    assert watch.after(30, 30) == ["a.MP4"]  # and not its keyframes, though the data folder is inside
    assert watch.rig.client.video(folder / "a.MP4").duration == 4


def test_a_deleted_video_does_not_come_back_until_its_file_has_other_bytes(watch, folder, files):
    path = shutil.copy(files[0], folder / "a.mp4")
    watch.after(0, 30)
    watch.rig.client.delete(path)
    watch.restart()
    path.chmod(0o600)
    assert watch.after(0, 30) == []
    shutil.copy(files[1], path)
    assert watch.after(0, 30) == ["a.mp4"]


def test_a_file_that_could_not_be_read_is_tried_again(watch, folder, files, monkeypatch):
    shutil.copy(files[0], folder / "a.mp4")
    with monkeypatch.context() as share:
        share.setattr("hashlib.file_digest", Mock(side_effect=OSError(errno.ESTALE, "Stale file handle")))
        assert watch.after(0, 30) == []
    assert watch.after(630) == ["a.mp4"]


def test_an_archive_that_is_there_at_the_start_is_back_fill(watch, folder, files):
    os.utime(shutil.copy(files[0], folder / "old.mp4"), (0, 1e9))
    watch.after(0)
    os.utime(shutil.copy(files[1], folder / "dropped.png"), (0, 1e9))
    watch.after(0, 30)
    lanes = [watch.rig.app.catalog.videos.get(str(folder / name)).run.lane for name in ("old.mp4", "dropped.png")]
    assert lanes == [Lane.BACKFILL, Lane.FRESH]


def test_an_empty_file_is_announced_once_and_a_link_out_is_not_followed(watch, folder, files):
    (folder / "empty.mp4").touch()
    (folder / "link.mp4").symlink_to(files[0])
    watch.after(0, 30)
    watch.restart()
    assert watch.after(0, 30) == []
    (announcement,) = (json.loads(message.value) for message in watch.rig.bus.on(watch.rig.app.topics.announcements))
    assert (announcement["kind"], announcement["video"]["error"][:22]) == ("KIND_FAILED", "empty.mp4: it is empty")


def test_a_card_is_taken_as_one_video_once_all_of_it_has_been_copied(watch, folder, tmp_path):
    p2_clip(tmp_path / "A012", "0001AB", scene("car", 25), [tone(1)], title="Harbour")
    for part in ("PROXY", "ICON", "VIDEO", "AUDIO", "CLIP"):
        shutil.copytree(tmp_path / "A012/CONTENTS" / part, folder / "A012/CONTENTS" / part)
        assert watch.after(20) == []
    assert watch.after(20, 20, 20) == ["0001AB.MXF"]
    (video,) = watch.rig.client.videos()
    assert (video.metadata.title, video.date) == ("Harbour", "2019-06-01")

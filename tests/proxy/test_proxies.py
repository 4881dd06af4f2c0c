"""The proxy stage: when it runs, what it outlives, and what its failure costs."""

import io
import shutil

import av
import pytest

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.v1.video_pb2 import STATE_BLOCKED, STATE_INDEXING, STATE_READY, Playback
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, INDEXER, PROXY
from tests.footage import CAR, scene, write
from tests.pipeline.rig import Rig


@pytest.fixture
def master(tmp_path):
    return write(tmp_path / "master.mxf", scene("bunny", 30), scene("car", 30), codec="mpeg2video", b="2M")


def index_all_but_the_proxy(rig, file):
    video = rig.client.index(file).video
    for stage in (DECODE, DCNN, CASCADE, INDEXER):
        assert not rig.step([PROXY])
        rig.drain(stage)
    return rig.client.video(video.id)


def test_it_is_made_after_indexing_and_outlives_the_master_and_a_reindex(rig, master):
    video = index_all_but_the_proxy(rig, master)
    assert (video.state, video.searchable) == (STATE_INDEXING, True)
    assert rig.client.playback(video.id).source == Playback.SOURCE_PENDING
    rig.drain()
    master.unlink()
    rig.client.reindex(video.id)
    rig.drain()
    playback, content = rig.client.playback(video.id), b"".join(rig.client.read_proxy(video.id))
    assert (rig.client.video(video.id).state, playback.source) == (STATE_READY, Playback.SOURCE_PROXY)
    assert (playback.size_bytes, "MXF" in playback.reason) == (len(content), True)
    with av.open(io.BytesIO(content)) as file:
        assert (file.streams.video[0].codec_context.name, len(list(file.decode(video=0)))) == ("h264", 60)
    assert b"".join(rig.client.read_proxy(video.id, 100, 50)) == content[100:150]
    with pytest.raises(InvalidArgumentError, match="offset"):
        list(rig.client.read_proxy(video.id, len(content) + 1))

    rig.client.delete(video.id)
    rig.reconciler.sweep()
    assert rig.app.blobs.keys() == []


def test_with_the_master_gone_neither_a_new_setting_nor_a_blocked_reindex_loses_it(tmp_path, master, checkpoint):
    with Rig(tmp_path / "data") as rig:
        video = rig.client.index(master).video.id
        rig.drain()
        content = b"".join(rig.client.read_proxy(video))
        master.unlink()
        rig.client.reindex(video, from_scratch=True)
        rig.drain()
        assert rig.client.video(video).state == STATE_BLOCKED
    for proxies in ("needed", "none", "all"):
        with Rig(tmp_path / "data", proxies=proxies) as rig:
            rig.client.reindex(video)
            rig.drain()
            rig.reconciler.sweep()
            assert (rig.client.video(video).state, b"".join(rig.client.read_proxy(video))) == (STATE_READY, content)


def test_a_video_whose_proxy_is_blocked_stays_searchable_until_a_retry_mends_it(rig, master, tmp_path):
    video = index_all_but_the_proxy(rig, master)
    shutil.move(master, tmp_path / "on tape")
    rig.drain()
    blocked = rig.client.video(video.id)
    assert (blocked.state, "proxy stage is blocked: its file is away" in blocked.error) == (STATE_BLOCKED, True)
    shutil.move(tmp_path / "on tape", master)
    for step in (rig.reconciler.sweep, lambda: rig.client.retry(video.id), rig.reconciler.sweep, rig.drain):
        step()
        assert [hit.start for hit in rig.client.search("a rabbit")] == [0]
    assert rig.client.playback(video.id).source == Playback.SOURCE_PROXY


def test_a_reindex_while_the_proxy_waits_is_not_undone_by_the_old_run(rig, master):
    video = index_all_but_the_proxy(rig, master)
    rig.client.reindex(video.id, profile="fast")
    rig.drain(PROXY)
    assert rig.client.search("a rabbit")
    rig.drain()
    assert (rig.client.video(video.id).state, rig.client.playback(video.id).source) == (
        STATE_READY,
        Playback.SOURCE_NONE,
    )


def test_a_video_deleted_while_its_proxy_is_stored_leaves_nothing(rig, master):
    video, put = index_all_but_the_proxy(rig, master), rig.app.blobs.put_stream

    def too_late(*arguments):
        rig.app.catalog.intake.delete(video.id)
        rig.reconciler.sweep()
        put(*arguments)

    rig.app.blobs.put_stream = too_late
    rig.drain()
    rig.reconciler.sweep()
    assert rig.app.blobs.keys() == []


@pytest.mark.parametrize(
    ("proxies", "profile", "sources"),
    [
        ("needed", "full", ["PROXY", "ORIGINAL", "NONE"]),
        ("all", "full", ["PROXY", "PROXY", "NONE"]),
        ("none", "full", ["NONE"] * 3),
        ("needed", "fast", ["NONE"] * 3),
    ],
)
def test_which_videos_get_one(tmp_path, master, files, checkpoint, proxies, profile, sources):
    with Rig(tmp_path / "data", proxies=proxies) as rig:
        videos = [rig.client.index(file, profile=profile).video.id for file in (master, CAR, files[1])]
        rig.drain()
        assert [Playback.Source.Name(rig.client.playback(one).source)[7:] for one in videos] == sources
        assert {video.state for video in rig.client.videos()} == {STATE_READY}
        with pytest.raises(NotFoundError, match="photo.png: it has no proxy"):
            list(rig.client.read_proxy(videos[2]))


def test_back_fill_is_decoded_once_and_gets_the_same_proxy(rig, master, tmp_path):
    fresh = rig.client.index(master).video.id
    rig.drain()
    expected, shots = b"".join(rig.client.read_proxy(fresh)), [shot.end for shot in rig.client.shots(fresh)]
    with Rig(tmp_path / "other", workers=2) as other:
        video = other.client.index(master, lane="backfill").video.id
        other.drain(DECODE)
        master.unlink()
        other.drain()
        assert "MXF" in other.client.playback(video).reason
        assert b"".join(other.client.read_proxy(video)) == expected
        assert [shot.end for shot in other.client.shots(video)] == shots

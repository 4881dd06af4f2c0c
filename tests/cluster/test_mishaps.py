"""Nothing is lost or doubled, whatever stops in the middle of a video."""

import itertools
import signal
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from rushes.store.catalog.records import WHOLE, Lane
from rushes.v1.video_pb2 import STATE_FAILED, STATE_READY
from rushes_services.pipeline.stages import DECODE
from tests.footage import CAR, scene, write
from tests.programs import eventually

SHOTS = 12
_edition = itertools.count()


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    """Twelve shots in six chunks. The last is held for a minute, so that decoding goes on long after the rest."""
    shots = [scene(name, 30) for name in ("bunny", "car", "street") * (SHOTS // 3)]
    shots[-1] = shots[-1][:1].repeat(1500, axis=0)
    return write(tmp_path_factory.mktemp("film") / "film.mp4", *shots).read_bytes()


@pytest.fixture
def film(master, tmp_path):
    """A box of padding at its end gives it bytes that no other test has sent."""
    (path := tmp_path / "film.mp4").write_bytes(master + b"\0\0\0\x0cfree" + next(_edition).to_bytes(4))
    return path


def chunks_done(cluster, video, stage):
    return cluster.app.catalog.runs.chunks_done(cluster.app.catalog.videos.get(video.id).run, stage)


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def decoder_held(cluster, film):
    """An upload whose decoding has begun, and cannot end until the block does."""
    decoders = psutil.Process(cluster.servers["decode"].process.pid).children

    def inch_forward():
        send(now := decoders(), signal.SIGCONT)
        time.sleep(0.02)  # This is the decoder's slice of time. `eventually` gives as many as it needs.
        send(now, signal.SIGSTOP)
        return chunks_done(cluster, video, "decode")

    send(held := decoders(), signal.SIGSTOP)
    try:
        video = cluster.client.upload(film).video
        assert WHOLE not in eventually(inch_forward)
        held = decoders()
        yield video
    finally:
        send(held, signal.SIGCONT)


def assert_whole_and_single(cluster, video):
    assert cluster.finished(video.id).state == STATE_READY
    cluster.wait_until_idle()
    starts = [round(1.2 * number, 6) for number in range(SHOTS)]
    assert [shot.start for shot in cluster.client.shots(video.id)] == starts
    assert sorted(hit.start for hit in cluster.client.search(concept="man", rank_all=True, limit=None)) == starts
    assert cluster.app.index.count() == SHOTS
    # Keyframes, three products a chunk, keypoints and their frames, five kinds of text and their meaning,
    # two kinds of framing, the crops, the outline, and no proxy.
    assert len(cluster.app.blobs.keys("videos")) == SHOTS + 3 * SHOTS // 2 + 16
    told = {
        (one["id"], one["kind"])
        for one in cluster.read(cluster.topics.announcements)
        if one["video"].get("id") == video.id
    }
    assert sorted(kind for _, kind in told) == ["KIND_COMPLETE", "KIND_SEARCHABLE"]


def test_a_decoder_killed_mid_task(cluster, film):
    with decoder_held(cluster, film) as video:
        server = cluster.kill_and_restart("decode")
    server.wait_until_serving()
    assert_whole_and_single(cluster, video)


@pytest.mark.parametrize(("victim", "before"), [("dcnn", "decode"), ("indexer", "cascade")])
def test_a_worker_killed_after_writing_its_result_and_before_recording_it(cluster, film, victim, before):
    def written():
        folder = cluster.app.catalog.videos.get(video.id).run.folders[victim]
        return cluster.app.blobs.keys(folder) or cluster.app.index.count()

    worker = cluster.servers[victim].process
    worker.send_signal(signal.SIGSTOP)
    video = cluster.client.upload(film).video
    eventually(lambda: len(chunks_done(cluster, video, before) - {WHOLE}) == SHOTS // 2)
    with cluster.app.catalog.database.writing() as catalog:  # Nobody else can write meanwhile.
        worker.send_signal(signal.SIGCONT)
        eventually(lambda: catalog.exec_driver_sql("SELECT 1") and written())
        server = cluster.kill_and_restart(victim)
    assert not chunks_done(cluster, video, victim)
    server.wait_until_serving()
    assert_whole_and_single(cluster, video)


def test_sigterm_mid_task_is_a_clean_stop(cluster, film):
    with decoder_held(cluster, film) as video:
        assert cluster.servers["decode"].stop() == 0
        assert cluster.log("decode")[-1]["message"] == "Stopped."
    cluster.start("decode").wait_until_serving()
    assert_whole_and_single(cluster, video)


def test_a_rebalance_mid_task(cluster, film):
    topic = cluster.topics.tasks(DECODE, Lane.FRESH)
    with decoder_held(cluster, film) as video:
        spare = cluster.start("decode", spare=True).wait_until_serving()
        eventually(lambda: cluster.kafka.members(topic) == [1, 1])
    assert_whole_and_single(cluster, video)
    assert spare.stop() == 0


def test_a_task_that_outlasts_the_poll_interval(cluster, film):
    with decoder_held(cluster, film) as video:
        cluster.kafka.outlast_poll_interval(6000)  # The cluster's is four seconds.
        assert cluster.kafka.members(cluster.topics.tasks(DECODE, Lane.FRESH)) == [2]
    assert_whole_and_single(cluster, video)
    assert not [line for line in cluster.log("decode") if "poll interval" in line["message"]]


@pytest.mark.parametrize("store", ["postgres", "minio", "kafka"])
def test_a_server_that_restarts_mid_task(cluster, film, store):
    def waits():
        lines = [line for name in ("decode", "dcnn") for line in cluster.log(name)]
        return sum(line["message"].startswith("Waiting") for line in lines)

    before = waits()
    with decoder_held(cluster, film) as video:
        getattr(cluster, store).stop()
    try:
        eventually(lambda: waits() > before)
    finally:
        getattr(cluster, store).start()
    assert_whole_and_single(cluster, video)
    assert [name for name, server in cluster.servers.items() if (server.process.poll() or 0) < 0] == []
    lines = [line for name in ("decode", "dcnn", "cascade", "indexer") for line in cluster.log(name)]
    assert not [line for line in lines if video.id in line.get("video_id", "") and "attempt" in line["message"]]


def test_a_file_that_crashes_the_decoder_fails_with_the_reason_and_blocks_nothing(cluster, film):
    """No file is known to crash this FFmpeg, so each decoder gets the signal that such a file would raise."""
    service = psutil.Process(cluster.servers["decode"].process.pid)

    def crash_and_look():
        send(service.children(), signal.SIGSEGV)
        return (now := cluster.client.video(video.id)).state == STATE_FAILED and now

    video = cluster.client.upload(film).video
    assert "the decoder crashed: Segmentation fault" in eventually(crash_and_look).error
    assert cluster.finished(cluster.client.upload(CAR).video.id).state == STATE_READY
    assert service.is_running()


def test_a_video_deleted_while_it_is_indexed_stays_deleted_and_leaves_nothing(cluster, film):
    with decoder_held(cluster, film) as video:
        eventually(lambda: cluster.client.video(video.id).searchable)
        cluster.client.delete(video.id)
        assert cluster.client.search("a rabbit", rank_all=True) == []
        eventually(lambda: not cluster.app.blobs.keys("videos"))
    cluster.wait_until_idle()
    assert (list(cluster.client.videos()), cluster.app.blobs.keys(), cluster.app.index.count()) == ([], [], 0)

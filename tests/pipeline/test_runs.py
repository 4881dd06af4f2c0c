import json
import os
import shutil
import signal

import psutil
import pytest
from prometheus_client import REGISTRY
from sqlalchemy.exc import OperationalError

from rushes.bus import Message
from rushes.errors import ModelError, UnavailableError
from rushes.store.catalog.records import Lane
from rushes.store.files import LocalFile
from rushes.v1.concepts_pb2 import Concept
from rushes.v1.video_pb2 import STATE_BLOCKED, STATE_INDEXING, STATE_READY
from rushes_services.decode.protocol import Split
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, INDEXER
from rushes_services.platform.child_processes import ChildProcesses
from tests.pipeline.rig import Rig, sabotage


def test_the_first_minutes_are_searchable_before_the_rest(rig, files):
    video = rig.client.index(files[0]).video
    rig.drain(DECODE, DCNN)
    rig.step([CASCADE])
    rig.drain(INDEXER)
    now = rig.client.video(video.id)
    assert (now.state, now.searchable) == (STATE_INDEXING, True)
    assert 0.2 < now.progress < 1
    assert [hit.start for hit in rig.client.search("a street", rank_all=True)] == [0]


def test_two_failed_attempts_are_forgiven(rig, files):
    video = rig.client.index(files[1]).video
    sabotage(rig, DCNN, ValueError("passing"), times=2)
    rig.drain()
    assert rig.client.video(video.id).state == STATE_READY


def test_three_failed_attempts_fail_that_video_alone_and_a_retry_goes_on_from_there(rig, files):
    bad, good = (rig.client.index(file).video for file in reversed(files))
    rig.drain(DECODE)
    calls = sabotage(rig, DCNN, ValueError("out of cheese"), times=4, video_id=bad.id)
    rig.drain()
    assert [len(batch) for batch in calls] == [5, 1, 1, 1]
    assert "photo.png: dcnn failed 3 times (out of cheese)" in rig.client.video(bad.id).error
    assert rig.client.video(good.id).state == STATE_READY

    decodes = sabotage(rig, DECODE, None, times=0)
    rig.client.retry(bad.id)
    rig.drain()
    assert (rig.client.video(bad.id).state, decodes) == (STATE_READY, [])


@pytest.mark.parametrize("outage", [OSError(28, "No space left on device"), OperationalError("", (), OSError("gone"))])
def test_an_outage_costs_no_attempt(rig, files, outage):
    video = rig.client.index(files[1]).video
    calls = sabotage(rig, CASCADE, outage, times=3)
    rig.drain()
    assert (rig.client.video(video.id).state, len(calls)) == (STATE_READY, 4)


def test_only_a_long_task_s_checkpoints_count_as_progress(rig, files):
    worker, counts = rig.workers[DCNN], []

    class Slow:
        def process(self, tasks):
            for seconds in (0, 30, 40):
                rig.skipped_seconds += seconds
                tasks[0].checkpoint()
                counts.append(REGISTRY.get_sample_value("rushes_long_task_checkpoints_total", {"stage": "dcnn"}))
            return worker.process(tasks)

    rig.workers[DCNN] = Slow()
    rig.client.index(files[1], profile="fast")
    rig.drain(DECODE, DCNN)
    assert [count - counts[0] for count in counts] == [0, 0, 1]


def test_a_malformed_task_is_set_aside_with_its_reason_and_blocks_nothing(rig, files):
    topic = rig.app.topics.tasks(DCNN, Lane.FRESH)
    rig.bus.publish([Message(topic, "", value) for value in (b"\xff\x00", b"[]", b"{}", b'{"runId":"a","chunk":-1}')])
    video = rig.client.index(files[1]).video
    rig.drain(DECODE)
    rig.drain()
    letters = [json.loads(message.value) for message in rig.bus.on(rig.app.topics.dead_letters)]
    assert [(letter["topic"], bool(letter["reason"])) for letter in letters] == [(topic, True)] * 4
    assert rig.client.video(video.id).state == STATE_READY


def test_a_new_concept_touches_no_embedding_and_the_old_results_serve_meanwhile(rig, files, clean):
    videos = [rig.client.index(file).video for file in files]
    rig.drain()
    redone = [sabotage(rig, stage, None, times=0) for stage in (DECODE, DCNN)]
    rig.client.add_concepts([Concept(name="Buck", description="a fat white cartoon rabbit by a burrow")])
    rig.client.reindex(videos[0].id)
    rig.drain(CASCADE)
    assert len(rig.client.search("a rabbit", rank_all=True)) == clean["rows"]
    assert "Buck" not in {concept.name for shot in rig.client.shots(videos[0].id) for concept in shot.concepts}

    rig.drain()
    assert redone == [[], []]
    assert [shot.concepts[0].name == "Buck" for shot in rig.client.shots(videos[0].id) if shot.concepts] == [0, 1, 0]
    after = rig.snapshot()
    assert (after["hits"], after["rows"], after["blobs"]) == (clean["hits"], clean["rows"], clean["blobs"] + 1)


def test_a_failed_reindex_leaves_the_video_searchable(rig, files, tmp_path):
    video = rig.client.index(shutil.copy(files[1], tmp_path)).video
    rig.drain()
    (tmp_path / files[1].name).unlink()
    rig.client.reindex(video.id, from_scratch=True)
    rig.drain()
    rig.reconciler.sweep()
    assert "no such file" in rig.client.video(video.id).error
    (hit,) = rig.client.search("a man in a car")
    assert rig.client.keyframe(hit.keyframe).startswith(b"\xff\xd8")


def test_a_lost_index_is_noticed_and_rebuilt_without_the_media(tmp_path, files, checkpoint):
    with Rig(tmp_path / "data") as rig:
        video = rig.client.index(shutil.copy(files[1], tmp_path)).video
        rig.drain()
    shutil.rmtree(tmp_path / "data" / "index")
    (tmp_path / files[1].name).unlink()
    with Rig(tmp_path / "data") as rig:
        assert rig.client.search("a man in a car", on_warning=(warnings := []).append) == []
        assert "Reindex" in warnings[0]
        rig.client.reindex(video.id)
        rig.drain()
        assert len(rig.client.search("a man in a car")) == 1


def test_an_index_from_an_older_backup_is_made_whole(rig, files, clean):
    for file in files:
        video = rig.client.index(file).video
    rig.drain()
    rig.app.tables.delete_runs([rig.app.catalog.videos.get(video.id).run.id])
    rig.reconciler.audit()
    assert rig.snapshot() == clean


def test_a_damaged_index_says_what_to_do_and_that_works_with_the_server_running(rig, files):
    rig.client.index(files[1])
    rig.drain()
    shutil.rmtree(next((rig.app.settings.data / "index").glob("*/data")))
    with pytest.raises(UnavailableError, match="index is damaged. Delete"):
        rig.client.search("a man in a car")
    shutil.rmtree(rig.app.settings.data / "index")
    rig.reconciler.audit()
    rig.drain()
    assert len(rig.client.search("a man in a car")) == 1


def test_a_reindex_leaves_fresh_work_in_its_lane(rig, files):
    video = rig.client.index(files[1]).video
    rig.client.add_concepts([Concept(name="new")])
    rig.client.reindex(video.id)
    assert rig.app.catalog.videos.get(video.id).run.lane is Lane.FRESH


def test_other_weights_under_the_model_s_name_are_refused(rig):
    rig.app.catalog.models.check(rig.app.settings.model, "other weights")
    with pytest.raises(ModelError, match="not those that this library was indexed with"):
        rig.client.search("a man")


def test_a_file_that_changes_in_the_queue_is_not_indexed_under_the_old_one_s_name(rig, files, tmp_path):
    video = rig.client.index(shutil.copy(files[0], tmp_path / "a.mp4")).video
    shutil.copy(files[1], tmp_path / "a.mp4")
    rig.drain()
    blocked = rig.client.video(video.id)
    assert (blocked.state, "holds other bytes" in blocked.error) == (STATE_BLOCKED, True)


@pytest.mark.slow
@pytest.mark.parametrize(("fate", "told"), [(signal.SIGSEGV, "crashed: Segmentation"), (signal.SIGSTOP, "no picture")])
def test_a_decoder_that_crashes_or_hangs_is_replaced(files, fate, told):
    decoders, others = ChildProcesses("rushes_services.decode.child", hung_after=5), set(psutil.Process().children())
    decoders.warm_up()
    (child,) = set(psutil.Process().children()) - others
    with pytest.raises(RuntimeError, match=told):
        list(decoders.run(Split(LocalFile(files[0])), lambda: child.is_running() and os.kill(child.pid, fate)))
    assert not child.is_running()
    assert list(decoders.run(Split(LocalFile(files[0])), lambda: None))[-1].info.duration == 4
    decoders.close()

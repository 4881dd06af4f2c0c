"""Each stage has its own state, holds back only what needs it, and drops no result that it cannot make again."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client import REGISTRY

from rushes.errors import MediaAwayError, ModelError, NotFoundError
from rushes.features.checkpoint import download
from rushes.store.catalog.records import Lane
from rushes.v1.video_pb2 import (
    PROFILE_FAST,
    PROFILE_FULL,
    STATE_BLOCKED,
    STATE_FAILED,
    STATE_READY,
    Playback,
)
from rushes.words.speech import models
from rushes_services.cli.output import stage_state
from rushes_services.pipeline.runner import Runner
from rushes_services.pipeline.stages import (
    CAPTIONS,
    CASCADE,
    DCNN,
    DECODE,
    INDEXER,
    OCR,
    PROXY,
    SPEECH,
    SUBTITLES,
    WORDS,
)
from rushes_services.platform.child_processes import ChildProcesses
from tests.footage import scene, write
from tests.pipeline.rig import Rig, sabotage, srt
from tests.soundtracks import track, with_banner

TINY = {"speech_model": "openai/whisper-tiny", "entity_model": "none"}
MADE_WITHOUT = dict.fromkeys(("speakers", "meaning", "words", "structure"), "warning")
AFTER_DCNN = dict.fromkeys(("cascade", "indexer", "shotsize", "crops", "framing", "structure", "events"), "waiting")
EVERY_WORD = {"screen", "speech", "subtitle"}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Three seconds that have a banner and a voice, and need a proxy."""
    pictures = with_banner(scene("car", 75), range(75), "Ada Lovelace")
    voice = track(3, at_0="The pension reform was delayed.")[None]
    return write(tmp_path_factory.mktemp("original") / "six.mkv", pictures, sound=[voice])


@pytest.fixture
def master(tmp_path, original):
    (tmp_path / "share").mkdir()
    srt(tmp_path / "share/six.de.srt", "Guten Abend.")
    return shutil.copy2(original, tmp_path / "share/six.mkv")


@pytest.fixture
def rig(tmp_path, checkpoint):
    with Rig(tmp_path / "data", **TINY) as rig:
        yield rig


def unusual(rig, video_id):
    """The state of each stage that is not simply done."""
    states = {stage.name: stage_state(stage) for stage in rig.client.video(video_id).stages}
    return {name: state for name, state in states.items() if state != "done"}


def reason(rig, video_id, name):
    return next(stage.reason for stage in rig.client.video(video_id).stages if stage.name == name)


def results(rig, video_id):
    """All that a person can get of a video, once the garbage has been swept."""
    rig.reconciler.sweep()
    try:
        proxy = b"".join(rig.client.read_proxy(video_id))
    except NotFoundError:
        proxy = None
    queries = ('"pension reform"', '"lovelace"', '"guten abend"')
    return {
        "lines": [(line.source, line.text) for line in rig.client.lines(video_id)],
        "found": {hit.sources[0] for query in queries for hit in rig.client.search(query)},
        "proxy": proxy,
        "scenes": len(rig.client.outline(video_id).scenes),
    }


def indexed(rig, path, **options):
    video_id = rig.client.index(path, **options).video.id
    rig.drain()
    return video_id


def test_a_stage_waits_then_runs_and_then_is_done(rig, master):
    video = rig.client.index(master).video
    assert set(unusual(rig, video.id).values()) == {"waiting"}
    assert [stage.name for stage in video.stages[:4]] == ["decode", "dcnn", "cascade", "indexer"]
    worker, seen = rig.workers[SPEECH], []

    class Onlooker:
        def process(self, tasks):
            seen.append(unusual(rig, video.id))
            return worker.process(tasks)

    rig.workers[SPEECH] = Onlooker()
    rig.drain()
    assert (seen[0]["speech"], seen[0]["words"], "decode" in seen[0]) == ("running", "waiting", False)
    assert (unusual(rig, video.id), results(rig, video.id)["found"]) == ({}, EVERY_WORD)


@pytest.mark.parametrize(
    ("stage", "states", "found"),
    [
        (PROXY, {"proxy": "failed"}, EVERY_WORD),
        (
            SPEECH,
            {"speech": "failed", "spelling": "waiting"} | MADE_WITHOUT,
            {"screen", "subtitle"},
        ),
        (
            OCR,
            {"ocr": "failed", "spelling": "warning"} | MADE_WITHOUT,
            {"speech", "subtitle"},
        ),
        (
            DCNN,
            {"dcnn": "failed"} | AFTER_DCNN,
            EVERY_WORD,
        ),
    ],
    ids=["proxy", "speech", "ocr", "dcnn"],
)
def test_a_failure_touches_only_what_needs_the_stage_and_a_retry_does_only_that(rig, master, stage, states, found):
    sabotage(rig, stage, ValueError("out of cheese"), times=3)
    video_id = indexed(rig, master)
    assert (rig.client.video(video_id).state, unusual(rig, video_id)) == (STATE_FAILED, states)
    assert "out of cheese" in reason(rig, video_id, stage.name)
    assert results(rig, video_id)["found"] == found
    rig.client.search('"never said"', on_warning=(warnings := []).append)
    assert ["searched only in part" in warning for warning in warnings] == ([] if stage is PROXY else [True])
    rig.reconciler.measure()
    assert REGISTRY.get_sample_value("rushes_stages", {"stage": stage.name, "state": "failed"}) == 1

    others = [sabotage(rig, other, None, times=0) for other in {DECODE, DCNN, PROXY, SPEECH, OCR} - {stage}]
    rig.client.retry(video_id)
    rig.drain()
    assert (rig.client.video(video_id).state, unusual(rig, video_id), any(others)) == (STATE_READY, {}, False)
    assert results(rig, video_id)["found"] == EVERY_WORD
    assert "pension reform" in rig.client.outline(video_id).chapters[0].keywords


def test_stages_whose_master_is_away_are_blocked_and_go_on_by_themselves(rig, master, tmp_path):
    video_id = indexed(rig, master, profile="fast")
    master.parent.rename(tmp_path / "away")
    rig.client.reindex(video_id, profile="full")
    rig.drain()
    video = rig.client.video(video_id)
    blocked = {name for name, state in unusual(rig, video_id).items() if state == "blocked"}
    assert video.state == STATE_BLOCKED
    assert blocked == {"proxy", "handcrafted", "captions", "speech", "ocr", "movement", "voices", "sounds"}
    assert "no such file" in reason(rig, video_id, "speech")
    assert results(rig, video_id)["found"] == {"screen", "subtitle"}  # The banner was read from a keyframe.
    assert [listed.id for listed in rig.client.videos(states=["blocked"])] == [video_id]

    run_id = rig.app.catalog.videos.get(video_id).run.id
    rig.wait(60)
    assert rig.app.catalog.videos.get(video_id).run.id == run_id
    (tmp_path / "away").rename(master.parent)
    rig.wait(60)
    assert (rig.client.video(video_id).state, unusual(rig, video_id)) == (STATE_READY, {})
    assert results(rig, video_id)["found"] == EVERY_WORD
    rig.reconciler.announce()
    kinds = [json.loads(message.value)["kind"] for message in rig.bus.on(rig.app.topics.announcements)]
    assert kinds[-2:] == ["KIND_BLOCKED", "KIND_COMPLETE"]


def test_a_video_whose_file_goes_before_it_is_decoded_waits_for_it(rig, master, tmp_path):
    video_id = rig.client.index(master, profile="fast").video.id
    master.rename(tmp_path / "tape")
    rig.drain()
    assert unusual(rig, video_id) == {"decode": "blocked"} | dict.fromkeys(
        ("dcnn", "cascade", "indexer", "events"), "waiting"
    )
    assert reason(rig, video_id, "cascade") == "It needs decode, which is blocked."
    shutil.copy(tmp_path / "tape", master)  # A restore gives it new times.
    rig.wait(60)
    assert rig.client.video(video_id).state == STATE_READY


def test_a_stage_whose_model_is_away_holds_nothing_else_up_and_goes_on_by_itself(tmp_path, master, checkpoint):
    with Rig(tmp_path / "data", speech_model=str(tmp_path / "whisper"), entity_model="none") as rig:
        video_id = indexed(rig, master)
        assert (rig.client.video(video_id).state, unusual(rig, video_id)["speech"]) == (STATE_BLOCKED, "blocked")
        assert "model folder" in reason(rig, video_id, "speech")
        assert results(rig, video_id)["found"] == {"screen", "subtitle"}
        rig.wait(60)
        assert rig.client.video(video_id).state == STATE_BLOCKED
        (tmp_path / "whisper").symlink_to(download(TINY["speech_model"], models.FILES))
        rig.wait(60)
        assert (unusual(rig, video_id), results(rig, video_id)["found"]) == ({}, EVERY_WORD)


def test_a_stage_that_is_blocked_again_and_again_is_tried_ever_more_rarely(rig, files):
    calls = sabotage(rig, CASCADE, ModelError("The model is away."), times=1000)
    indexed(rig, files[0], profile="fast")
    for _ in range(100):
        rig.wait(10)
    assert 4 <= len({tasks[0].run.id for tasks in calls}) <= 9


def test_the_tasks_of_a_stage_that_has_stopped_bring_no_more(rig, files):
    sabotage(rig, DCNN, ModelError("The model is away."), times=1000)
    rig.client.index(files[0])
    rig.drain(DECODE)
    assert [rig.step([DCNN]) for _ in range(2)] == [True, False]


def test_a_worker_gives_up_a_task_that_another_has_done(rig, files):
    video_id = rig.client.index(files[1]).video.id
    rig.drain(DECODE, DCNN, CASCADE, INDEXER)
    worker = rig.workers[CAPTIONS]

    class Second:
        def process(self, tasks):
            first = Runner(CAPTIONS, Lane.FRESH, worker, rig.app)
            with ThreadPoolExecutor(1) as other_thread:
                other_thread.submit(first.handle, rig.bus.on("rushes.captions.fresh")).result()
            raise MediaAwayError("there is no such file.")

    rig.workers[CAPTIONS] = Second()
    rig.drain()
    assert unusual(rig, video_id) == {}


@pytest.mark.parametrize("stage", [SUBTITLES, SPEECH, WORDS], ids=lambda stage: stage.name)
def test_a_stage_that_crashes_in_a_second_run_takes_nothing_away(rig, master, stage, monkeypatch):
    def crash(*_):
        raise RuntimeError("the decoder crashed: Killed")

    video_id = indexed(rig, master)
    before = results(rig, video_id)
    rig.client.reindex(video_id, from_scratch=True)
    rig.drain(DECODE, DCNN, CASCADE, INDEXER, PROXY, OCR, CAPTIONS, *{SUBTITLES, SPEECH} - {stage})
    monkeypatch.setattr(*(rig.app.texts, "put") if stage is WORDS else (ChildProcesses, "run"), crash)
    rig.drain()
    assert (unusual(rig, video_id)[stage.name], results(rig, video_id)) == ("failed", before)


def test_turning_speech_off_in_the_middle_of_a_run_keeps_the_transcript(tmp_path, master, checkpoint):
    with Rig(tmp_path / "data", **TINY) as rig:
        video_id = indexed(rig, master)
        rig.client.reindex(video_id, from_scratch=True)
    with Rig(tmp_path / "data", **TINY | {"speech_model": "none"}) as rig:
        rig.reconciler.republish()
        rig.drain()
        rig.wait(60)
        assert unusual(rig, video_id) == {"speech": "warning", "spelling": "warning"}
        assert results(rig, video_id)["found"] == EVERY_WORD


def test_a_video_that_never_served_keeps_its_keyframes_and_its_proxy_through_a_new_run(rig, tmp_path):
    sabotage(rig, DCNN, ValueError("out of cheese"), times=3)
    video_id = indexed(rig, write(tmp_path / "six.mkv", scene("bunny", 25)))
    proxy = results(rig, video_id)["proxy"]
    (tmp_path / "six.mkv").unlink()
    rig.client.reindex(video_id, from_scratch=True)
    rig.drain()
    assert results(rig, video_id)["proxy"] == proxy is not None
    rig.client.retry(video_id)
    rig.drain()
    assert [hit.video_id for hit in rig.client.search("a rabbit")] == [video_id]


def test_no_new_run_drops_what_it_cannot_make_again(tmp_path, master, checkpoint):
    # With decoders to spare, the proxy is left to its own stage.
    with Rig(tmp_path / "data", workers=4, **TINY) as rig:
        video_id = indexed(rig, master)
        before = results(rig, video_id)
        assert (before["found"], bool(before["proxy"])) == (EVERY_WORD, True)

        # The master goes to tape in the middle of a run that is to redo everything.
        rig.client.reindex(video_id, from_scratch=True)
        rig.drain(DECODE, DCNN, CASCADE, INDEXER)
        master.unlink()
        rig.drain()
        assert results(rig, video_id) == before
        assert "earlier result serves" in reason(rig, video_id, "proxy")

        for options in ({"profile": "fast"}, {"from_scratch": True}, {}):
            rig.client.reindex(video_id, **options)
            rig.drain()
            assert results(rig, video_id) == before, options
    for settings in ({"speech_model": "none", "proxies": "none"}, {"speech_languages": ["de"], "proxies": "all"}):
        with Rig(tmp_path / "data", **TINY | settings) as rig:
            rig.client.reindex(video_id)
            rig.drain()
            video = rig.client.video(video_id)
            assert (video.state, video.profile, results(rig, video_id)) == (STATE_READY, PROFILE_FULL, before), settings
            assert rig.client.playback(video_id).source == Playback.SOURCE_PROXY
    with Rig(tmp_path / "data", **TINY) as rig:
        rig.client.delete(video_id)
        rig.reconciler.sweep()
        assert rig.app.blobs.keys("videos") == []


def test_a_video_with_no_result_of_the_full_profile_may_still_be_made_fast(rig, master):
    video_id = rig.client.index(master).video.id
    rig.client.reindex(video_id, profile="fast")
    rig.drain()
    assert rig.client.video(video_id).profile == PROFILE_FAST


def test_a_lost_index_is_rebuilt_for_every_video_that_serves_whatever_its_state(rig, master, files, tmp_path):
    sabotage(rig, PROXY, ValueError("out of cheese"), times=3)
    failed = indexed(rig, master)
    blocked = indexed(rig, shutil.copy(files[1], tmp_path))
    (tmp_path / files[1].name).unlink()
    rig.client.reindex(blocked, from_scratch=True)
    rig.drain()
    shutil.rmtree(rig.app.settings.data / "index")
    rig.reconciler.audit()
    assert {hit.video_id for hit in rig.client.search("a man", rank_all=True)} == {failed, blocked}
    assert results(rig, failed)["found"] == EVERY_WORD
    assert [video.state for video in rig.client.videos()] == [STATE_FAILED, STATE_BLOCKED]

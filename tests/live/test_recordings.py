"""A recording can be searched, played, edited and exported while it runs, and ends as an ordinary video."""

import io
import zipfile

import av
import pytest

from rushes import Clip, Metadata
from rushes.errors import ModelError, NotFoundError
from rushes.search.searcher import Searcher
from rushes.store.catalog.leases import Lease
from rushes.text.terms import terms
from rushes.types.search import SearchScope
from rushes.v1.concepts_pb2 import Concept
from rushes.v1.editing_pb2 import Item
from rushes.v1.video_pb2 import STATE_INDEXING, STATE_READY, Playback
from rushes_services.api.saved import novelty
from rushes_services.api.saved.checker import SavedSearchChecker
from rushes_services.indexer.following import LiveSupervisor
from rushes_services.pipeline.live.capture import RecordingOverError
from rushes_services.pipeline.stages import DCNN, DECODE, FRAMING, OCR, VOICES
from rushes_services.platform import metrics
from tests.live.studio import ON_AIR, Feed, cuts, seal
from tests.pipeline.rig import Crash, Rig, sabotage

SAID = terms(
    "Good evening. The harbor bridge was closed this morning. Engineers found a crack in one of the towers. "
    "Traffic will be diverted through the tunnel until Friday."
)


def words(rig, video_id):
    return terms(
        " ".join(line.text for line in rig.client.annotations(video_id, "speech")).replace("harbour", "harbor")
    )


def test_a_recording_is_searched_edited_and_exported_as_it_runs_and_keeps_all_that_at_its_end(rig, bulletin):
    client = rig.client
    client.search('"crack"', save_as="cracks")
    feed = Feed(rig, bulletin)
    feed.play(6)

    video = client.video(feed.id)
    assert (video.state, video.recording.state, video.duration) == (STATE_INDEXING, "recording", 12)
    (hit,) = client.search('"found a crack"')
    assert 7 <= hit.moment < 9
    assert hit.air_time.ToMilliseconds() / 1000 == pytest.approx(ON_AIR + hit.moment, abs=0.01)
    assert client.search("Lindqvist", sources=["screen"])[0].start == pytest.approx(1, abs=0.5)
    rabbit = client.search("a cartoon rabbit", sources=["picture"])[0]
    assert (rabbit.video_id, rabbit.start) == (feed.id, 6)
    assert [turn.text for turn in client.annotations(feed.id, "speaker")][:1] == ["Anna Lindqvist"]
    SavedSearchChecker(rig.app).poll()
    assert [match.name for match in client.matches(after=0, follow=False)] == ["cracks"]

    client.update(feed.id, Metadata(title="Bridge"))
    client.change_edits(feed.id, "Marked", put=[Item(id="a", start=7, end=10, chapter={"title": "The towers"})])
    client.correct(feed.id, next(client.annotations(feed.id, "speech")), "Good evening, Gothenburg.")
    rig.reconciler.send_refreshes()
    rig.drain()
    assert len(client.search('"Gothenburg"')) == 1
    clips = [Clip(video=feed.id, start=7, end=10)]
    assert b"00:00:07:00 00:00:10:00" in b"".join(client.export_clips(clips, "edl"))
    with zipfile.ZipFile(io.BytesIO(b"".join(client.export_clips(clips, "clips")))) as archive:
        clip = av.open(archive.open(archive.namelist()[0]))
        assert (clip.streams.video[0].frames, clip.streams.video[0].metadata["timecode"]) == (75, "00:00:07:00")
    playback = client.playback(feed.id)
    assert (playback.source, playback.pieces) == (Playback.SOURCE_LIVE, 5)
    assert next(av.open(io.BytesIO(client.preview(feed.id, 4))).decode(video=0)).time == 8
    with pytest.raises(NotFoundError):
        client.preview(feed.id, 5)

    feed.play()
    feed.end()
    expected = [*SAID[:2], "gothenburg", *SAID[2:]]
    assert (cuts(rig, feed.id), words(rig, feed.id)) == ([0, 6, 12], expected)
    assert client.search("a cartoon rabbit", sources=["picture"])[0].end == 12

    seal(rig)
    video = client.video(feed.id)
    assert (video.state, video.recording.state, video.metadata.title) == (STATE_READY, "complete", "Bridge")
    assert (cuts(rig, feed.id), words(rig, feed.id)) == ([0, 6, 12], expected)
    assert [chapter.title for chapter in client.outline(feed.id).chapters] == ["The towers"]
    assert client.playback(feed.id).source == Playback.SOURCE_PROXY
    SavedSearchChecker(rig.app).poll()
    assert len(list(client.matches(after=0, follow=False))) == 1
    assert not [key for key in rig.app.blobs.keys() if "/segments/" in key or "/samples-" in key]  # noqa: SIM118


def test_stages_that_lose_their_memory_or_fall_behind_find_each_thing_once(tmp_path, checkpoint, bulletin):
    with Rig(tmp_path / "data", seed=1) as rig:
        feed = Feed(rig, bulletin)
        for count in (3, 1, 4, 2):
            feed.send(count)
            rig.drain()
            for stage in (DECODE, OCR, VOICES):
                rig.followers[stage].sessions.drop_idle(0)
        feed.end()
        assert (cuts(rig, feed.id), words(rig, feed.id)) == ([0, 6, 12], SAID)
        assert [line.text for line in rig.client.annotations(feed.id, "screen")] == ["Anna Lindqvist, Reporter"]
        assert rig.app.index.count() == sum(len(shot.keyframes) for shot in rig.client.shots(feed.id))


def test_a_decoder_that_dies_between_recording_a_chunk_and_publishing_it_loses_nothing(rig, silent):
    feed = Feed(rig, silent, "fast")
    real = rig.app.dispatch.tasks

    def fatal(tasks):
        tasks = list(tasks)
        if rig.crashes < 2 and [stage for stage, _, _ in tasks] == [DCNN]:
            raise Crash
        return real(tasks)

    rig.app.dispatch.tasks = fatal
    feed.play()
    feed.end()
    assert (rig.crashes, cuts(rig, feed.id)) == (2, [0, 3, 7])
    assert sorted({hit.start for hit in rig.client.search("a car", rank_all=True)}) == [0, 3, 7]


def test_recording_goes_on_while_a_stage_is_stuck_and_the_lag_is_measured_until_it_has_caught_up(rig, silent):
    def lag():
        supervisor.poll()
        return metrics.LIVE_LAG.labels("(call)", FRAMING.name)._value.get()

    supervisor = LiveSupervisor(rig.app)
    sabotage(rig, DCNN, ModelError("The hub is away."), times=1)
    feed = Feed(rig, silent, "fast")
    feed.play()
    video = rig.client.video(feed.id)
    assert (video.state, video.duration) == (STATE_INDEXING, 12)
    assert [stage.reason for stage in video.stages if stage.name == DCNN.name] == ["The hub is away."]
    assert lag() > 10

    rig.skipped_seconds += 60
    supervisor.poll()
    rig.drain()
    assert lag() < 1
    assert rig.client.search("a cartoon rabbit")[0].start == 3


def test_a_concept_is_raised_while_it_is_still_on_air_and_only_once(rig, silent):
    rig.client.add_concepts([Concept(name="a cartoon rabbit")])
    feed = Feed(rig, silent, "fast")
    feed.play(5)
    (raised,) = rig.client.matches(after=0, follow=False)
    assert (raised.name, raised.hit.start) == ("a cartoon rabbit", 3)
    feed.play()
    feed.end()
    seal(rig)
    assert [match.id for match in rig.client.matches(after=0, follow=False)] == [raised.id]


def test_the_live_results_serve_for_as_long_as_the_last_run_lacks_one_of_them(rig, silent):
    feed = Feed(rig, silent, "fast")
    feed.send()
    feed.end()
    worker = rig.workers[DCNN]
    sabotage(rig, DCNN, ModelError("The hub is away."), times=99)
    seal(rig)
    rig.workers[DCNN] = worker
    assert rig.client.video(feed.id).error
    assert rig.client.search("a cartoon rabbit")[0].start == 3
    rig.client.retry(feed.id)
    rig.drain()
    assert rig.client.video(feed.id).state == STATE_READY


def test_a_recorder_that_has_been_replaced_can_store_nothing(rig, silent):
    feed = Feed(rig, silent, "fast")
    feed.send(1)
    successor = Lease(feed.lease.name, "another", 60)
    assert not rig.app.catalog.leases.take(successor)
    rig.skipped_seconds += 61
    assert rig.app.catalog.leases.take(successor)
    with pytest.raises(RecordingOverError):
        feed.send(1)
    assert rig.client.video(feed.id).duration == 2


def test_deleting_a_recording_stops_it_and_leaves_nothing(rig, silent):
    feed = Feed(rig, silent, "fast")
    feed.play(4)
    feed.send(1)
    rig.client.delete(feed.id)
    rig.drain()
    rig.reconciler.sweep()
    assert (rig.app.blobs.keys(), rig.app.index.count()) == ([], 0)


def test_a_saved_search_looks_only_at_the_end_of_a_long_recording(rig, bulletin, monkeypatch):
    monkeypatch.setattr(novelty, "_CONTEXT_SECONDS", 1)
    queries = {"words": '"tunnel" OR "Good evening"', "pictures": "a cartoon rabbit OR a man talking in a car"}
    for name, query in queries.items():
        rig.client.search(query, save_as=name)
    searched, real = [], Searcher.search

    def search(self, *arguments):
        searched.append(real(self, *arguments))
        return searched[-1]

    monkeypatch.setattr(Searcher, "search", search)
    feed = Feed(rig, bulletin)
    for _ in range(10):
        feed.play(1)
        SavedSearchChecker(rig.app).poll()
    raised = [(match.name, int(match.hit.start)) for match in rig.client.matches(after=0, follow=False)]
    assert len(set(raised)) == len(raised)
    assert {("words", 0), ("pictures", 0), ("pictures", 6), ("words", 14)} <= set(raised)
    assert min(hit.start for _, hit in searched[-1].hits) == 6

    run_id = rig.app.catalog.videos.get(feed.id).run.id
    for since, count in ((11, 1), (19, 0)):
        assert len(rig.app.texts.search((), ["tunnel"], None, SearchScope(since={run_id: since}), 10)) == count

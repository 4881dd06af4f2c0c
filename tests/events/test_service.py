"""Events, logic, marks and standing detectors, with the real services and the real models."""

import io
import json
import shutil
from functools import partial

import pytest
from PIL import Image

from rushes import Filter, Kit, Label, mark
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.store.catalog.records import JobState
from rushes.v1.concepts_pb2 import Concept
from rushes.v1.detectors_pb2 import DETECTOR_KIND_CONCEPT, DETECTOR_KIND_EVENT, Job
from rushes_services.events.scoring import LibraryScorer
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, INDEXER
from rushes_services.platform import metrics
from tests.footage import BUNNY, black, frames, scene, swaying, write
from tests.pipeline.rig import Crash, Rig

RABBIT, DRIVER, STREET = "a cartoon rabbit", "a man talking in a car", "bicycles in a street"


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("events")
    for seed in range(12):
        way = ("across", "down")[seed % 2]
        write(folder / "clips" / f"{way}-{seed // 2}.mp4", swaying(way, 50, seed))
    write(folder / "story" / "first.mp4", scene("bunny", 50), scene("street", 100), scene("car", 50))
    write(folder / "story" / "second.mp4", scene("car", 60), scene("bunny", 40))
    nodding = (swaying("down", 75, seed) for seed in (20, 21, 24))
    shots = [scene("bunny", 50), *nodding, black(25), swaying("across", 100, 22)]
    write(folder / "new.mov", *shots, tags={"timecode": "10:00:00:00"})
    return folder


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, footage, checkpoint):
    """With the two ways of swaying trained."""
    with Rig(data := tmp_path_factory.mktemp("indexed")) as rig:
        for path in sorted(footage.glob("*/*.mp4")):
            rig.client.index(path, profile="fast")
        rig.drain()
        done(rig, rig.client.train_events(labels(footage), exhaustive=True))
    return data


@pytest.fixture
def rig(indexed, tmp_path):
    with Rig(shutil.copytree(indexed, tmp_path / "data")) as rig:
        yield rig


def labels(footage):
    events = {"across": "Shaking", "down": "Nodding"}
    return [Label(video=str(footage / f"clips/{way}-{n}.mp4"), event=events[way]) for way in events for n in range(4)]


def done(rig, job):
    rig.do_jobs()
    job = rig.client.wait_for_job(job.number)
    assert job.state == Job.STATE_DONE, job.error
    return job


def places(hits):
    return sorted((hit.path.rpartition("/")[2], round(hit.start, 2), round(hit.end, 2)) for hit in hits)


def motion_seconds():
    return metrics.MOTION_SECONDS.collect()[0].samples[0].value


def test_events_that_differ_only_in_motion_are_told_apart_and_found_across_chunks(rig, footage):
    assert [(one.name, one.parts) for one in rig.client.detectors(kind="event")] == [
        (name, ["keyframes", "motion"]) for name in ("Nodding", "Shaking")
    ]
    assert list(rig.client.detectors()) == []
    assert places(rig.client.search(event="nodding")) == [(f"down-{n}.mp4", 0, 2) for n in range(6)]
    assert places(rig.client.search("SHAKING")) == [(f"across-{n}.mp4", 0, 2) for n in range(6)]
    assert len(rig.client.search(event="nodding", by="video", rank_all=True)) == 14

    video = rig.client.index(footage / "new.mov", profile="fast").video
    rig.drain()
    nodding, shaking = rig.client.occurrences(video.id)
    assert [(one.text, one.start, one.end) for one in rig.client.annotations(video.id, "event")] == [
        (one.name, one.hit.start, one.hit.end) for one in (nodding, shaking)
    ]
    assert [(one.name, one.hit.timecode, one.hit.end) for one in (nodding, shaking)] == [
        ("Nodding", "10:00:02:00", 11),
        ("Shaking", "10:00:12:00", 16),
    ]
    assert [2 <= one.time < 11 and bool(rig.client.keyframe(one)) for one in nodding.hit.evidence] == [True] * 3
    assert places(rig.client.search(event="nodding", where=Filter(min_duration=5))) == [("new.mov", 2, 11)]
    assert places(rig.client.search(f"{RABBIT} THEN event:nodding THEN event:shaking")) == [("new.mov", 0, 16)]


def test_motion_is_extracted_once_and_outlives_a_reindex_and_the_master(rig, footage, tmp_path):
    copy = shutil.copy(footage / "new.mov", tmp_path)
    video = rig.client.index(copy, profile="fast").video
    rig.drain()
    before, expected = motion_seconds(), list(rig.client.occurrences(video.id))
    (tmp_path / "new.mov").unlink()
    rig.client.reindex(video.id)
    rig.drain()
    assert list(rig.client.occurrences(video.id)) == expected
    done(rig, rig.client.train_events(labels(footage), exhaustive=True))
    assert [one.name for one in rig.client.occurrences(video.id)] == ["Nodding", "Shaking"]
    assert motion_seconds() == before

    rig.client.delete(video.id)
    rig.reconciler.sweep()
    assert not rig.app.blobs.keys(f"videos/{video.id}")
    assert video.id not in {hit.video_id for hit in rig.client.search(event="nodding", rank_all=True)}
    assert list(rig.client.matches(after=0, follow=False)) == []


def test_a_master_that_has_gone_fails_neither_a_video_nor_a_job(rig, footage, tmp_path):
    video = rig.client.index(shutil.copy(footage / "new.mov", tmp_path), profile="fast").video
    rig.drain(DECODE)
    (tmp_path / "new.mov").unlink()
    rig.drain()
    assert rig.client.video(video.id).error == ""
    more = [Label(video=video.id, event="nodding", start="2", end="11")]
    (detector, _) = done(rig, rig.client.train_events(labels(footage) + more, exhaustive=True)).detectors
    assert "1 of the videos could not be read" in detector.warnings[0]


def test_a_job_reads_the_list_of_videos_once_however_many_batches_they_make(indexed, tmp_path, monkeypatch):
    listed = []

    def noted(*arguments):
        page = standing(*arguments)
        listed.extend(run.video_id for run in page)
        return page

    monkeypatch.setattr("rushes_services.events.service.LibraryScorer", partial(LibraryScorer, batch_seconds=0))
    with Rig(shutil.copytree(indexed, tmp_path / "data")) as rig:
        standing = rig.app.catalog.runs.unretired
        monkeypatch.setattr(rig.app.catalog.runs, "unretired", noted)
        done(rig, rig.client.describe_event("cycling", feedback=False))
        videos = {video.id for video in rig.client.videos()}
        assert sorted(listed) == sorted(videos)
        assert {hit.video_id for hit in rig.client.search(event="cycling", by="video", rank_all=True)} == videos


def test_the_library_s_motion_is_held_to_its_hours(indexed, footage, tmp_path):
    with Rig(shutil.copytree(indexed, tmp_path / "data"), motion_hours=0) as rig:
        done(rig, rig.client.roll_back(kind="event"))
        rig.client.index(footage / "new.mov", profile="fast")
        rig.drain()
        before = motion_seconds()
        done(rig, rig.client.roll_back(to=1, kind="event"))
        assert "new.mov" in [name for name, *_ in places(rig.client.search(event="nodding", rank_all=True))]
        assert motion_seconds() == before


@pytest.mark.parametrize("reached", range(4), ids=["queued", "decoded", "embedded", "indexed"])
def test_a_video_on_its_way_while_an_event_is_made_is_not_missed(rig, footage, reached):
    rig.client.delete_detector("nodding", kind="event")
    rig.client.delete_detector("shaking", kind="event")
    rig.client.index(footage / "new.mov", profile="fast")
    for stages in ([DECODE], [DCNN], [CASCADE, INDEXER])[:reached]:
        rig.drain(*stages)
    done(rig, rig.client.describe_event("cartoon", RABBIT, route="embedding"))
    rig.drain()
    assert places(rig.client.search(event="cartoon")) == [
        ("first.mp4", 0, 2),
        ("new.mov", 0, 2),
        ("second.mp4", 2.4, 4),
    ]


def test_a_described_event_shows_its_concepts_which_can_be_changed(rig):
    def describe(*words, **how):
        (detector,) = done(rig, rig.client.describe_event("E1", *words, **how)).detectors
        return detector, places(rig.client.search(event="e1", limit=2))

    rabbits = [("first.mp4", 0, 2), ("second.mp4", 2.4, 4)]
    detector, found = describe(Kit(title="A bunny wakes up", visual=["rabbit", "cartoon"], audio=["birdsong"]))
    assert (detector.parts, detector.brief.kit.audio, found) == (["embedding", "concepts"], ["birdsong"], rabbits)
    assert "rabbit" in [one.name for one in detector.concepts]
    assert "rabbit" in [one.name for one in rig.client.search(event="e1")[0].concepts]

    assert not rig.client.search("e1", rank_all=True)[0].evidence  # Only a trained event answers plain text.

    detector, found = describe("ein Zeichentrickhase auf einer Wiese")
    assert (detector.parts, found) == (["embedding"], rabbits)
    assert "only the embedding is used" in detector.warnings[0]

    detector, _ = describe(DRIVER, concepts={"Rabbits": 3}, route="concepts")
    found = places(rig.client.search(event="e1", limit=2, rank_all=True))
    assert ([(one.name, one.score) for one in detector.concepts], found) == ([("rabbit", 1)], rabbits)
    assert [one.version for one in done(rig, rig.client.roll_back(["e1"], kind="event")).detectors] == [3]


@pytest.mark.parametrize(
    ("name", "how", "message"),
    [
        ("--", {}, "needs a letter or a digit"),
        ("a", {"concepts": {"rabit": 1}}, "Did you mean rabbit"),
        ("a", {"concepts": {"rabbit": float("nan")}}, "must be above 0"),
        ("a", {"distance": "far"}, "Choose one of intersection"),
        ("a", {"words": "x" * 1001}, "the limit is 1,000"),
    ],
)
def test_a_wrong_description_is_refused_before_any_job(rig, name, how, message):
    with pytest.raises((InvalidArgumentError, NotFoundError), match=message):
        rig.client.describe_event(name, **how)
    assert len(list(rig.client.jobs())) == 1


def test_a_job_goes_on_after_a_crash_and_a_cancelled_one_leaves_nothing(rig):
    job, restore = (
        rig.client.describe_event("nodding", RABBIT, route="embedding"),
        rig.crash_after(rig.app.catalog.occurrences, "put"),
    )
    with pytest.raises(Crash):
        rig.do_jobs()
    restore()
    assert rig.app.catalog.jobs.get(job.number).state is JobState.SCORING
    assert len(rig.client.search(event="nodding")) == 6
    done(rig, job)
    assert len(rig.client.search(event="nodding")) == 2
    rig.client.cancel_job(rig.client.describe_event("later", route="embedding").number)
    rig.do_jobs()
    with pytest.raises(NotFoundError, match="no event 'later'"):
        rig.client.search(event="later")


def test_queries_with_order_and_logic(rig, footage):
    def found(text, **how):
        return places(rig.client.search(text, where=Filter(folder=str(footage / "story")), **how))

    assert found(f"{RABBIT} then {DRIVER} within 5 s") == [("first.mp4", 0, 8)]
    assert found(f"{RABBIT} then {DRIVER} within 3 s") == []
    assert found(f"{DRIVER} THEN concept:rabbit") == [("second.mp4", 0, 4)]
    assert found(f"{RABBIT} OR {STREET}") == [("first.mp4", 0, 2), ("first.mp4", 2, 6), ("second.mp4", 2.4, 4)]
    assert found(f"({RABBIT} OR {DRIVER}) NOT concept:rabbit") == [("first.mp4", 6, 8), ("second.mp4", 0, 2.4)]
    assert found(f"{RABBIT} AND concept:rabbit") == found(RABBIT)
    assert found(f"{RABBIT} AND {STREET}") == []
    assert found(f"{RABBIT} AND {STREET}", by="video") == [("first.mp4", 0, 2)]
    assert found(f"{RABBIT} NOT {STREET}", by="video") == [("second.mp4", 2.4, 4)]
    (hit,) = rig.client.search(f"{RABBIT} THEN {STREET}")
    assert [int(one.time > 2) for one in hit.evidence] == [0, 1]


def test_text_steers_a_search_by_picture(rig):
    both = Image.fromarray(scene("car", 1)[0])
    both.paste(Image.fromarray(frames(BUNNY)[30, :, 80:240]))
    both.save(photo := io.BytesIO(), "PNG")
    for text, starts in ((RABBIT, {0, 2.4}), (DRIVER, {6, 0})):
        hits = rig.client.search(text, image=photo.getvalue(), rank_all=True, limit=2)
        assert places(hits) == places(rig.client.search(text, limit=2))
        assert {round(hit.start, 2) for hit in hits} == starts
    with pytest.raises(InvalidArgumentError, match="only with plain text"):
        rig.client.search("a OR b", image=photo.getvalue())


def test_marks_rank_hits_anew(rig):
    first = rig.client.search(f"{RABBIT} or a driver", rank_all=True, limit=None)
    rabbit, driver = (next(h for h in first if "second" in h.path and (h.start > 0) == late) for late in (True, False))
    for right, wrong, expected in ((rabbit, driver, ("first.mp4", 0, 2)), (driver, rabbit, ("first.mp4", 6, 8))):
        hits = rig.client.search(
            f"{RABBIT} or a driver", marks=[mark(right, right=True), mark(wrong, right=False)], rank_all=True
        )
        assert [places([hit]) for hit in hits[:2]] == [places([right]), [expected]]
        assert places([wrong])[0] not in places(hits)
    events = rig.client.search(event="nodding")
    again = rig.client.search(event="nodding", marks=[mark(events[-1], right=True), mark(events[0], right=False)])
    assert (again[0].path, events[0].path in [hit.path for hit in again]) == (events[-1].path, False)


def test_each_new_video_is_checked_once_against_all_that_is_saved(rig, footage, indexed, tmp_path):
    def told(rig):
        rig.client.add_concepts([Concept(name="Our mascot", description=RABBIT)])
        video = rig.client.index(footage / "new.mov", profile="fast").video
        restore = rig.crash_after(rig.app.catalog.matches, "add")
        rig.drain()
        restore()
        rig.client.reindex(video.id, from_scratch=True)
        rig.client.reindex(footage / "story/first.mp4", from_scratch=True)
        rig.drain()
        rig.reconciler.announce()
        return list(rig.client.matches(after=0, follow=False))

    matches = told(rig)
    assert [(one.kind, one.name, one.version, one.hit.timecode) for one in matches] == [
        (DETECTOR_KIND_CONCEPT, "Our mascot", 0, "10:00:00:00"),
        (DETECTOR_KIND_EVENT, "Nodding", 1, "10:00:02:00"),
        (DETECTOR_KIND_EVENT, "Shaking", 1, "10:00:12:00"),
    ]
    assert [json.loads(message.value)["id"] for message in rig.bus.on("rushes.matches")] == [one.id for one in matches]
    assert list(rig.client.matches(after=matches[1].number, follow=False)) == matches[2:]
    with Rig(shutil.copytree(indexed, tmp_path / "other"), seed=1) as unruly:
        assert [one.id for one in told(unruly)] == [one.id for one in matches]


def test_marks_correct_an_event_of_words_until_they_are_enough_to_train_it(rig):
    first = rig.client.describe_event("cartoon", RABBIT, route="embedding", feedback=False, must_be_new=True)
    for taken in ("Cartoon", "nodding"):
        with pytest.raises(ConflictError, match="already an event"):
            rig.client.describe_event(taken, must_be_new=True)
    done(rig, first)
    wrong, kept = rig.client.search(event="cartoon")
    (detector,) = done(rig, rig.client.teach("cartoon", [mark(wrong, right=False)], kind="event")).detectors
    assert (detector.positives, detector.marks) == (0, 1)
    done(rig, rig.client.describe_event("cartoon", RABBIT, route="embedding", feedback=False, keep_labels=True))
    assert places(rig.client.search(event="cartoon")) == places([kept])

    right = [kept, *rig.client.search(DRIVER, limit=2)]
    job = rig.client.teach("cartoon", [mark(hit, right=True) for hit in right], kind="event")
    (detector,) = done(rig, job).detectors
    assert (detector.evaluation.right, detector.evaluation.wrong, detector.brief.kit.title) == (3, 1, RABBIT)
    hits = rig.client.search(event="cartoon")

    def is_found(marked):
        return any(hit.path == marked.path and hit.start < marked.end and marked.start < hit.end for hit in hits)

    assert list(map(is_found, [*right, wrong])) == [True, True, True, False]


def test_a_renamed_event_keeps_its_ranges_and_matches_and_goes_on_checking_new_videos(rig, footage, tmp_path):
    before = places(rig.client.search(event="nodding"))
    rig.client.index(footage / "new.mov", profile="fast")
    rig.drain()
    ids = [match.id for match in rig.client.matches(after=0, follow=False)]
    rig.client.rename_detector("nodding", "Saying yes", kind="event")
    assert places(rig.client.search(event="saying yes")) == sorted([*before, ("new.mov", 2, 11)])
    with pytest.raises(NotFoundError):
        rig.client.search(event="nodding")
    assert [label.absent for label in rig.client.labels("saying yes", kind="event")] == [True] * 4 + [False] * 4

    rig.client.index(write(tmp_path / "later.mp4", swaying("down", 75, 20), swaying("down", 75, 21)), profile="fast")
    rig.drain()
    matches = list(rig.client.matches(after=0, follow=False))
    assert [match.name for match in matches] == ["Saying yes", "Shaking", "Saying yes"]
    assert [match.id for match in matches[:2]] == ids

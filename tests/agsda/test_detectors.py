"""Training, scoring and swapping, with the real services and the real encoder."""

import shutil
import threading
from dataclasses import replace

import pytest
from PIL import Image

from rushes import Label
from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.learn.plan import Plan
from rushes.store.catalog.records import JobState
from rushes.v1.detectors_pb2 import Job, TrainingRecipe
from rushes.v1.video_pb2 import STATE_READY
from rushes_services.pipeline.stages import AGSDA, CASCADE, DCNN, DECODE, STACKING
from tests.footage import stills
from tests.pipeline.rig import Crash, Rig

NAME = "Studio B"  # which says nothing of what it shows


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return stills(tmp_path_factory.mktemp("stills"))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, photos, checkpoint):
    with Rig(data := tmp_path_factory.mktemp("indexed")) as rig:
        for path in (path for paths in photos.values() for path in paths):
            rig.client.index(path, profile="fast")
        rig.drain()
    return data


@pytest.fixture
def rig(indexed, tmp_path):
    with Rig(shutil.copytree(indexed, tmp_path / "data")) as rig:
        yield rig


def start(rig, examples, name=NAME, **recipe):
    labels = [Label(video=str(path), concept=name) for path in examples[::2]]
    return rig.client.train_concepts(labels, recipe=TrainingRecipe(**recipe))


def done(rig, job):
    rig.do_jobs()
    job = rig.client.wait_for_job(job.number)
    assert job.state == Job.STATE_DONE, job.error
    return job


def found(rig, name=NAME):
    return sorted((hit.path, hit.start) for hit in rig.client.search(concept=name, limit=None))


def at_start(paths):
    return [(str(path), 0) for path in sorted(paths)]


def test_three_examples_find_the_rest_in_the_archive_and_in_a_new_upload(rig, photos, files):
    (detector,) = done(rig, start(rig, photos["driver"])).detectors
    assert (detector.name, detector.version, detector.positives, detector.drawn) == (NAME, 1, 3, 22)
    assert found(rig) == found(rig, "studio  b") == at_start(photos["driver"])
    assert sorted(hit.path for hit in rig.client.search("STUDIO B")) == list(map(str, photos["driver"]))
    assert [one.version for one in rig.client.concepts() if one.name == NAME] == [1]

    video = rig.client.index(files[0]).video
    rig.drain()
    assert found(rig) == sorted([*at_start(photos["driver"]), (str(files[0]), 3.6)])
    tagged = [NAME in [tag.name for tag in shot.concepts] for shot in rig.client.shots(video.id)]
    assert tagged == [False, False, False, True]
    assert len(rig.client.search(concept=NAME, rank_all=True, limit=None)) == 28


def test_a_detector_overrules_the_built_in_concept_of_its_name(rig, photos):
    def tags(path):
        return [tag.name for shot in rig.client.shots(path) for tag in shot.concepts]

    assert "rabbit" in tags(photos["rabbit"][4])
    done(rig, start(rig, photos["driver"], "rabbit"))
    assert found(rig, "rabbits") == at_start(photos["driver"])
    assert ("rabbit" in tags(photos["rabbit"][4]), "rabbit" in tags(photos["driver"][1])) == (False, True)
    done(rig, rig.client.roll_back(["Rabbit"]))
    assert "rabbit" in tags(photos["rabbit"][4])


def test_versions_are_swapped_at_the_end_and_a_rollback_scores_what_came_since(rig, photos, files):
    done(rig, start(rig, photos["driver"]))
    second = start(rig, photos["rabbit"])
    rig.do_jobs(JobState.TRAINING)
    assert found(rig) == at_start(photos["driver"])
    done(rig, second)
    rig.client.index(files[0])
    rig.drain()
    assert found(rig) == sorted([*at_start(photos["rabbit"]), (str(files[0]), 1.2)])

    done(rig, rig.client.roll_back())
    assert found(rig) == sorted([*at_start(photos["driver"]), (str(files[0]), 3.6)])
    assert [(one.version, one.active) for one in rig.client.detectors(all_versions=True)] == [(2, False), (1, True)]
    done(rig, rig.client.roll_back([NAME], to=2))
    assert (str(files[0]), 1.2) in found(rig)
    with pytest.raises(NotFoundError, match="no version 7; it has 1, 2"):
        rig.client.roll_back([NAME], to=7)


def test_a_rollback_passes_over_a_version_that_was_rejected_and_waits_for_no_job(rig, photos):
    for _ in range(2):
        done(rig, start(rig, photos["driver"]))
    done(rig, rig.client.roll_back())
    third = start(rig, photos["rabbit"])
    for call in (rig.client.roll_back, lambda: rig.client.delete_detector(NAME)):
        with pytest.raises(InvalidArgumentError, match="Job 4 is still training"):
            call()
    done(rig, third)
    for version in (1, 0):
        assert [(one.name, one.version) for one in done(rig, rig.client.roll_back()).detectors] == [(NAME, version)]


def test_a_training_outlives_a_video_that_it_drew_from_the_library(rig, photos):
    get, readers = rig.app.blobs.get, threading.Lock()

    def delete_first(key):
        with readers:
            if "/dcnn-" in key and rig.app.blobs.get is delete_first:
                rig.app.catalog.intake.delete(doomed)
                rig.reconciler.sweep()
                rig.app.blobs.get = get
        return get(key)

    in_order = rig.app.catalog.videos.sample(rig.app.settings.model, 25)
    doomed, _ = [video.id for video in in_order if "driver" not in video.sources[0].path][-2:]
    job, rig.app.blobs.get = start(rig, photos["driver"]), delete_first
    assert done(rig, job).detectors[0].drawn == 21


@pytest.mark.parametrize("reached", range(4), ids=["queued", "decoded", "embedded", "tagged"])
def test_a_video_on_its_way_while_a_detector_is_trained_is_not_missed(rig, photos, files, reached):
    rig.client.index(files[0])
    for stage in (DECODE, DCNN, CASCADE)[:reached]:
        rig.drain(stage)
    done(rig, start(rig, photos["driver"]))
    rig.drain()
    assert found(rig) == sorted([*at_start(photos["driver"]), (str(files[0]), 3.6)])


def test_the_pipeline_and_the_job_give_the_same_scores_and_indexing_again_redoes_nothing(rig, photos, files):
    def scores():
        return {(h.path, h.start): h.score for h in rig.client.search(concept=NAME, rank_all=True, limit=None)}

    video = rig.client.index(files[0]).video
    rig.drain()
    done(rig, start(rig, photos["driver"], stages=["encoder", "orb-rgb"], combiner="late-fusion", temporal=True))
    by_the_job = scores()
    assert rig.client.index(files[0]).video.state == STATE_READY
    rig.client.reindex(video.id)
    assert rig.bus.on(rig.app.topics.tasks(AGSDA, "backfill"))
    rig.drain(AGSDA, CASCADE)
    assert rig.bus.on(rig.app.topics.tasks(STACKING, "backfill"))
    rig.drain()
    assert scores() == pytest.approx(by_the_job, abs=1e-3)


def test_scoring_decodes_nothing_and_describes_only_the_keyframes_that_survive(rig, photos):
    def described():
        return list((rig.app.settings.data / "blobs").glob("videos/*/decode-*/*.safetensors"))

    labels = [Label(video=str(path), concept=NAME) for path in photos["driver"][::2]]
    job = rig.client.train_concepts(labels, recipe=TrainingRecipe(stages=["encoder", "orb"], combiner="late-fusion"))
    rig.do_jobs(JobState.TRAINING)
    key = rig.app.catalog.jobs.get(job.number).key
    rig.app.model_store.store(key, replace(rig.app.model_store.model(key), plans=(Plan((0, 1), (0.5,)),)))
    assert len(described()) == 3 * 25
    for kept in described():
        kept.unlink()
    done(rig, job)
    assert not rig.bus.messages
    assert {kept.parts[-3] for kept in described()} == {rig.client.video(path).id for path in photos["driver"]}
    assert found(rig) == at_start(photos["driver"])


@pytest.mark.parametrize("stage", ["timm/resnet18.a1_in1k:classes", "timm/resnet18.a1_in1k:tuned"])
def test_a_timm_network_can_be_the_only_stage(rig, photos, stage):
    for path in (*photos["street0"], *photos["street1"], *photos["street2"][2:]):
        rig.client.delete(path)
    (detector,) = done(rig, start(rig, photos["driver"], stages=[stage])).detectors
    assert detector.parts == [stage]
    best = rig.client.search(concept=NAME, rank_all=True, limit=5)
    assert sorted(hit.path for hit in best) == list(map(str, photos["driver"]))


def test_a_training_that_fails_or_is_cancelled_leaves_the_old_detector_and_nothing_else(rig, photos, tmp_path):
    done(rig, start(rig, photos["driver"]))
    blobs = rig.app.blobs.keys()
    too_few, no_network = start(rig, photos["rabbit"][:3]), start(rig, photos["rabbit"], stages=[str(tmp_path)])
    late = start(rig, photos["rabbit"])
    rig.do_jobs(JobState.TRAINING)
    rig.client.cancel_job(late.number)
    rig.do_jobs()
    assert "Label 1: 'Studio B' has too few examples: 2" in rig.client.wait_for_job(too_few.number).error
    assert "is not a timm network" in rig.client.wait_for_job(no_network.number).error
    assert [job.state for job in rig.client.jobs()] == [Job.STATE_CANCELLED, *[Job.STATE_FAILED] * 2, Job.STATE_DONE]
    assert found(rig) == at_start(photos["driver"])
    rig.reconciler.sweep()
    assert sorted(rig.app.blobs.keys()) == sorted(blobs)


def test_a_network_that_cannot_be_fetched_fails_the_training_that_names_it(rig, photos, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    job = start(rig, photos["driver"], stages=["timm/misspelt"])
    rig.do_jobs()
    assert "timm/misspelt is not on this machine" in rig.client.wait_for_job(job.number).error


def test_labels_that_are_wrong_are_refused_at_once_by_their_rows(rig, photos, tmp_path):
    Image.new("RGB", (9, 9), "red").save(waiting := tmp_path / "waiting.png")
    rig.client.index(waiting)
    labels = [
        Label(video="/nowhere.mp4", concept=NAME, origin="line 2"),
        Label(video="/nowhere.mp4", concept=NAME, origin="line 3"),
        Label(video=str(photos["driver"][0]), concept=NAME, start="9", origin="line 4"),
        Label(video=str(waiting), concept=NAME, origin="line 5"),
    ]
    expected = (
        "^line 2: /nowhere.mp4 is not in the library[^:]*line 4: 9 is not in the video.*line 5: .* not indexed yet"
    )
    with pytest.raises(InvalidArgumentError, match=expected):
        rig.client.train_concepts(labels)
    assert not list(rig.client.jobs())


@pytest.mark.parametrize("step", ["storing the model", "recording it", "writing scores", "losing the bus"])
def test_a_job_goes_on_after_a_crash(rig, photos, step):
    job = start(rig, photos["driver"])
    if step == "losing the bus":
        rig.bus.messages.clear()
        rig.new_reconciler().republish()
    else:
        app = rig.app
        steps = {"storing the model": (app.model_store, "store"), "recording it": (app.catalog.jobs, "trained")}
        mend = rig.crash_after(*steps.get(step, (app.detections, "put")))
        with pytest.raises(Crash):
            rig.do_jobs()
        mend()
    done(rig, job)
    assert found(rig) == at_start(photos["driver"])


def test_a_training_that_kills_its_process_three_times_is_given_up(rig, photos):
    def die(*_):
        raise Crash

    job, rig.app.model_store.training_spec = start(rig, photos["driver"]), die
    for _ in range(3):
        with pytest.raises(Crash):
            rig.do_jobs()
    rig.do_jobs()
    assert "died 3 times" in rig.client.wait_for_job(job.number).error


def test_lost_scores_are_made_again_and_those_of_deleted_videos_and_detectors_are_swept(rig, photos):
    (detector,) = done(rig, start(rig, photos["driver"])).detectors
    rig.app.detections.drop_all_but(set)
    rig.reconciler.audit()
    rig.drain()
    rig.client.delete(photos["driver"][1])
    assert found(rig) == at_start(set(photos["driver"]) - {photos["driver"][1]})
    rig.reconciler.sweep()
    assert rig.app.detections.rows_by_run(detector.model).total() == 24

    rig.client.delete_detector(NAME)
    with pytest.raises(NotFoundError):
        found(rig)
    rig.app.catalog.garbage.expedite_deletion(f"detectors/{detector.model}")
    rig.reconciler.wind_up()
    assert (rig.app.blobs.keys("detectors"), [name for name in rig.app.tables.names() if "detections" in name]) == (
        [],
        [],
    )


def marks(rig, right=(), wrong=()):
    return [Label(video=rig.client.video(path).id, absent=path in wrong) for path in (*right, *wrong)]


def labelled(rig, name=NAME):
    return sorted((rig.client.video(label.video).path, label.absent) for label in rig.client.labels(name))


def test_overlapping_teachings_keep_each_other_s_marks_in_whatever_order_they_are_delivered(rig, photos):
    drivers, rabbit = photos["driver"], photos["rabbit"][0]
    first = rig.client.teach(NAME, marks(rig, drivers[:3]), allow_missing=True)
    cancelled = rig.client.teach(NAME, marks(rig, photos["street0"][:1]))
    second = rig.client.teach("studio b", marks(rig, [rabbit]), request_id="once")
    assert rig.client.teach("studio b", marks(rig, [rabbit]), request_id="once").number == second.number
    third = rig.client.teach(NAME, marks(rig, wrong=drivers[3:4]))
    rig.client.cancel_job(cancelled.number)
    rig.bus.messages.reverse()
    (detector,) = done(rig, third).detectors
    assert [version.version for version in rig.client.detectors(all_versions=True)] == [4, 3, first.number]
    assert labelled(rig) == sorted([*((str(path), False) for path in (*drivers[:3], rabbit)), (str(drivers[3]), True)])
    assert (detector.name, detector.evaluation.comparison.examples, list(detector.warnings)) == (NAME, 4, [])

    # Neither mark is one that the classifier would agree with, and both outlast new scoring.
    rig.client.reindex(drivers[3], from_scratch=True)
    rig.drain()
    paths = {path for path, _ in found(rig)}
    assert (str(rabbit) in paths, str(drivers[3]) in paths, str(drivers[4]) in paths) == (True, False, True)
    remarked = rig.client.search(concept=NAME, marks=marks(rig, drivers[4:]), rank_all=True, limit=None)
    assert str(drivers[3]) not in [hit.path for hit in remarked]

    done(rig, rig.client.teach(NAME, marks(rig, drivers[3:4]), removed=marks(rig, [rabbit])))
    assert labelled(rig) == [(str(path), False) for path in drivers[:4]]
    assert found(rig) == at_start(drivers)


def test_a_label_is_taken_away_by_the_same_moment_that_it_was_given_by(rig, photos, files):
    video = rig.client.index(files[0]).video
    rig.drain()
    moment = Label(video=video.id, start="0.5", absent=True)
    done(rig, rig.client.teach(NAME, [*marks(rig, photos["driver"]), moment], allow_missing=True))
    assert (str(files[0]), True) in labelled(rig)
    done(rig, rig.client.teach(NAME, [], removed=[moment]))
    assert labelled(rig) == [(str(path), False) for path in sorted(photos["driver"])]


def test_a_deleted_video_blocks_neither_a_search_nor_a_training(rig, photos):
    given = marks(rig, photos["driver"])
    rig.client.delete(photos["driver"][0])
    hits = rig.client.search("a picture", marks=given, on_warning=(warnings := []).append)
    assert sorted(hit.path for hit in hits[:4]) == list(map(str, photos["driver"][1:]))
    job = rig.client.teach(NAME, given, allow_missing=True)
    assert list(job.warnings) == warnings == ["1 mark was left out, since its video is no longer in the library."]
    rig.client.delete(photos["driver"][1])
    (detector,) = done(rig, job).detectors
    assert (detector.positives, "1 of the labels could not be used" in detector.warnings[0]) == (3, True)
    (detector,) = done(rig, rig.client.teach(NAME, marks(rig, wrong=photos["rabbit"][:1]))).detectors
    assert (detector.evaluation.right, detector.evaluation.wrong, list(detector.warnings)) == (3, 1, [])


def test_a_renamed_concept_keeps_its_hits_labels_and_versions_and_frees_the_built_in_name(rig, photos):
    done(rig, start(rig, photos["driver"], "rabbit"))
    other = start(rig, photos["street0"], "Street")
    with pytest.raises(InvalidArgumentError, match="Job 2 is still training, for “Street”"):
        rig.client.rename_detector("rabbit", "street")
    rig.client.rename_detector("RABBIT", 'The "Driver"')
    done(rig, other)
    with pytest.raises(ConflictError, match="Another concept is named"):
        rig.client.rename_detector("street", 'the "driver"')
    with pytest.raises(NotFoundError, match="renamed or deleted"):
        rig.client.teach("rabbit", marks(rig, photos["driver"][1:2]))
    assert sorted(hit.path for hit in rig.client.search('concept:"The ""Driver"""')) == list(map(str, photos["driver"]))
    assert {path for path, _ in found(rig, "rabbit")} <= set(map(str, photos["rabbit"]))
    assert [detector.name for detector in rig.client.wait_for_job(1).detectors] == ['The "Driver"']

    (detector,) = done(rig, rig.client.teach('the "driver"', marks(rig, photos["driver"][1:2]))).detectors
    assert (detector.positives, detector.evaluation.comparison.version) == (4, 1)
    assert [detector.version for detector in done(rig, rig.client.roll_back(['the "driver"'])).detectors] == [1]

"""Routine work follows what has changed, and work on the whole library is shared."""

import shutil
from unittest import mock

import pytest

from rushes import Label
from rushes.store.catalog.activity import SETTLING_SECONDS
from rushes.store.catalog.job_parts import LEASE_SECONDS, Part
from rushes.store.catalog.records import JobState
from rushes.types.detectors import Kind
from rushes.v1.detectors_pb2 import Job
from rushes_services.indexer.scoring import LibraryScorer
from rushes_services.pipeline.scoring import SharedScoring
from rushes_services.pipeline.stages import WORDS
from tests.footage import stills
from tests.pipeline.rig import Crash, Rig, srt


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, checkpoint):
    photos = stills(tmp_path_factory.mktemp("stills"))
    with Rig(data := tmp_path_factory.mktemp("indexed")) as rig:
        for path in (path for paths in photos.values() for path in paths):
            rig.client.index(path, profile="fast")
        rig.drain()
    return data, photos


@pytest.fixture
def rig(indexed, tmp_path):
    with Rig(shutil.copytree(indexed[0], tmp_path / "data")) as rig:
        rig.skipped_seconds = 2 * SETTLING_SECONDS
        yield rig


def spy_on(owner, method, monkeypatch):
    real, calls = getattr(owner, method), []
    monkeypatch.setattr(owner, method, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def test_an_audit_and_a_count_read_only_what_has_changed(rig, files, monkeypatch):
    for _ in range(2):  # The second has the hour's spot check.
        rig.reconciler.audit()
    rig.reconciler.measure()
    checked = spy_on(rig.app.index, "rows_by_run", monkeypatch)
    counted = spy_on(rig.app.catalog.runs, "count_by_state", monkeypatch)
    rig.reconciler.audit()
    rig.reconciler.measure()
    assert (checked, counted) == ([], [])

    video = rig.client.index(files[1], profile="fast").video
    rig.drain()
    rig.reconciler.audit()
    assert [set(runs) for (runs,) in checked] == [{rig.client.video(video.id).run_id}]


def test_an_index_from_a_backup_gets_what_came_since_and_loses_what_has_gone(rig, files, indexed, tmp_path):
    index = rig.app.settings.data / "index"
    for _ in range(2):
        rig.reconciler.audit()
    shutil.copytree(index, tmp_path / "backup")
    rig.client.index(files[1], profile="fast")
    rig.client.delete(indexed[1]["rabbit"][0])
    rig.drain()
    rig.reconciler.sweep()
    rig.skipped_seconds += 2 * SETTLING_SECONDS
    rig.reconciler.audit()
    expected = rig.app.index.rows_by_run()

    shutil.rmtree(index)
    shutil.copytree(tmp_path / "backup", index)
    with Rig(rig.app.settings.data) as restarted:
        restarted.skipped_seconds = rig.skipped_seconds
        assert restarted.app.index.rows_by_run() != expected
        restarted.reconciler.audit()
        assert restarted.app.index.rows_by_run() == expected


def test_a_lost_table_is_filled_though_a_new_video_has_made_it_again(rig, files):
    for _ in range(2):
        rig.reconciler.audit()
    keyframes = rig.app.index.count()
    rig.app.tables.drop(rig.app.index.table)
    rig.client.index(files[1], profile="fast")
    rig.drain()
    rig.reconciler.audit()
    assert rig.app.index.count() == keyframes + 1


def test_while_a_lost_index_is_filled_again_a_search_says_so(rig, monkeypatch):
    def warnings():
        said = []
        rig.client.search("a rabbit", on_warning=said.append)
        return " ".join(said)

    monkeypatch.setattr("rushes.store.index.bookmark._REMEMBERED_SECONDS", 0)
    shutil.rmtree(rig.app.settings.data / "index", ignore_errors=True)
    put = rig.app.index.put

    def put_some(batches):
        put(batches[:3])
        raise Crash

    with mock.patch.object(rig.app.index, "put", put_some), pytest.raises(Crash):
        rig.reconciler.audit()
    assert "being filled again" in warnings()
    rig.reconciler.audit()
    assert warnings() == ""


def test_a_writer_that_was_held_up_does_not_put_old_words_back(rig, files, tmp_path, monkeypatch):
    programme = shutil.copy(files[0], tmp_path)
    srt(tmp_path / "programme.srt", "The minister opens a bridge.")
    video = rig.client.index(programme).video
    put = rig.app.texts.put

    def put_after_a_correction(placed, editions):
        monkeypatch.undo()
        (line,) = rig.client.annotations(video.id, "subtitle")
        rig.client.correct(video.id, line, "The minister opens a tunnel.")
        rig.bus.messages[:] = [message for message in rig.bus.messages if b"refresh" not in message.value]
        put(placed, editions)

    monkeypatch.setattr(rig.app.texts, "put", put_after_a_correction)
    rig.drain()
    assert (video.id, WORDS.name) in rig.app.catalog.refreshes.pending()  # So no refresh has done this.
    assert [len(rig.client.search(f'"opens a {word}"')) for word in ("bridge", "tunnel")] == [0, 1]


@pytest.mark.parametrize("count", [1, 3, 256, 2000])
def test_parts_cover_every_run_once(count):
    parts = [Part(1, "model", number, count) for number in range(count)]
    assert [part.after for part in parts] == ["", *(part.through for part in parts[:-1])]
    assert [part.after for part in parts] == sorted({part.after for part in parts})
    assert parts[-1].through == ""


def test_helpers_share_a_scoring_and_the_part_of_one_that_dies_is_taken_over(rig, indexed, monkeypatch):
    monkeypatch.setattr("rushes_services.pipeline.scoring.VIDEOS_IN_A_PART", 5)
    drivers, app, scored, progress = indexed[1]["driver"], rig.app, {"leader": [], "helper": []}, []
    job = rig.client.train_concepts([Label(video=str(path), concept="Studio B") for path in drivers[::2]])
    rig.do_jobs(JobState.TRAINING)

    def worker(name):
        def score(key, runs, report):
            scored[name] += [run.id for run in runs]
            LibraryScorer(app).score(key, runs, report)

        return SharedScoring(app, Kind.CONCEPT, "Scoring", score)

    def announce(step, share):
        if not progress:
            worker("helper").help(rig.bus.on(app.topics.job_parts(Kind.CONCEPT))[:2])
            app.catalog.job_parts.take(job.number, as_leader=False)  # This one dies.
        if progress[-1:] == [share] and share >= 0.8:
            rig.skipped_seconds += LEASE_SECONDS
        progress.append(share)

    worker("leader").lead(app.catalog.jobs.get(job.number), announce)
    assert rig.client.wait_for_job(job.number).state == Job.STATE_DONE
    assert scored["helper"]
    assert sorted(scored["helper"] + scored["leader"]) == sorted(app.index.rows_by_run())
    assert progress == sorted(progress)
    assert sorted(hit.path for hit in rig.client.search(concept="Studio B")) == sorted(map(str, drivers))

"""Jobs and detectors in the catalog, in SQLite and in PostgreSQL."""

# ruff: noqa: F811

import pytest

from rushes.errors import ConflictError, InvalidArgumentError, NotFoundError
from rushes.store.catalog.history import Editor
from rushes.store.catalog.matches import Finding
from rushes.store.catalog.occurrences import Occurrence
from rushes.types.detectors import DetectorSummary, Kind
from rushes.types.hits import SegmentHit
from tests.store.test_catalog import admit, catalog, finish, location  # noqa: F401


def start(catalog, key, *names, author="Ann", request_id="", **options):
    return catalog.jobs.start_training(key, Kind.EVENT, names, Editor(author, request_id=request_id), **options)


def complete(catalog, job):
    summaries = [DetectorSummary(name, column, 3, 3, 0, 1, 1, ()) for column, name in enumerate(job.names)]
    catalog.jobs.trained(job, "model", summaries)
    catalog.jobs.finish(catalog.jobs.get(job.number))


def test_only_the_jobs_for_one_detector_wait_for_each_other(catalog):
    first, other = start(catalog, "a", "Flood", "Fire"), start(catalog, "b", "Snow")
    second = start(catalog, "c", "FIRE", request_id="once")
    assert start(catalog, "d", "FIRE", request_id="once", must_be_new=True) == second
    assert list(map(catalog.jobs.must_wait, (first, other, second))) == [False, False, True]
    with pytest.raises(ConflictError):
        start(catalog, "e", "snow", must_be_new=True)
    complete(catalog, first)
    assert (catalog.jobs.following(first), catalog.jobs.must_wait(second)) == ([second], False)
    with pytest.raises(InvalidArgumentError, match="still training, for “FIRE”"):
        catalog.events.remove("fire")
    assert len(catalog.events.remove("flood")) == 1


def test_a_requests_id_holds_only_for_its_caller_and_its_detector(catalog):
    first = start(catalog, "a", "Flood", request_id="1")
    others = [start(catalog, "b", "Flood", author="Bo", request_id="1"), start(catalog, "c", "Fire", request_id="1")]
    assert [job.key for job in others] == ["b", "c"]
    assert start(catalog, "d", "flood", request_id="1") == first


def test_marks_for_a_detector_that_has_just_been_renamed_make_no_second_one(catalog):
    complete(catalog, start(catalog, "a", "Flood"))
    catalog.events.rename("Flood", "High water")
    with pytest.raises(NotFoundError, match="renamed or deleted"):
        start(catalog, "b", "Flood", must_exist=True)
    assert start(catalog, "c", "high water", must_exist=True).key == "c"


def test_what_a_detector_has_found_and_will_find_follows_it_to_a_new_name(catalog):
    video = admit(catalog).video
    finish(catalog, video.run)
    folder = next(iter(video.run.folders.values()))
    complete(catalog, job := start(catalog, "a", "Flood", "Fire"))

    def occurrence(name, start=0.0):
        return Occurrence(name, 0.9, SegmentHit(video.run.id, video.id, "", start, "", start, start + 1, ""))

    def found():
        return [
            (seen.name, seen.hit.start) for _, seen in catalog.occurrences.within(folder, catalog.events.active(), 0)
        ]

    catalog.occurrences.put("a", {folder: [occurrence("Flood"), occurrence("Fire")]})
    catalog.matches.add(video, [Finding(kind, job.number, occurrence("Flood")) for kind in (Kind.EVENT, Kind.CONCEPT)])
    catalog.events.rename("flood", "High water")
    catalog.events.rename("fire", "Flood")
    assert found() == [("Flood", 0), ("High water", 0)]
    assert [match.finding.occurrence.name for match in catalog.matches.after(0, 9)] == ["High water", "Flood"]
    assert catalog.matches.add(video, [Finding(Kind.EVENT, job.number, occurrence("High water"))]) == []

    catalog.occurrences.put("a", {folder: [occurrence("Flood", 1), occurrence("Fire", 2)]})  # as the model names them
    assert found() == [("High water", 1), ("Flood", 2)]

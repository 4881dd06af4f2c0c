"""Jobs and detectors in the catalog, in SQLite and in PostgreSQL."""

# ruff: noqa: F811

import pytest

from rushes.errors import ConflictError, InvalidArgumentError
from rushes.store.catalog.matches import Finding
from rushes.store.catalog.occurrences import Occurrence
from rushes.types.detectors import DetectorSummary, Kind
from rushes.types.hits import SegmentHit
from tests.store.test_catalog import admit, catalog, finish, location  # noqa: F401


def start(catalog, key, *names, **options):
    return catalog.jobs.start_training(key, Kind.EVENT, names, "", **options)


def complete(catalog, job):
    summaries = [DetectorSummary(name, column, 3, 3, 0, 1, 1, ()) for column, name in enumerate(job.names)]
    catalog.jobs.trained(job, "model", summaries)
    catalog.jobs.finish(catalog.jobs.get(job.number))


def test_only_the_jobs_for_one_detector_wait_for_each_other(catalog):
    first, other = start(catalog, "a", "Flood", "Fire"), start(catalog, "b", "Snow")
    second = start(catalog, "c", "FIRE", request_id="once")
    assert start(catalog, "d", "FIRE", request_id="once", new=True) == second
    assert list(map(catalog.jobs.must_wait, (first, other, second))) == [False, False, True]
    with pytest.raises(ConflictError):
        start(catalog, "e", "snow", new=True)
    complete(catalog, first)
    assert (catalog.jobs.following(first), catalog.jobs.must_wait(second)) == ([second], False)
    with pytest.raises(InvalidArgumentError, match="still training, for “FIRE”"):
        catalog.events.remove("fire")
    assert len(catalog.events.remove("flood")) == 1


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

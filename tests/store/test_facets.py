"""Languages and people in the catalog, and the queue that keeps them up to date."""

from datetime import date

from rushes.store.catalog.facets import NamedHit, WordFacets
from rushes.store.catalog.records import Lane, VideoFilter
from rushes.types.dates import PartialDate
from rushes.types.facets import NamedRange, RangeKind, VideoFacets
from rushes.types.hits import SegmentHit
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from tests.store.test_catalog import RESCORED, admit, catalog, finish, location  # noqa: F401

PERSON = RangeKind.PERSON


def indexed(catalog, path, name, languages, **metadata):  # noqa: F811
    """Return the run of a new video, in whose first four seconds a person is."""
    run = admit(catalog, path, path, **metadata).video.run
    finish(catalog, run)
    (number,) = catalog.facets.queued(10)
    hit = SegmentHit(run.id, run.video_id, "", 1, "", 0, 4, "", sources=("banner",))
    catalog.facets.put({number: WordFacets(languages, [NamedHit(PERSON, name, 0.9, hit)])})
    return run


def test_a_scope_sees_the_facets_of_its_own_videos_until_they_are_deleted(catalog):  # noqa: F811
    facets = catalog.facets
    ours = indexed(catalog, "/a.mp4", "Ada Byron", ["de", "en"], fields={"Desk": "Köln"})
    theirs = indexed(catalog, "/b.mp4", "Lord Byron", ["en"], transmission_date=PartialDate("2021-01-01"))
    scope = SearchScope({ours.id})
    expected = VideoFacets(
        date(2020, 1, 2),
        ["/a.mp4"],
        {"Desk": "Köln"},
        ["de", "en"],
        [NamedRange(PERSON, "Ada Byron", 0, 4)],
        date(2020, 1, 2),
    )
    assert facets.of_runs([ours.id, theirs.id], scope) == {ours.id: expected}
    assert facets.longer_names(PERSON, "BYRON", WHOLE_LIBRARY) == ["Ada Byron", "Lord Byron"]
    assert (facets.longer_names(PERSON, "byron", scope), facets.longer_names(PERSON, "yron", scope)) == (
        ["Ada Byron"],
        [],
    )
    assert [len(facets.hits_on(PERSON, [name], scope, 9)) for name in ("ADA  BYRON", "Lord Byron")] == [1, 0]
    assert facets.runs_with(PERSON, ["ada byron", "lord byron"], scope) == {ours.id}
    assert facets.runs_by_date(WHOLE_LIBRARY, 9, descending=True) == [theirs.id, ours.id]
    assert catalog.videos.serving_runs(VideoFilter(languages=frozenset({"de", "en"})), WHOLE_LIBRARY) == [ours.id]

    catalog.intake.delete(ours.video_id)
    assert facets.longer_names(PERSON, "Byron", WHOLE_LIBRARY) == ["Lord Byron"]


def test_what_was_read_before_a_later_run_ended_is_not_stored(catalog):  # noqa: F811
    first = admit(catalog).video.run
    finish(catalog, first)
    (earlier,) = catalog.facets.queued(10)
    finish(catalog, catalog.runs.start(first.video_id, RESCORED, Lane.FRESH))
    catalog.facets.put({earlier: WordFacets(["de"])})
    assert catalog.facets.count_queued(WHOLE_LIBRARY) == 1
    assert catalog.videos.serving_runs(VideoFilter(languages=frozenset({"de"})), WHOLE_LIBRARY) == []

"""Saved searches, the log of additions and their matches in the catalog, in SQLite and in PostgreSQL."""

# ruff: noqa: F811

from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog.additions import BACKFILL_DELAY_SECONDS, Addition, AdditionKind
from rushes.store.catalog.matches import KEPT_PER_SEARCH, RETENTION_SECONDS
from rushes.store.catalog.records import WHOLE, Lane, StageNote, StageState
from rushes.store.catalog.saved_searches import NewSearch
from rushes.store.catalog.search_checks import MAX_RETRY_SECONDS, Backlog
from rushes.types.hits import SegmentHit
from rushes.types.search import WHOLE_LIBRARY
from tests.store.test_catalog import RECIPE, RESCORED, admit, catalog, finish, location  # noqa: F401

SPOKEN = replace(RECIPE, stages=(*RECIPE.stages[:2], ("speech", "1"), RECIPE.stages[2]), finishing=("speech",))

_numbers = count()


def save(catalog, name="Floods", owner="ann", max_total=10_000, **limits):
    search_id = f"search-{next(_numbers)}"
    catalog.saved_searches.create(NewSearch(search_id, name, owner, owner, b"", b"request"), max_total, **limits)
    return search_id


def ready(catalog, lane=Lane.FRESH):
    name = f"video-{next(_numbers)}"
    video = admit(catalog, f"/{name}.mp4", name, lane=lane).video
    finish(catalog, video.run)
    return video


def hit(video, start, end):
    return 0.9, SegmentHit(video.run.id, video.id, "", start, "", start, end, "")


def check(catalog, search_id, video, ranges, by_video=False):
    hits = {video.id: [hit(video, *span) for span in ranges]}
    return catalog.search_checks.finish(catalog.search_checks.begin(search_id, 100), hits, (), by_video=by_video)


def change(catalog, video):
    """Has the video checked again, as an edit of its metadata does."""
    admit(catalog, video.sources[0].path, video.fingerprint, title=f"Title {next(_numbers)}")


def state(catalog, search_id):
    search = catalog.saved_searches.get(search_id, WHOLE_LIBRARY)
    return search.new_matches, search.unchecked_videos, search.error


def gained(catalog, search_id):
    batch = catalog.search_checks.begin(search_id, 100)
    return [addition for video in batch.videos for addition in video.additions] if batch else []


def test_a_name_is_one_owners_once_and_the_number_of_searches_is_limited(catalog):
    first, second = save(catalog, "Straße"), save(catalog, "Fires")
    save(catalog, "Straße", "bob")
    with pytest.raises(ConflictError):
        save(catalog, "STRASSE")
    with pytest.raises(ConflictError):
        catalog.saved_searches.rename(second, "straße")
    catalog.saved_searches.rename(first, "STRASSE")
    with pytest.raises(LimitError, match="You have 2"):
        save(catalog, "Snow", max_per_owner=2)
    with pytest.raises(LimitError, match="The library has 3"):
        save(catalog, "Snow", "cy", max_total=3)
    assert [search.name for search in catalog.saved_searches.page("ann", WHOLE_LIBRARY, 0, 9)] == ["Fires", "STRASSE"]


def test_only_what_comes_after_a_search_was_saved_is_checked_and_a_reindex_is_not(catalog):
    old, in_hand = ready(catalog), admit(catalog).video
    catalog.database.now.time += 1
    search = save(catalog)
    finish(catalog, catalog.runs.start(old.id, RESCORED, Lane.FRESH))
    change(catalog, old)
    assert catalog.search_checks.due() == []
    finish(catalog, in_hand.run)
    finish(catalog, in_hand.run)  # Each message comes again.
    assert (catalog.search_checks.due(), gained(catalog, search)) == ([search], [Addition(AdditionKind.FOOTAGE)])


def test_a_stage_that_was_blocked_is_an_addition_and_one_that_a_release_has_added_brings_no_words(catalog):
    def run_with_speech(video, is_blocked=False):
        run = catalog.runs.start(video.id, SPOKEN, Lane.FRESH)
        finish(catalog, run)
        if is_blocked:
            catalog.stages.stop(run.id, "speech", StageNote(StageState.BLOCKED), ())
        else:
            catalog.stages.record(run.id, "speech", WHOLE)

    blocked, upgraded = ready(catalog), ready(catalog)
    run_with_speech(blocked, is_blocked=True)
    search = save(catalog)
    run_with_speech(blocked)
    run_with_speech(upgraded)
    assert gained(catalog, search) == [Addition(AdditionKind.STAGE, "speech"), Addition(AdditionKind.OTHER)]


def test_back_filled_videos_wait_to_be_checked_together(catalog):
    search = save(catalog)
    videos = [ready(catalog, Lane.BACKFILL).id for _ in range(3)]
    assert (catalog.search_checks.due(), catalog.search_checks.due(at_once=True)) == ([], [search])
    catalog.database.now.time += BACKFILL_DELAY_SECONDS
    assert catalog.search_checks.due() == [search]
    assert [video.id for video in catalog.search_checks.begin(search, 2).videos] == videos[:2]


def test_a_failed_check_skips_nothing_and_is_tried_ever_more_rarely(catalog):
    search, video, checks = save(catalog), ready(catalog), catalog.search_checks
    for wait in (2, 4, 8, 16, 32, 64, 128, 256, 512, MAX_RETRY_SECONDS):
        checks.fail(checks.begin(search, 100), "The model is away.")
        catalog.database.now.time += wait - 1
        assert checks.due() == []
        catalog.database.now.time += 1
        assert checks.due() == [search]
    assert (state(catalog, search), checks.backlog()) == ((0, 1, "The model is away."), Backlog(0, 0, 1))
    check(catalog, search, video, [(0, 1)])
    assert (state(catalog, search), checks.backlog()) == ((1, 0, ""), Backlog(1, 0, 0))


def test_two_processes_that_do_the_same_check_raise_its_matches_once(catalog):
    search, video, checks = save(catalog), ready(catalog), catalog.search_checks
    batch = checks.begin(search, 100)
    raised = [checks.finish(batch, {video.id: [hit(video, start, start + 1)]}, (), by_video=False) for start in (0, 5)]
    checks.fail(batch, "A third failed, too late.")
    assert (raised, state(catalog, search)) == ([1, 0], (1, 0, ""))


@settings(max_examples=15)
@given(cuts=st.lists(st.sets(st.integers(0, 12), min_size=2), min_size=1, max_size=3), by_video=st.booleans())
def test_however_a_video_is_cut_again_no_second_is_raised_twice_and_no_fresh_shot_is_missed(catalog, cuts, by_video):
    search, video = save(catalog, f"Search {next(_numbers)}"), ready(catalog)
    expected = []
    for edges in map(sorted, cuts):
        shots = [(edges[0], edges[1])] if by_video else list(zip(edges[::2], edges[1::2], strict=False))
        taken = set(range(12)) if by_video and expected else {s for span in expected for s in range(*span)}
        expected += [shot for shot in shots if taken.isdisjoint(range(*shot))]
        check(catalog, search, video, shots, by_video)
        change(catalog, video)
    raised = [match.finding.occurrence.hit for match in catalog.matches.of_search(search, WHOLE_LIBRARY, 0, 0, 99)]
    assert [(match.start, match.end) for match in reversed(raised)] == expected


def test_a_match_that_came_meanwhile_stays_new_and_none_becomes_new_again(catalog):
    search = save(catalog)
    check(catalog, search, ready(catalog), [(0, 1), (1, 2)])
    shown = catalog.matches.latest()
    check(catalog, search, ready(catalog), [(0, 1)])
    for through, left in ((shown, 1), (0, 1), (2**62, 0)):
        catalog.saved_searches.mark_seen(search, through)
        assert state(catalog, search)[0] == left
    check(catalog, search, ready(catalog), [(0, 1)])
    assert state(catalog, search)[0] == 1


def test_matches_follow_their_searchs_name_and_owner_and_go_with_it_or_their_video(catalog):
    def names(owner=None):
        return [match.finding.occurrence.name for match in catalog.matches.after(0, 9, owner)]

    floods, fires = save(catalog), save(catalog, "Fires", "bob")
    first = ready(catalog)
    check(catalog, floods, first, [(0, 1)])
    second = ready(catalog)
    check(catalog, fires, second, [(0, 1)])
    catalog.saved_searches.rename(floods, "High water")
    assert (names(), names("bob")) == (["High water", "Fires"], ["Fires"])
    catalog.intake.delete(first.id)
    assert names() == ["Fires"]
    catalog.saved_searches.delete(fires)
    assert names() == []
    with pytest.raises(NotFoundError):
        catalog.saved_searches.request(fires)


def test_old_matches_stay_until_newer_ones_take_their_place(catalog):
    search = save(catalog)
    check(catalog, search, ready(catalog), [(start, start + 1) for start in range(KEPT_PER_SEARCH + 5)])
    catalog.matches.sent([match.number for match in catalog.matches.waiting(2000)])
    catalog.database.now.time += RETENTION_SECONDS + 1
    catalog.matches.forget_old()
    assert state(catalog, search)[0] == KEPT_PER_SEARCH + 5
    check(catalog, search, ready(catalog), [(0, 1)])
    assert state(catalog, search)[0] == KEPT_PER_SEARCH

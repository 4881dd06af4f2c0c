from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.search.paging import Cursor, HeldRanking, RankingCache
from rushes.search.scoring import Scoring
from rushes.types.search import SearchScope
from tests.search.library import Library, places

VIDEOS = [f"{number:03}" for number in range(300)]  # in the order of their ranking


def dogs():
    """Every three videos tie."""
    archive = Library()
    for number, video in enumerate(VIDEOS):
        archive.shot(video, 0, 4, dog=0.2 - number // 3 / 1000, beach=0.2)
    return archive


def videos(page):
    return [video for video, _, _ in places(page)]


def by_token(cursor):
    return Cursor.at(cursor.position, cursor.bookmark())


@given(steps=st.lists(st.tuples(st.integers(1, 120), st.booleans()), min_size=1, max_size=8))
def test_pages_of_any_size_from_any_replica_join_up_into_the_ranking(steps):
    archive, seen, cursor = dogs(), [], Cursor(0)
    for size, moves_to_another_replica in [*steps, (1000, False)]:
        if moves_to_another_replica:
            archive.cache = RankingCache()
        page = archive.search("dog", size=size, cursor=cursor)
        seen += videos(page)
        if not page.next:
            break
        cursor = by_token(page.next)
    assert (seen, page.next) == (VIDEOS, None)


@pytest.mark.parametrize(("query", "pages"), [("dog", 3), ("dog AND beach", 30)])
def test_later_pages_ask_neither_the_encoder_nor_the_index(query, pages):
    archive = dogs()
    page = archive.search(query, size=10)
    archive.calls.clear()
    for _ in range(pages - 1):
        page = archive.search(query, size=10, cursor=by_token(page.next))
    assert (videos(page), archive.calls) == (VIDEOS[10 * (pages - 1) : 10 * pages], {})


def test_thirty_pages_take_only_a_few_searches():
    archive = dogs()
    page = archive.search("dog", size=10)
    while page.next:
        page = archive.search("dog", size=10, cursor=page.next)
    assert (videos(page), archive.calls["encoder"]) == (VIDEOS[-10:], 3)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("gone", [{"002"}, {"009"}, {"010", "013"}, {"002", "009", "013"}])
def test_a_deleted_video_is_gone_and_no_other_is_skipped(gone, restarts):
    archive = dogs()
    cursor = archive.search("dog", size=10).next
    archive.deleted = gone
    if restarts:
        archive.cache = RankingCache()
    expected = [video for video in VIDEOS[10:] if video not in gone][:10]
    assert videos(archive.search("dog", size=10, cursor=cursor)) == expected


def test_a_page_has_only_what_is_in_the_scope_when_it_is_asked_for():
    archive = dogs()
    cursor = archive.search("dog", size=10).next
    assert videos(archive.search("dog", SearchScope(VIDEOS[::2]), size=10, cursor=cursor)) == VIDEOS[10:30:2]


def test_new_videos_at_the_top_repeat_nothing_after_a_restart():
    archive = dogs()
    cursor = archive.search("dog", size=10).next
    for number in range(500):
        archive.shot(f"new {number}", 0, 4, dog=0.3 + number / 1e4)
    archive.cache = RankingCache()
    assert videos(archive.search("dog", size=10, cursor=cursor)) == VIDEOS[10:20]


def test_a_ranking_is_held_only_for_its_own_caller():
    archive = dogs()
    cursor = archive.search("dog", SearchScope(caller="Ann"), size=10).next
    archive.calls.clear()
    assert videos(archive.search("dog", SearchScope(caller="Ben"), size=10, cursor=cursor)) == VIDEOS[10:20]
    assert archive.calls["encoder"] == 1


def test_a_token_with_only_a_position_still_works_and_a_damaged_one_is_refused():
    assert videos(dogs().search("dog", size=5, cursor=Cursor.at(20, ""))) == VIDEOS[20:25]
    with pytest.raises(InvalidArgumentError, match="page_token"):
        Cursor.at(20, "not_a_book_mark_!")


def test_the_cache_forgets_the_oldest_rankings_and_the_stale_ones():
    now = [0]
    cache = RankingCache(max_hits=25, seconds=60, clock=lambda: now[0])
    ten_hits = HeldRanking(0, dogs().search("dog", size=10).hits, False, Scoring(), ())
    for name in "abc":
        cache.put("", replace(ten_hits, id=name))
    assert [name for name in "abc" if cache.get("", name)] == ["b", "c"]
    now[0] = 61
    assert cache.get("", "c") is None

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.errors import InvalidArgumentError
from rushes.search.paging import Cursor, HeldRanking, RankingCache
from rushes.search.query import Unit
from rushes.search.tags import TagFilter
from rushes.store.blobs import Blobs
from rushes.store.s3 import S3Access
from rushes.types.search import SearchScope
from rushes_services.api.search.digests import StoredDigests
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


class Digests(dict):
    def put(self, digests):
        name = f"{len(self):024x}"
        self[name] = digests
        return name


def by_token(cursor, store=None):
    store = Digests() if store is None else store
    return Cursor.at(cursor.position, cursor.bookmark(store), store)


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


CHANGES = st.tuples(st.sampled_from(["add", "delete", "reindex", "rescore", "recut"]), st.integers(0, 59))


def change(archive, kind, number):
    """Changes the library as people and the pipeline do. A rescored hit is as an approximate index may give it."""
    record, vector = archive.keyframes[number]
    if kind == "add":
        archive.shot(f"new {len(archive.keyframes)}", 0, 4, dog=0.1 + number / 300)
    elif kind == "delete":
        archive.deleted.add(record.run_id)
    elif kind == "reindex" and record.run_id not in archive.deleted:
        archive.deleted.add(record.run_id)
        archive.keyframes[number] = replace(record, run_id=f"{record.run_id} again"), vector
    elif kind == "rescore":
        vector[0] = 0.01 + (number * 37 % 60) / 200
    elif kind == "recut":
        archive.cuts[record.run_id] = [(0.2, 4)]


@given(steps=st.lists(st.tuples(st.integers(1, 25), st.booleans(), st.lists(CHANGES, max_size=12)), max_size=6))
def test_no_page_repeats_or_skips_a_hit_on_any_replica_while_the_library_changes(steps):
    archive, seen, cursor = dogs(), [], Cursor()
    del archive.keyframes[60:]
    replicas = [RankingCache(), RankingCache()]
    for size, replica, changes in [*steps, (1000, 0, [])]:
        archive.cache = replicas[replica]
        page = archive.search("dog", size=size, cursor=cursor)
        assert archive.deleted.isdisjoint(record.run_id for _, record in page.hits)
        seen += videos(page)
        if not page.next:
            break
        cursor = by_token(page.next)
        for kind, number in changes:
            change(archive, kind, number)
    always_there = {record.video_id for record, _ in archive.keyframes[:60] if record.run_id not in archive.deleted}
    assert len(seen) == len(set(seen))
    assert always_there <= set(seen)


def test_a_token_that_is_used_again_gives_the_same_page():
    archive = dogs()
    second = page = archive.search("dog", size=10)
    while page.next:
        page = archive.search("dog", size=10, cursor=page.next)
    assert videos(archive.search("dog", size=10, cursor=second.next)) == VIDEOS[10:20]


def test_a_long_walk_has_short_tokens_and_bounded_storage_and_a_lost_one_is_refused(tmp_path):
    archive, blobs = Library(), Blobs(str(tmp_path), S3Access())
    for number in range(7000):
        archive.shot("a", number, number + 1, dog=0.2 - number / 1e5)
    starts, cursor, bookmarks = [], Cursor(), []
    while (page := archive.search("dog", size=1000, cursor=cursor)).next:
        starts += [start for _, start, _ in places(page)]
        bookmarks.append(page.next.bookmark(StoredDigests(blobs, max_blobs=2)))
        cursor = Cursor.at(page.next.position, bookmarks[-1], StoredDigests(blobs))
        archive.cache = RankingCache()
    assert starts + [start for _, start, _ in places(page)] == list(range(7000))
    assert max(map(len, bookmarks)) < 45_000

    StoredDigests(blobs, max_blobs=2).put(b"of a later search")
    assert len(blobs.keys()) == 2
    with pytest.raises(InvalidArgumentError, match="Search again"):
        Cursor.at(6000, bookmarks[-1], StoredDigests(blobs))


def test_a_ranking_is_held_only_for_its_own_caller():
    archive = dogs()
    cursor = archive.search("dog", SearchScope(caller="Ann"), size=10).next
    archive.calls.clear()
    assert videos(archive.search("dog", SearchScope(caller="Ben"), size=10, cursor=cursor)) == VIDEOS[10:20]
    assert archive.calls["encoder"] == 1


def test_a_token_with_only_a_position_still_works_and_a_damaged_one_is_refused():
    assert videos(dogs().search("dog", size=5, cursor=Cursor.at(20, "", Digests()))) == VIDEOS[20:25]
    for damaged in ("not_a_book_mark_!", f"{'0' * 16}~abcde", f"{'0' * 16}.../../x~"):
        with pytest.raises(InvalidArgumentError, match="page_token"):
            Cursor.at(20, damaged, Digests())


def test_the_cache_forgets_the_oldest_rankings_and_the_stale_ones():
    now = [0]
    cache = RankingCache(max_hits=25, seconds=60, clock=lambda: now[0])
    ten_hits = HeldRanking(dogs().search("dog", size=10).hits, False, Unit.SHOT, TagFilter(), (), b"")
    for name in "abc":
        cache.put("", name, ten_hits)
    assert [name for name in "abc" if cache.get("", name)] == ["b", "c"]
    now[0] = 61
    assert cache.get("", "c") is None

"""Operations on a bin, in SQLite and PostgreSQL, against a plain list."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from rushes.errors import ConflictError, LimitError, NotFoundError
from rushes.store.catalog.bins import MAX_BYTES, MAX_CLIPS, BinChange, BinClip, Bins
from tests.store.test_catalog import admit, catalog, location  # noqa: F401  Two are fixtures.


@pytest.fixture
def bins(catalog):  # noqa: F811
    catalog.bins.create("b", "Floods", "edl", "ann", "Ann")
    return catalog.bins


def clips(*ids, video="video", body=b"clip"):
    return [BinClip(str(clip_id), video, "First title", "10:00:00:00", "Ann", body) for clip_id in ids]


def held(bins, removed=False):
    return [clip.id for clip in bins.with_clips("b", removed=removed)[1]]


def test_any_operations_sent_twice_agree_with_a_list_on_which_each_was_done_once(bins):
    chance = random.Random(18)
    order, removed = [], set()  # The order has the removed clips too.
    for _ in range(150):
        first, second = (str(chance.randrange(12)) for _ in range(2))
        operation = chance.choice(["add", "remove", "restore", "move", "move to the end"])
        if operation == "add":
            change = BinChange(add=clips(first, second))
            order = list(dict.fromkeys([*order, first, second]))
        elif operation == "remove":
            change = BinChange(remove=[first])
            removed |= {first} & set(order)
        elif operation == "restore":
            change = BinChange(restore=[first, second])
            removed -= {first, second}
        else:
            before = second if operation == "move" else ""
            change = BinChange(move=first, move_before=before)
            if first in order and first != before and before in (*order, ""):
                order.remove(first)
                order.insert(order.index(before) if before else len(order), first)
        bins.change("b", change)
        bins.change("b", change)
        assert held(bins) == [clip_id for clip_id in order if clip_id not in removed]
    assert removed == set(held(bins, removed=True)) != set()


def test_people_who_add_move_and_remove_at_once_lose_nothing(bins):
    def work(person):
        for number in range(10):
            bins.change("b", BinChange(add=clips(f"{person}{number}")))
        bins.change("b", BinChange(move=f"{person}9", move_before=f"{person}0"))
        bins.change("b", BinChange(remove=[f"{person}5"]))

    list(ThreadPoolExecutor(4).map(work, "abcd"))
    for person in "abcd":
        assert "".join(clip_id[1] for clip_id in held(bins) if clip_id[0] == person) == "901234678"


def test_a_rename_that_crosses_another_is_refused_and_a_new_format_is_not(bins):
    for _ in range(2):
        bins.change("b", BinChange(name="Storms", seen_name="Floods"))
    with pytest.raises(ConflictError, match="Storms"):
        bins.change("b", BinChange(name="Rain", seen_name="Floods"))
    bins.change("b", BinChange(format="aaf"))
    bins.create("b", "Floods", "edl", "bob", "Bob")
    after = bins.get("b")
    assert (after.name, after.format, after.owner) == ("Storms", "aaf", "ann")


def test_a_full_bin_takes_no_more_and_can_be_emptied_and_filled_again(bins):
    everything = [str(number) for number in range(MAX_CLIPS)]
    bins.change("b", BinChange(add=clips("old"), remove=["old"]))
    bins.change("b", BinChange(add=clips(*everything)))
    with pytest.raises(LimitError, match="5,000 clips"):
        bins.change("b", BinChange(add=clips("more"), name="Renamed"))
    bins.change("b", BinChange(remove=everything))
    assert (held(bins), held(bins, removed=True)) == ([], everything)
    bins.change("b", BinChange(restore=everything))
    assert (held(bins), bins.get("b").name) == (everything, "Floods")


def test_neither_the_clips_nor_the_removed_ones_outgrow_the_limit_in_bytes(bins):
    half = bytes(MAX_BYTES // 2)
    with pytest.raises(LimitError, match="4 MiB"):
        bins.change("b", BinChange(add=clips(*"abc", body=half)))
    for clip_id in "abc":
        bins.change("b", BinChange(add=clips(clip_id, body=half), remove=[clip_id]))
    assert held(bins, removed=True) == ["c", "b"]


def test_an_owners_bins_together_have_a_limit_at_which_they_can_still_be_tidied(catalog):  # noqa: F811
    bins, large = Bins(catalog.database, max_owner_bytes=3 * 2**20), bytes(2**20)
    for bin_id, owner in (("a", "ann"), ("b", "ann"), ("c", "bob")):
        bins.create(bin_id, "Floods", "edl", owner, owner)
        bins.change(bin_id, BinChange(add=clips(1, body=large)))
    bins.change("b", BinChange(remove=["1"]))
    with pytest.raises(LimitError, match=r"bins of ann .* 3 MiB"):
        bins.change("b", BinChange(add=clips(2, body=large)))
    bins.change("b", BinChange(restore=["1"], name="Renamed"))
    bins.change("c", BinChange(add=clips(2, body=large)))
    bins.delete("a")
    bins.change("b", BinChange(add=clips(2, body=large)))
    assert held(bins) == ["1", "2"]


def test_a_deleted_video_leaves_its_last_title_on_its_clips(catalog, bins):  # noqa: F811
    video = admit(catalog, title="Last title").video
    bins.change("b", BinChange(add=[*clips("gone", video=video.id), *clips("other")]))
    before = bins.get("b")
    catalog.intake.delete(video.id)
    after, rows = bins.with_clips("b")
    assert [row.video_title for row in rows] == ["Last title", "First title"]
    assert after.revision > before.revision


def test_a_deleted_bin_takes_its_clips_with_it(bins):
    bins.change("b", BinChange(add=clips(1)))
    bins.delete("b")
    with pytest.raises(NotFoundError):
        bins.change("b", BinChange(add=clips(2)))
    bins.create("b", "Again", "edl", "ann", "Ann")
    assert held(bins) == []

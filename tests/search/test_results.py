"""Facets, narrowing, order by date and groups of copies, in a library in memory."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.search.facets import FacetedMatch, count_facets
from rushes.search.grouping import MAX_GROUP
from rushes.search.paging import RankingCache
from rushes.search.query import Leaf, Named, Order, SearchRequest, Unit
from rushes.search.results import Limits
from rushes.search.searcher import Searcher
from rushes.text import fold
from rushes.types.facets import NamedRange, RangeKind, VideoFacets
from rushes.types.hits import NearMiss, SegmentHit
from rushes.types.search import SearchScope
from tests.search.library import EVERYTHING, Library

DOG = Leaf("text", "a dog")
PERSON = RangeKind.PERSON
MATCH, MISS = 0.08, -0.08  # margins


class Archive(Library):
    """Shots of one `look` have one embedding, and those that also have one `take` have the same picture."""

    def __init__(self, **limits):
        super().__init__()
        self.limits = Limits(**limits)
        self.videos, self.looks = {}, {}

    def video(self, video, day="2020-01-01", paths=("/a/b.mxf",), fields=None, languages=()):
        self.videos[video] = VideoFacets(date.fromisoformat(day), list(paths), fields or {}, list(languages), [])

    def footage(self, video, start, dog=MATCH, look=None, take=0, tags=()):
        if video not in self.videos:
            self.video(video)
        self.shot(video, start, start + 4, tags, dog=dog)
        self.looks[self.keyframes[-1][0].keyframe] = 10 + len(self.looks) if look is None else look, take

    def person(self, name, video, start, end, kind=PERSON):
        self.videos[video].ranges.append(NamedRange(kind, name, start, end))

    def vectors(self, records, scope):
        return {record.keyframe: np.eye(1, 400, self.looks[record.keyframe][0])[0] for record in records}

    def grey_keyframe(self, record, longest_side, scope):
        self.calls["picture"] += 1
        picture = np.full((72, 128), 100, np.uint8)
        take = self.looks[record.keyframe][1]
        picture[20:36, 16 * take : 16 * take + 12] = 200  # a head, which is somewhere else in each take
        return picture

    def of_runs(self, run_ids, scope):
        return {run: self.videos[run] for run in self.serving(run_ids, scope)}

    def dates(self, run_ids, scope):
        return {run: video.date for run, video in self.of_runs(run_ids, scope).items()}

    def tags(self, records, scope):
        return {record.keyframe: [tag.name for tag in record.concepts] for record, _ in self.keyframes}

    def ranges(self, run_ids, kinds, scope):
        videos = self.of_runs(run_ids, scope)
        return {run: [span for span in video.ranges if span.kind in kinds] for run, video in videos.items()}

    def spans(self, kind, scope):
        return [
            (run, span)
            for run in filter(scope.has_run, self.videos)
            for span in self.videos[run].ranges
            if span.kind is kind
        ]

    def known_name(self, kind, name, scope):
        return next((span.name for _, span in self.spans(kind, scope) if fold(span.name) == fold(name)), None)

    def longer_names(self, kind, name, scope):
        return sorted({span.name for _, span in self.spans(kind, scope) if fold(name) in fold(span.name).split()})

    def hits_on(self, kind, names, scope, limit):
        spans = [(run, span) for run, span in self.spans(kind, scope) if fold(span.name) in map(fold, names)]
        hits = [
            SegmentHit(run, run, "", span.start, "", span.start, span.end, "", sources=("speaker",))
            for run, span in spans
        ]
        return [(0.95, hit) for hit in hits[:limit]]

    def runs_with(self, kind, names, scope):
        return {hit.run_id for _, hit in self.hits_on(kind, names, scope, None)}

    def page(self, request, scope=EVERYTHING, size=1000, cursor=None, facets_under=None):
        return Searcher(self.backend(), self.cache, self.limits).search(request, scope, size, cursor, facets_under)

    def groups(self, request, size=1000, *, forgetful=False):
        """Return the places of each hit and its other uses, from all the pages."""
        groups, cursor = [], None
        while True:
            page = self.page(request, size=size, cursor=cursor)
            for hit, uses in zip(page.hits, page.other_uses, strict=True):
                groups.append([(record.video_id, record.start) for _, record in (hit, *uses)])
            cursor = page.next
            self.cache = RankingCache() if forgetful else self.cache
            if cursor is None:
                return groups


@st.composite
def archives(draw):
    archive = Archive(reach=draw(st.sampled_from([1, 3, 50])))
    for video in "abcdef"[: draw(st.integers(2, 6))]:
        archive.video(
            video,
            draw(st.sampled_from(["2019-12-31", "2020-01-01", "2020-01-02", "2020-03-01"])),
            draw(st.sets(st.sampled_from(["/tv/x", "/tv/news/x", "/tv/newsnight/x", "s3://b/x", "x"]), min_size=1)),
            draw(st.dictionaries(st.sampled_from(["Desk", "desk", "Rights"]), st.sampled_from(["Köln", "KÖLN", "Y"]))),
            draw(st.sets(st.sampled_from(["de", "en"]))),
        )
        for start in range(0, 4 * draw(st.integers(1, 4)), 4):
            margin = draw(st.sampled_from([MISS, MATCH, MATCH, MATCH])) + 1e-4 * draw(st.integers(0, 50))
            tags = sorted(draw(st.sets(st.sampled_from(["beach", "door"]))))
            archive.footage(video, start, margin, draw(st.integers(0, 2)), draw(st.integers(0, 1)), tags)
            for name in draw(st.sets(st.sampled_from(["Ada Byron", "ADA BYRON", "Byron"]), max_size=1)):
                archive.person(name, video, start, start + draw(st.sampled_from([4, 8])))
    return archive


def narrowed(archive, request, facet, value):
    """Return the request and the scope that a facet's value stands for."""
    if facet.kind == "person":
        return replace(request, named=(*request.named, Named(PERSON, value))), EVERYTHING
    if facet.kind == "concept":
        return replace(request, tags=(*request.tags, value)), EVERYTHING
    passes = {
        "date": lambda video: str(video.date).startswith(value),
        "folder": lambda video: any(path.startswith(value) for path in video.paths),
        "field": lambda video: (fold(facet.name), fold(value)) in [tuple(map(fold, p)) for p in video.fields.items()],
        "language": lambda video: value in video.languages,
    }[facet.kind]
    return request, SearchScope({name for name, video in archive.videos.items() if passes(video)})


@settings(max_examples=40)
@given(archives(), st.sampled_from([Unit.SHOT, Unit.VIDEO]), st.booleans(), st.sampled_from([(), ("Beach",)]))
def test_each_count_is_the_number_of_hits_of_the_narrowed_search(archive, unit, group_copies, tags):
    request = SearchRequest(DOG, unit, group_copies=group_copies, tags=tags)
    counts = archive.page(replace(request, rank_all=True), size=1, facets_under="").facets
    assert (counts.total, counts.is_complete) == (len(archive.page(request).hits), True)
    assert bool(counts.facets) == bool(counts.total)
    for facet in counts.facets:
        for value, count in facet.counts:
            assert 0 < count == len(archive.page(*narrowed(archive, request, facet, value)).hits), (facet, value)


@settings(max_examples=40)
@given(archives(), st.sampled_from(Order), st.integers(1, 4), st.booleans())
def test_pages_of_groups_hold_every_match_once_in_one_order(archive, order, size, forgetful):
    request = SearchRequest(DOG, order=order, group_copies=True)
    groups = archive.groups(request, size, forgetful=forgetful)
    assert groups == archive.groups(request)
    matches = [(record.video_id, record.start) for record, margins in archive.keyframes if margins[0] > 0]
    assert sorted(place for group in groups for place in group) == sorted(matches)
    pictures = {(record.video_id, record.start): archive.looks[record.keyframe] for record, _ in archive.keyframes}
    assert all(len({pictures[place] for place in group}) == 1 for group in groups)
    if order is not Order.BEST:
        days = [archive.videos[group[0][0]].date for group in groups]
        assert days == sorted(days, reverse=order is Order.NEWEST)


def test_copies_are_one_hit_and_other_takes_of_the_same_studio_are_not():
    archive = Archive()
    for number, (video, take) in enumerate({"monday": 0, "tuesday": 1, "repeat": 0, "wednesday": 2}.items()):
        archive.footage(video, 0, MATCH - 0.001 * number, look=0, take=take)
    grouped = archive.groups(SearchRequest(DOG, group_copies=True))
    assert grouped == [[("monday", 0), ("repeat", 0)], [("tuesday", 0)], [("wednesday", 0)]]
    assert len(archive.groups(SearchRequest(DOG))) == 4


def test_no_picture_is_read_unless_two_videos_look_alike():
    archive = Archive()
    for video, start, look in (("a", 0, 0), ("a", 4, 0), ("b", 0, 1)):
        archive.footage(video, start, look=look)
    assert len(archive.page(SearchRequest(DOG, group_copies=True), facets_under="").hits) == 3
    assert archive.calls["picture"] == 0


def test_footage_that_is_used_hundreds_of_times_comes_in_full_groups():
    archive = Archive()
    for number in range(MAX_GROUP + 30):
        archive.footage(f"{number:03}", 0, MATCH - 1e-5 * number, look=0)
    assert list(map(len, archive.groups(SearchRequest(DOG, group_copies=True), size=1))) == [MAX_GROUP, 30]


def test_a_copy_that_turns_up_after_its_group_was_shown_comes_on_a_later_page():
    archive, request = Archive(), SearchRequest(DOG, group_copies=True)
    for number, video in enumerate("abc"):
        archive.footage(video, 0, MATCH - 0.001 * number, look=number)
    first = archive.page(request, size=1)
    archive.footage("late", 0, MATCH - 0.0005, look=0)
    archive.cache = RankingCache()
    assert [record.video_id for _, record in archive.page(request, cursor=first.next).hits] == ["late", "b", "c"]


def test_near_misses_follow_the_matches_whatever_their_dates_and_are_never_other_uses():
    archive = Archive()
    for video, margin in (("2001", MATCH), ("2002", MISS), ("2003", MATCH / 2)):
        archive.video(video, f"{video}-01-01")
        archive.footage(video, 0, margin, look=0, take=video == "2003")
    hits = archive.page(SearchRequest(DOG, order=Order.NEWEST, rank_all=True, group_copies=True)).hits
    listed = [(record.video_id, isinstance(record, NearMiss)) for _, record in hits]
    assert listed == [("2003", False), ("2001", False), ("2002", True)]


def test_each_limit_says_so_when_it_is_reached():
    archive = Archive(counted=4, dated=5, sifted=8)
    for number in range(60):
        archive.footage(f"{number:02}", 0, MATCH - 1e-4 * number, tags=["door"] if number == 59 else [])
    counts = archive.page(SearchRequest(DOG), facets_under="").facets
    assert (counts.total, counts.is_complete) == (4, False)
    by_date = archive.page(SearchRequest(DOG, order=Order.OLDEST))
    assert (len(by_date.hits), by_date.warnings[0][:20]) == (5, "Only the best 5 hits")
    sifted = archive.page(SearchRequest(DOG, tags=("door",)), size=1)
    assert (sifted.hits, sifted.warnings[0][:22]) == ([], "Few of the best 8 hits")


def test_a_video_is_found_by_a_person_who_is_not_in_its_best_shot():
    archive = Archive()
    archive.footage("a", 0, MATCH)
    archive.footage("a", 4, MATCH / 2)
    archive.person("Ada Byron", "a", 4, 8)
    assert archive.groups(SearchRequest(DOG, Unit.VIDEO, named=(Named(PERSON, "ada byron"),))) == [[("a", 4)]]


def test_a_person_alone_is_found_where_they_are_and_the_answer_says_who_was_meant():
    archive = Archive()
    for video, kind in (("a", RangeKind.MENTION), ("b", PERSON)):
        archive.video(video)
        archive.person("Ada Byron", video, 4, 8, kind)
    page = archive.page(SearchRequest(Named(PERSON, "Byron")))
    assert [record.video_id for _, record in page.hits] == ["b"]
    assert page.warnings == ("'Byron' was taken to mean Ada Byron.",)
    unknown = archive.page(SearchRequest(Named(PERSON, "Babbage")))
    assert (unknown.hits, unknown.warnings[0][:23]) == ([], "Nobody called 'Babbage'")


def test_a_shot_that_only_touches_a_turn_is_not_that_persons():
    archive = Archive()
    archive.footage("a", 0)
    archive.footage("a", 4)
    archive.person("Ada Byron", "a", 3.7, 8)
    assert archive.groups(SearchRequest(DOG, named=(Named(PERSON, "Ada Byron"),))) == [[("a", 4)]]


def counted(kind, videos, folder=""):
    blank = VideoFacets(date(2020, 1, 1), [], {}, [], [])
    facets = count_facets([FacetedMatch(replace(blank, **video), ()) for video in videos], folder=folder)
    return next(facet.counts for facet in facets if facet.kind == kind)


@pytest.mark.parametrize(
    ("days", "counts"),
    [
        ("2020-05-01 2021-05-01 2021-06-01", [("2021", 2), ("2020", 1)]),
        ("2021-05-01 2021-05-02 2021-06-01", [("2021-06", 1), ("2021-05", 2)]),
        ("2021-05-01 2021-05-02", [("2021-05-02", 1), ("2021-05-01", 1)]),
    ],
)
def test_dates_are_counted_by_the_longest_period_that_tells_them_apart(days, counts):
    assert counted("date", [{"date": date.fromisoformat(day)} for day in days.split()]) == counts


def test_folders_are_those_just_inside_the_one_that_holds_all_the_matches():
    paths = [["/tv/news/2020/a", "/tv/sport/a"], ["/tv/news/2021/b"], ["/tv/newsnight/c"], ["/tv/d"], ["upload"]]
    videos = [{"paths": of_video} for of_video in paths]
    assert counted("folder", videos) == [("/tv/news/", 2), ("/tv/newsnight/", 1), ("/tv/sport/", 1)]
    assert counted("folder", videos[:2], "/tv/news/") == [("/tv/news/2020/", 1), ("/tv/news/2021/", 1)]

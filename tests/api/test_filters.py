"""A filtered search equals the same search on a library of only the videos that pass."""

import io
from contextlib import ExitStack
from datetime import date
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic import SecretStr

from rushes import Filter, Metadata, View
from rushes.store.catalog.edits import SHOT, Content, Edit
from rushes.store.catalog.history import Editor
from rushes.store.catalog.imports import Import
from rushes.types import metadata
from rushes.types.search import WHOLE_LIBRARY
from rushes.v1 import search_pb2 as pb
from rushes.v1 import stages_pb2, stages_pb2_grpc
from rushes.v1.detectors_pb2 import Label
from rushes_services.api import scopes
from rushes_services.api.editing.merge import merge_item
from rushes_services.api.servicers.search import Search
from rushes_services.pipeline.stages import CASCADE, DCNN, DECODE, HANDCRAFTED, INDEXER
from rushes_services.wire import messages
from tests.api.archives import CONCEPT, EVENT, Maker, Programme
from tests.footage import poster, scene, set_in, write
from tests.pipeline.rig import Rig

TEXT = "a red kite flies over a wet slate roof"

NARROW = [Programme(number, ("home", "arts"), date(2001, 1, 1)) for number in range(150)]
WIDE = NARROW + [Programme(number, ("home",), date(2002, 1, 1)) for number in range(150, 2100)]
SERVING = WIDE + [Programme(number, ("sport",), date(2003, 1, 1), loud=True) for number in range(2100, 2560)]
UNSWEPT = [Programme(number, (), date(2003, 1, 1), loud=True, serving=False) for number in range(2560, 3020)]

LIBRARIES = {"narrow": NARROW, "wide": WIDE, "serving": SERVING, "whole": SERVING + UNSWEPT}
FILTERS = {  # Each passes the videos of the library of that name.
    "narrow": [
        Filter(folder="/home/arts"),
        Filter(to_date="2001-12-31"),
        Filter(fields={"arts": "y"}),
        Filter(name="/arts/"),
        Filter(title="arts", from_date="2001-01-01"),
    ],
    "wide": [
        Filter(folder="/home"),
        Filter(to_date="2002-12-31"),
        Filter(fields={"home": "y"}),
        Filter(name="/home/"),
        Filter(title="home"),
    ],
    "serving": [Filter()],
}


def png(picture):
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "PNG")
    return encoded.getvalue()


PICTURE = png(scene("street", 1)[0])
MARKS = [Label(video=NARROW[1].id, start="1"), Label(video=NARROW[2].id, start="1", absent=True)]
QUERIES = {
    "text": {"text": TEXT},
    "picture": {"image": PICTURE},
    "picture and text": {"image": PICTURE, "text": TEXT},
    "concept": {"concept": CONCEPT},
    "event": {"event": EVENT},
    "words": {"text": "flood defences"},
    "phrase": {"text": '"flood defences"'},
    "title": {"text": '"harbour"'},
    "card": {"text": '"lighthouse"'},
    "and": {"text": f'concept:"{CONCEPT}" AND event:"{EVENT}"'},
    "not": {"text": f'"lighthouse" NOT concept:"{CONCEPT}"'},
    "then": {"text": f'({TEXT}) THEN "flood defences"'},
    "marks": {"text": TEXT, "marks": MARKS},
}


@pytest.fixture(scope="module")
def rig(tmp_path_factory, checkpoint):
    with Rig(tmp_path_factory.mktemp("rig"), proxies="none") as rig:
        yield rig


@pytest.fixture(scope="module")
def maker(rig, tmp_path_factory):
    clip = write(tmp_path_factory.mktemp("model") / "model.mp4", scene("street", 10))
    video = rig.client.index(clip, profile="fast").video
    rig.drain()
    with rig.app.peers.call("mapper") as channel:
        text = stages_pb2_grpc.MapperStub(channel).MapText(stages_pb2.MapTextRequest(text=TEXT)).embedding
        (picture,) = (
            stages_pb2_grpc.DcnnStub(channel).EmbedImages(stages_pb2.EmbedImagesRequest(images=[PICTURE])).embeddings
        )
    return Maker(rig, video.id, *messages.vectors([text, picture]))


@pytest.fixture(scope="module")
def libraries(maker, tmp_path_factory):
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(maker.library(tmp_path_factory.mktemp(name), programmes))
            for name, programmes in LIBRARIES.items()
        }


def search(app, **request):
    return Search(app).Search(pb.SearchRequest(**request), None)


def links(app, **request):
    answer = Search(app).FindLinks(pb.FindLinksRequest(video=NARROW[3].id, **request), None)
    return [link.hit for link in answer.links]


def places(hits):
    return [(hit.video_id, hit.start, hit.end, list(hit.sources)) for hit in hits]


def assert_same(hits, expected):
    assert places(hits) == places(expected)
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=2e-6)


@pytest.mark.parametrize("passing", FILTERS)
@pytest.mark.parametrize("kind", QUERIES)
@settings(max_examples=3)
@given(data=st.data())
def test_a_filtered_search_equals_that_of_a_library_of_only_what_passes(libraries, kind, passing, data):
    units = [pb.UNIT_SHOT, pb.UNIT_VIDEO, pb.UNIT_SCENE]
    if kind in ("and", "not", "then") and passing != "narrow":
        units.remove(pb.UNIT_SCENE)  # It would read the scenes of every video.
    request = QUERIES[kind] | {
        "by": data.draw(st.sampled_from(units)),
        "page_size": data.draw(st.sampled_from([20, 1, 200])),
        "rank_all": data.draw(st.booleans()),
    }
    expected = search(libraries[passing], **request)
    assert expected.hits
    wanted = data.draw(st.sampled_from(FILTERS[passing]))
    for min_unlisted in (scopes.MIN_UNLISTED_VIDEOS, 1)[: 1 + (passing == "wide")]:  # as in a much larger library
        with mock.patch.object(scopes, "MIN_UNLISTED_VIDEOS", min_unlisted):
            filtered = search(libraries["whole"], filter=wanted, **request)
        assert_same(filtered.hits, expected.hits)
        assert bool(filtered.next_page_token) == bool(expected.next_page_token)


@pytest.mark.parametrize("passing", FILTERS)
@pytest.mark.parametrize("by", [pb.UNIT_UNSPECIFIED, pb.UNIT_SHOT, pb.UNIT_SCENE, pb.UNIT_VIDEO])
def test_filtered_links_equal_those_in_a_library_of_only_what_passes(libraries, passing, by):
    expected = links(libraries[passing], by=by)
    assert len(expected) == 10
    assert_same(links(libraries["whole"], by=by, filter=FILTERS[passing][0]), expected)


@pytest.mark.parametrize("where", [Filter(folder="/nowhere"), Filter(folder="/home/arts", min_duration=999)])
def test_a_filter_that_nothing_passes_finds_nothing(libraries, where):
    for request in QUERIES.values():
        assert not search(libraries["whole"], filter=where, rank_all=True, **request).hits
    assert not links(libraries["whole"], filter=where)


def test_a_score_is_the_same_among_hundreds_of_videos_and_among_thousands(libraries):
    def scores(passing):
        hits = search(libraries[passing], text=TEXT, page_size=1000).hits
        return {(hit.video_id, hit.start): hit.score for hit in hits}

    narrow, wide = scores("narrow"), scores("wide")
    assert 20 < len(narrow) < len(wide)
    best = dict(list(narrow.items())[:20])
    assert {place: wide[place] for place in best} == pytest.approx(best, abs=2e-6)


@pytest.mark.parametrize("by", [pb.UNIT_SHOT, pb.UNIT_SCENE])
@pytest.mark.parametrize("kind", ["text", "picture", "concept", "event", "phrase", "title", "and"])
def test_a_filter_on_length_keeps_every_hit_of_that_length(libraries, kind, by):
    request = QUERIES[kind] | {"by": by, "rank_all": True}
    every = search(libraries["narrow"], page_size=1000, **request).hits
    expected = [hit for hit in every if hit.end - hit.start >= 15][:4]
    assert expected
    assert_same(search(libraries["narrow"], filter=Filter(min_duration=15), page_size=4, **request).hits, expected)


@pytest.mark.parametrize("by", [pb.UNIT_SHOT, pb.UNIT_SCENE])
def test_short_hits_take_no_places_from_long_ones(libraries, by):
    """Thousands of short shots match better than any long one."""
    library, long = libraries["serving"], Filter(min_duration=25)
    marked = search(library, text=TEXT, marks=MARKS, by=by, filter=long, rank_all=True, page_size=50).hits
    linked = links(library, by=by, filter=long)
    assert (len(marked), len(linked) >= 5) == (50, True)
    assert all(hit.end - hit.start >= 25 for hit in (*marked, *linked))


def test_words_that_are_on_many_tracks_are_all_found(libraries):
    hits = search(libraries["wide"], text='"flood defences"', page_size=40)
    every = search(libraries["wide"], text='"flood defences"', page_size=1000).hits
    assert len(every) == len(WIDE) // 25
    assert (places(hits.hits), bool(hits.next_page_token)) == (places(every[:40]), True)


def test_every_one_of_thousands_of_titles_is_on_one_page(libraries):
    found, token = [], None
    while token != "":
        page = search(libraries["wide"], text='"home"', sources=["metadata"], page_size=1000, page_token=token)
        found += [hit.video_id for hit in page.hits]
        token = page.next_page_token
    assert sorted(found) == sorted(programme.id for programme in WIDE)


def test_a_shot_has_the_length_that_an_editor_gave_it(maker, tmp_path):
    with maker.library(tmp_path, NARROW) as app:
        joined = NARROW[1]  # Its two shots last 4 s each.
        app.catalog.edits.change(
            joined.id, Editor(""), Edit("Joined", {"b": Content(SHOT, 0, 8, b"")}, {"b": 0}), merge_item
        )
        hits = search(app, text=TEXT, filter=Filter(min_duration=7, max_duration=9), rank_all=True).hits
        assert places(hits) == [(joined.id, 0, 8, ["picture"])]
        short = search(app, text=TEXT, filter=Filter(max_duration=5), rank_all=True, page_size=1000).hits
        assert joined.id not in {hit.video_id for hit in short}


def test_a_token_goes_on_without_a_deleted_video_in_the_same_process_and_in_another(maker, tmp_path):
    with maker.library(tmp_path, NARROW) as app:
        request = {"text": TEXT, "by": pb.UNIT_VIDEO, "page_size": 5}
        ranking = [hit.video_id for hit in search(app, **request | {"page_size": 11}).hits]
        replica = Search(app)
        token = replica.Search(pb.SearchRequest(**request), None).next_page_token
        for deleted in (ranking[0], ranking.pop(6)):
            app.catalog.intake.delete(deleted)
        for servicer in (replica, Search(app)):
            page = servicer.Search(pb.SearchRequest(page_token=token, **request), None)
            assert [hit.video_id for hit in page.hits] == ranking[5:]


def test_the_filters_work_alike_in_postgresql(maker, libraries, postgres, tmp_path):
    with maker.library(tmp_path, SERVING, catalog=SecretStr(postgres.new_database())) as app:
        for kind in ("text", "event", "card", "marks"):
            for where in (FILTERS["narrow"][0], FILTERS["wide"][0], Filter(max_duration=500)):
                hits, expected = (
                    search(one, filter=where, **QUERIES[kind]).hits for one in (app, libraries["serving"])
                )
                assert_same(hits, expected)


def test_an_object_is_looked_for_only_where_the_filter_allows(rig, maker, tmp_path):
    def index(path, count, scale):
        path.parent.mkdir(exist_ok=True)
        footage = set_in(scene("car", count), poster(), range(count), scale=scale)
        return rig.client.index(write(path, footage), metadata=Metadata(title=path.parent.name)).video.id

    def found(**where):
        return [hit.video_id for hit in rig.client.find(View(image=png(poster())), where=Filter(**where), limit=1)]

    clear, faint = index(tmp_path / "sport/clear.mp4", 10, 1), index(tmp_path / "home/faint.mp4", 50, 0.5)
    rig.drain(DECODE, DCNN, CASCADE, INDEXER, HANDCRAFTED)
    maker.catalogue(rig.app, WIDE)
    assert (found(), found(title="home"), found(min_duration=1)) == ([clear], [faint], [faint])


def test_a_filter_that_is_too_wide_to_list_still_finds_records_with_no_media(maker, tmp_path):
    with maker.library(tmp_path, NARROW) as app:
        tape = metadata.CatalogueRow("row 2", metadata.Metadata("Zeppelin over the arts centre", "N-1"), "")
        Import(app.catalog.database, Editor("import"), WHOLE_LIBRARY, "/lists", dry_run=False).add([tape])
        with mock.patch.object(scopes, "MIN_UNLISTED_VIDEOS", 1):
            assert search(app, text="zeppelin", filter=Filter(title="arts")).record_count == 1

import io
from pathlib import Path

import grpc
import pytest
from PIL import Image

from rushes import Filter
from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.v1.search_pb2 import SearchRequest
from rushes.v1.search_pb2_grpc import SearchStub
from tests.footage import BIKES, frames

RABBIT = {"bigbuckbunny.mp4", "still.png"}


def names(hits):
    return {Path(hit.path).name for hit in hits}


@pytest.mark.parametrize(
    "text", ["a cartoon rabbit", "A CARTOON RABBIT", "ein Zeichentrick-Hase", "un lapin de dessin animé", "卡通兔子"]
)
def test_text_finds_its_moment_and_nothing_else_in_any_case_and_language(client, text):
    found = names(client.search(text))
    assert "bigbuckbunny.mp4" in found
    assert found <= RABBIT


def test_a_hit_is_a_shot_with_its_timecode_thumbnail_and_concepts(client):
    hit = client.search("cars in traffic")[0]
    assert (Path(hit.path).name, hit.start, hit.end, hit.timecode) == ("bikes.mp4", 1.2, 3.04, "00:00:01:05")
    assert hit.start <= hit.keyframe.time < hit.end
    assert "traffic" in [concept.name for concept in hit.concepts]
    assert client.keyframe(hit.keyframe) == Path(hit.keyframe.path).read_bytes()
    assert Image.open(hit.keyframe.path).size == (640, 272)


@pytest.mark.parametrize(
    "text", ["a giraffe", "an erupting volcano", "a woman playing the piano", "an ice hockey match"]
)
def test_what_is_not_there_is_not_found_unless_all_is_asked_for(client, text):
    assert client.search(text) == []
    assert len(client.search(text, rank_all=True, by="video")) == 4


def test_a_concept_ranks_by_its_detector(client):
    hits = client.search(concept="Bicycles")
    assert names(hits) == {"bikes.mp4"}
    assert {concept.name for hit in hits for concept in hit.concepts} == {"bicycle"}
    assert "carphone_pristine.mp4" in names(client.search(concept="man"))
    with pytest.raises(NotFoundError, match="Did you mean .*bicycle"):
        client.search(concept="bycicle")


def test_a_picture_finds_the_shot_that_it_came_from(client):
    Image.fromarray(frames(BIKES)[160]).save(photo := io.BytesIO(), "JPEG")
    hits = client.search(image=photo.getvalue())
    assert (hits[0].start, hits[0].end) == (5.48, 7.48)
    assert names(hits) == {"bikes.mp4"}
    with pytest.raises(BadMediaError, match="not a photo"):
        client.search(image=b"words")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        (Filter(from_date="2008-04-10", to_date="2008-04-10"), {"bigbuckbunny.mp4"}),
        (Filter(to_date="2000-01-01"), {"carphone_pristine.mp4"}),
        (Filter(min_duration=5), {"bigbuckbunny.mp4", "bikes.mp4"}),
        (Filter(max_duration=1), {"still.png"}),
        (Filter(title="STRASSE"), {"bikes.mp4"}),
        (Filter(title="%"), {"bikes.mp4"}),
        (Filter(title="' OR 1=1 --"), set()),
        (Filter(house_id="n-17"), {"bikes.mp4"}),
        (Filter(fields={"desk": "KÖLN"}), {"bikes.mp4"}),
        (Filter(fields={"desk": "London"}, house_id="N-17"), set()),
    ],
    ids=lambda value: " ".join(sorted(value) if isinstance(value, set) else str(value).split()),
)
def test_a_filter_narrows_searches_and_lists_alike(client, where, expected):
    assert names(client.search("anything", by="video", rank_all=True, where=where)) == expected
    assert names(client.videos(where=where)) == expected


def test_a_folder_filter_takes_whole_folder_names(client, media):
    assert names(client.search("a", rank_all=True, where=Filter(folder=f"{media}/cartoons/"))) == RABBIT
    assert client.search("a", rank_all=True, where=Filter(folder=f"{media}/cart")) == []


def test_in_a_search_by_shot_duration_is_the_shot_s(client):
    hits = client.search("a street", rank_all=True, where=Filter(min_duration=2, max_duration=2.2))
    assert sorted((hit.start, hit.end) for hit in hits) == [(5.48, 7.48), (7.48, 9.68)]


def test_pages_join_up_into_the_whole_ranking(client, library):
    stub, paged = SearchStub(grpc.insecure_channel(library.grpc)), []
    request = SearchRequest(text="a street", rank_all=True, page_size=2)
    while not paged or request.page_token:
        page = stub.Search(request)
        paged, request.page_token = [*paged, *page.hits], page.next_page_token
    assert paged == client.search("a street", rank_all=True, limit=None)
    assert len({(hit.video_id, hit.start) for hit in paged}) == len(paged) == 9
    assert [hit.score for hit in paged] == sorted((hit.score for hit in paged), reverse=True)

    token = stub.Search(request).next_page_token
    for wrong in (SearchRequest(text="another", page_token=token), SearchRequest(text="a", page_size=1001)):
        with pytest.raises(grpc.RpcError) as refusal:
            stub.Search(wrong)
        assert refusal.value.code() is grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"text": " ?! "}, "no words"),
        ({"text": ""}, "no words"),
        ({"text": "a" * 1001}, "the limit is 1,000"),
        ({"text": "a", "where": Filter(from_date="01/02/2020")}, "YYYY-MM-DD"),
        ({"text": "a", "where": Filter(min_duration=9, max_duration=1)}, "ends before it starts"),
        ({"text": "a", "where": Filter(min_duration=float("nan"))}, "number of seconds"),
    ],
)
def test_a_wrong_query_is_refused_with_the_cause(client, query, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        client.search(**query)


def test_a_query_longer_than_the_model_reads_says_so(client):
    client.search("a very " * 50 + "long query", on_warning=(warnings := []).append)
    assert "longer than the model reads" in warnings[0]

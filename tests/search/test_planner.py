"""Which retriever answers a leaf."""

import pytest

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.search.parser import parse
from rushes.search.query import Join, Leaf, Picture, SearchRequest
from rushes.types.detectors import Kind


def test_requests_are_values_that_compare_and_print():
    tree = Join("NOT", Leaf("text", "a street"), Leaf("concept", "car"))
    assert {SearchRequest(parse("a street NOT concept:car")), SearchRequest(tree)} == {SearchRequest(tree)}
    assert repr(Picture(b"many bytes", Leaf("text", "night"))) == "Picture(text=Leaf(kind='text', words='night'))"


def test_text_finds_the_shots_over_its_threshold_with_only_its_own_tags(archive):
    archive.shot("a", 0, 4, dog=0.02, tags=["dog", "grass"])
    archive.shot("a", 4, 8, dog=-0.02)
    archive.shot("b", 0, 4, dog=0.05)
    page = archive.search("a dog")
    assert [hit.video_id for _, hit in page.hits] == ["b", "a"]
    assert 1 > page.hits[0][0] > page.hits[1][0] > 0.5
    assert [tag.name for tag in page.hits[1][1].concepts] == ["dog"]
    assert archive.found("a dog", rank_all=True)[-1] == ("a", 4, 8)


@pytest.mark.parametrize(
    ("kind", "query"),
    [(Kind.CONCEPT, "dog"), (Kind.CONCEPT, "concept:dog"), (Kind.EVENT, "dog"), (Kind.OBJECT, "object:dog")],
)
def test_a_detector_answers_to_its_name_in_the_place_of_the_encoder(archive, kind, query):
    archive.shot("looks like one", 0, 4, dog=0.05)
    archive.detect(kind, "dog", "detected", 3, 9, 0.8)
    archive.detect(kind, "dog", "doubtful", 3, 9, 0.4)
    assert (archive.found(query), archive.calls["encoder"]) == ([("detected", 3, 9)], 0)


def test_a_detector_of_another_model_gives_way_to_its_name_with_a_warning(archive):
    archive.shot("looks like one", 0, 4, dog=0.05)
    archive.detect(Kind.EVENT, "dog", "detected", 3, 9, 0.8, encoder="another")
    page = archive.search("event:dog")
    assert [hit.video_id for _, hit in page.hits] == ["looks like one"]
    assert "made for another model" in page.warnings[0]


@pytest.mark.parametrize("query", ["event:parade", "object:parade", "dog AND event:parade"])
def test_an_unknown_name_is_an_error_and_not_an_empty_answer(archive, query):
    with pytest.raises(NotFoundError, match="There is no .* 'parade'"):
        archive.search(query)


def test_an_unknown_source_is_refused(archive):
    with pytest.raises(InvalidArgumentError, match="'radio' is not a source"):
        archive.search("dog", sources=("radio",))

"""What the real encoder makes of a query. None of these is among the examples that the classifier is fitted on."""

import pytest

from rushes.concepts.query_kinds import QueryKind, examples
from rushes_services.api.search.encoders import RemoteEncoders
from tests.pipeline.rig import Rig

KINDS = {
    QueryKind.SCENE: ["a tractor ploughing a field", "firefighters on a roof at night", "Brooklyn Bridge", "ein Pferd"],
    QueryKind.TOPIC: ["reform of the tax system", "rising mortgage rates", "talks on a trade agreement"],
    QueryKind.PERSON: ["Nicolas Sarkozy", "gordon brown", "Michelle Bachelet"],
    QueryKind.NONSENSE: ["zxqv wprt", "MVI_4471.MOV", "8f3a91c2"],
}


@pytest.fixture(scope="module")
def read(tmp_path_factory, checkpoint):
    with Rig(tmp_path_factory.mktemp("kinds")) as rig:
        yield lambda text: RemoteEncoders(rig.app, rig.app.settings.model).map_text(text, in_context=False)


@pytest.mark.parametrize(("kind", "query"), [(kind, query) for kind, queries in KINDS.items() for query in queries])
def test_a_query_is_told_by_its_kind(read, kind, query):
    assert query.lower() not in {example.lower() for example in examples()}
    assert read(query).kind is kind


@pytest.mark.parametrize(
    ("query", "people"),
    [
        ("Gordon Brown", [("Gordon Brown", "")]),
        ("Nicolas Sarkozy at a lectern", [("Nicolas Sarkozy", "at a lectern")]),
        ("a crowd cheering for Nancy Pelosi", [("Nancy Pelosi", "a crowd cheering for")]),
        ("a street in Berlin", []),
        ("A Man Riding A Horse", []),
    ],
)
def test_a_person_is_told_from_the_rest_of_a_query(read, query, people):
    assert [(name.text, name.rest) for name in read(query).names if name.is_person] == people

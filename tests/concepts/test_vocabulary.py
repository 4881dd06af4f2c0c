import csv
import io
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.concepts.context import in_context
from rushes.concepts.tables import read_concepts
from rushes.concepts.vocabulary import Vocabulary, built_in
from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.types.concepts import Concept

ROWS = [
    ["concept", "synonyms", "description"],
    ["Café Müller", "the café|Müller", "a café, with “red” chairs; at night"],
    ["our studio", "", ""],
]
CONCEPTS = [Concept("Café Müller", "", ("the café", "Müller"), ROWS[1][2]), Concept("our studio")]


def test_the_built_in_vocabulary_covers_a_broadcast_archive():
    groups = Counter(concept.group for concept in built_in())
    assert groups.total() >= 1000
    assert (
        min(groups[g] for g in ("people", "places", "objects", "actions", "sport", "weather", "news", "shot types"))
        > 15
    )
    names = Counter(name for concept in built_in() for name in (concept.name, *concept.synonyms))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("typed", ["horse", " HORSE ", "a horse", "Horses", "the horses."])
def test_a_concept_is_found_as_people_type_it(typed):
    assert Vocabulary().get(typed).name == "horse"


def test_a_misspelt_concept_gets_a_suggestion():
    with pytest.raises(NotFoundError, match="Did you mean helicopter"):
        Vocabulary().get("helicoptor")


def test_a_library_s_own_concept_replaces_the_built_in_one():
    own = Concept("Horse", description="a rocking horse")
    vocabulary = Vocabulary([own])
    assert vocabulary.get("horse") == own
    assert len(vocabulary.concepts) == len(built_in())


@given(
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Our concepts, 2026"], []], [["Concepts"]]]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    order=st.permutations(range(3)),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path, separator, encoding, newline, quoting, title, case, order
):
    header, *rows = ([row[column] for column in order] for row in ROWS)
    writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerows([*title, map(case, header), rows[0], ["", "", ""], rows[1], []])
    (tmp_path / "c.csv").write_bytes(text.getvalue().encode(encoding))
    assert read_concepts(tmp_path / "c.csv") == CONCEPTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"dog\ncat\n", "no header row with a column `concept`"),
        (b"concept,description\ndog,a dog, barking\n", "line 2: more cells than the header"),
        (b'concept,description\ndog,"a dog\ncat,a cat\n', "line 2: a quotation mark is not closed"),
        (b'concept,description\ndog,"a dog\ncat\n', "line 2: a quotation mark is not closed"),
        (b"concept\ndog\n***\n", "line 3: the concept has no name"),
        (b"concept,description\ndog,a dog\nDog,a hot dog\n", "line 3: Dog is there twice"),
        (b"concept,description\n,a dog\n", "line 2: the concept has no name"),
        (b"PK\x03\x04\x00\x00\x08\x00\x81\x8d", "not plain text"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_with_its_line(tmp_path, content, cause):
    (tmp_path / "c.csv").write_bytes(content)
    with pytest.raises(InvalidArgumentError, match=cause):
        read_concepts(tmp_path / "c.csv")


def test_a_cell_may_run_over_lines_and_an_unknown_column_is_named(tmp_path):
    (tmp_path / "c.csv").write_text('concept,looks like,description\ndog,?,"a dog\nbarking, outdoors"\n')
    assert read_concepts(tmp_path / "c.csv", (ignored := []).append) == [
        Concept("dog", "", (), "a dog barking, outdoors")
    ]
    assert ignored == ["looks like"]


def test_context_reaches_neighbours_and_no_further():
    blended = in_context(np.eye(3, dtype=np.float32), [0, 5, 100])
    np.testing.assert_allclose(blended, [np.array([3, 1, 0]) / 10**0.5, np.array([1, 3, 0]) / 10**0.5, [0, 0, 1]], 1e-6)

from contextlib import nullcontext

import pytest

from rushes.store.lance import Lance
from rushes.store.s3 import S3Access
from rushes.store.texts import Texts
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from rushes.words.matching import WordQuery


@pytest.fixture
def lance(tmp_path):
    return Lance(str(tmp_path), S3Access(), nullcontext)


def said(run_id, text, language="en"):
    passage = Passage("speech", language, text, [0], [0.0], [2.0])
    return PlacedPassage(run_id, run_id, run_id, "25", "00:00:00:00", [], passage)


def runs(passages):
    return [placed.run_id for placed in passages]


def test_another_spelling_is_fetched_within_the_scope(lance):
    texts = Texts(lance)
    texts.put([said("a", "Nelson Mandela spoke"), said("b", "Nelson Mandela left"), said("c", "Lord Nelson")])
    clauses = WordQuery.of("Nelsen Mandella").spelling_clauses()[0]
    assert sorted(runs(texts.search(clauses, (), None, WHOLE_LIBRARY, 10))) == ["a", "b"]
    (only,) = texts.search(clauses, (), None, SearchScope({"b", "c"}), 10)
    assert only.passage.terms == ["nelson", "mandela", "left"]


def test_words_beside_a_phrase_decide_which_passages_are_fetched_first(lance):
    texts = Texts(lance)
    texts.put([*(said(f"a{n}", "the crown jewels") for n in range(20)), said("z", "thieves took the crown jewels")])
    query = WordQuery.of('"crown jewels" thieves')
    fetched = runs(texts.search(query.phrases, query.search_terms(), None, WHOLE_LIBRARY, 5))
    assert (fetched[0], len(fetched)) == ("z", 5)


@pytest.mark.parametrize("is_added_to", [False, True])
def test_passages_of_an_earlier_format_are_indexed_again_from_their_text(lance, is_added_to):
    Texts(lance).put([said("a", "کتاب ۱۲", "fa"), said("b", "It flooded")])
    table = lance.table("passages")
    table.update("run_id = 'a'", {"terms": "کتاب ۱۲"})
    table.update("run_id = 'b'", {"terms": "it flooded"})
    table.drop_columns(["format"])
    table.optimize()

    texts = Texts(lance)
    if is_added_to:
        texts.put([said("c", "the weather")])
        texts.tidy()
    assert runs(texts.search(WordQuery.of('"كتاب 12"').phrases, (), None, WHOLE_LIBRARY, 10)) == ["a"]
    assert runs(texts.search((), WordQuery.of("floods").search_terms(), None, WHOLE_LIBRARY, 10)) == ["b"]
    assert texts.count() == 2 + is_added_to

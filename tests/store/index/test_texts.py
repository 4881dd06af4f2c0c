from contextlib import nullcontext

import pytest

from rushes.store.index.lance.tables import LanceTables
from rushes.store.index.texts import Texts
from rushes.store.s3 import S3Access
from rushes.text.passages import Passage, PlacedPassage
from rushes.types.search import WHOLE_LIBRARY, SearchScope
from rushes.words.matching import WordQuery


def said(run_id, text, language="en"):
    passage = Passage("speech", language, text, [0], [0.0], [2.0])
    return PlacedPassage(run_id, run_id, run_id, "25", "00:00:00:00", [], passage)


def runs(passages):
    return [placed.run_id for placed in passages]


def test_another_spelling_is_fetched_within_the_scope(tables):
    texts = Texts(tables)
    texts.put([said("a", "Nelson Mandela spoke"), said("b", "Nelson Mandela left"), said("c", "Lord Nelson")])
    clauses = WordQuery.of("Nelsen Mandella").spelling_clauses()[0]
    assert sorted(runs(texts.search(clauses, (), None, WHOLE_LIBRARY, 10))) == ["a", "b"]
    (only,) = texts.search(clauses, (), None, SearchScope({"b", "c"}), 10)
    assert only.passage.terms == ["nelson", "mandela", "left"]


def test_words_beside_a_phrase_decide_which_passages_are_fetched_first(tables):
    texts = Texts(tables)
    texts.put([*(said(f"a{n}", "the crown jewels") for n in range(20)), said("z", "thieves took the crown jewels")])
    query = WordQuery.of('"crown jewels" thieves')
    fetched = runs(texts.search(query.phrases, query.search_terms(), None, WHOLE_LIBRARY, 5))
    assert (fetched[0], len(fetched)) == ("z", 5)


@pytest.mark.parametrize("is_added_to", [False, True])
def test_passages_of_an_earlier_format_are_indexed_again_from_their_text(tmp_path, is_added_to):
    tables = LanceTables(str(tmp_path), S3Access(), nullcontext)
    Texts(tables).put([said("a", "کتاب ۱۲", "fa"), said("b", "It flooded")])
    table = tables.database.table("passages")
    table.update("run_id = 'a'", {"terms": "کتاب ۱۲"})
    table.update("run_id = 'b'", {"terms": "it flooded"})
    table.drop_columns(["format"])
    table.optimize()

    texts = Texts(tables)
    if is_added_to:
        texts.put([said("c", "the weather")])
        texts.tidy()
    assert runs(texts.search(WordQuery.of('"كتاب 12"').phrases, (), None, WHOLE_LIBRARY, 10)) == ["a"]
    assert runs(texts.search((), WordQuery.of("floods").search_terms(), None, WHOLE_LIBRARY, 10)) == ["b"]
    assert texts.count() == 2 + is_added_to


def test_a_correction_takes_the_place_of_earlier_words_and_a_recording_revises_only_its_latest(tables):
    texts = Texts(tables)
    texts.put([said("a", "first words"), said("b", "other words")])
    texts.put([said("a", "second words")], {"a": 7})
    assert (texts.of_other_editions({"a": 7}), texts.of_other_editions({"a": 8, "b": 1})) == (set(), {"a", "b"})
    assert texts.revise("c", "speech", 0, {0: [said("c", "early words")], 1: [said("c", "half words")]})
    assert texts.revise("c", "speech", 1, {1: [said("c", "whole words")]})
    assert not texts.revise("c", "speech", 1, {1: [said("c", "whole words")]})
    found = texts.search((), ["words"], ["speech"], WHOLE_LIBRARY, 10)
    assert sorted(placed.passage.terms[0] for placed in found) == ["early", "other", "second", "whole"]

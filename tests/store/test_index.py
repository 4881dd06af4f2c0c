from contextlib import nullcontext

import numpy as np
import pytest

from rushes.store.index import Entry, Index, Points, Probe, View
from rushes.store.s3 import S3Access


def points(run, count, seed=0, par=0.0):
    vectors = np.random.default_rng(seed).standard_normal((count, 64), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    entries = [Entry(run, "v", f"k/{n}.jpg", n, "", n, 2 * n + 1, "", ()) for n in range(count)]
    return Points(entries, dict.fromkeys(View, vectors), dict.fromkeys(View, np.full(count, par)))


@pytest.fixture
def index(tmp_path):
    return Index(str(tmp_path), S3Access(), "a model", nullcontext)


def test_writing_the_same_rows_again_adds_nothing(index):
    for _ in range(2):
        index.put([points("a", 5), points("b", 3)])
        index.tidy()
    assert index.stats().rows == 8


def test_a_reader_sees_each_write_at_once_and_only_for_its_own_model(index, tmp_path):
    reader, other = (Index(str(tmp_path), S3Access(), model, nullcontext) for model in ("a model", "another"))
    probe = Probe(points("a", 1).vectors[View.ALONE][0], View.ALONE, less_par=False)
    assert reader.search(probe, 9) == []
    index.put([points("a", 2)])
    assert len(reader.search(probe, 9)) == 2
    index.put([points("b", 3)])
    index.delete(["a"])
    assert [entry.run_id for _, entry in reader.search(probe, 9)] == ["b"] * 3
    assert other.search(probe, 9) == []


def test_a_margin_is_similarity_less_par_and_filters_come_before_the_limit(index):
    index.put([points("a", 50, par=0.25), points("b", 50, seed=1)])
    vector = points("a", 50).vectors[View.ALONE][7]
    ((score, best),) = index.search(Probe(vector, View.ALONE, less_par=True), 1)
    assert (best.run_id, best.time, score) == ("a", 7, pytest.approx(0.75, abs=0.002))
    narrowed = index.search(Probe(vector, View.ALONE, True, runs=["b"], min_shot=3, max_shot=4), 2)
    assert {(entry.run_id, entry.time) for _, entry in narrowed} == {("b", 2), ("b", 3)}


def test_a_large_index_finds_what_an_exact_search_finds_in_old_rows_and_new(index):
    old, new = points("old", 12_000), points("new", 200, seed=1)
    index.put([old])
    index.tidy()
    index.put([new, old])
    assert (index.stats().rows, index.stats().unindexed) == (12_200, 200)
    vectors, entries = np.vstack([old.vectors[View.ALONE], new.vectors[View.ALONE]]), [*old.entries, *new.entries]
    found = 0
    for query in points("", 20, seed=2).vectors[View.ALONE]:
        exact = {entries[row] for row in np.argsort(-vectors @ query)[:10]}
        found += len(exact & {entry for _, entry in index.search(Probe(query, View.IN_CONTEXT, True), 10)})
    assert found >= 190

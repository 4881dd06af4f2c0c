import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest

from rushes.store.index.detections import Detections
from rushes.store.index.keyframes import Index, Points
from rushes.store.index.lance.tables import LanceTables
from rushes.store.index.lance.upkeep import UpkeepPolicy
from rushes.store.s3 import S3Access
from rushes.types.hits import KeyframeRecord
from rushes.types.search import Probe, SearchScope, View
from tests.programs import eventually


def points(run, count, seed=0, par=0.0):
    vectors = np.random.default_rng(seed).standard_normal((count, 64), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    entries = [KeyframeRecord(run, "v", f"k/{n}.jpg", n, "", n, 2 * n + 1, "", ()) for n in range(count)]
    return Points(entries, dict.fromkeys(View, vectors), dict.fromkeys(View, np.full(count, par)))


@pytest.fixture
def index(tables):
    return Index(tables, "a model")


def test_writing_the_same_rows_again_adds_nothing(index):
    for _ in range(2):
        index.put([points("a", 5), points("b", 3)])
        index.tidy()
    assert (index.count(), index.count(["b", "c"]), index.count([])) == (8, 3, 0)


def test_a_reader_sees_each_write_at_once_and_only_for_its_own_model(tables, index, connect):
    reader, other = (Index(connect(), model) for model in ("a model", "another"))
    probe = Probe(points("a", 1).vectors[View.ALONE][0], View.ALONE, background_weight=False)
    assert reader.search(probe, SearchScope(), 9) == []
    index.put([points("a", 2)])
    assert len(reader.search(probe, SearchScope(), 9)) == 2
    index.put([points("b", 3)])
    tables.delete_runs(["a"])
    assert [entry.run_id for _, entry in reader.search(probe, SearchScope(), 9)] == ["b"] * 3
    assert other.search(probe, SearchScope(), 9) == []


def test_a_margin_is_similarity_less_par_and_filters_come_before_the_limit(index):
    index.put([points("a", 50, par=0.25), points("b", 50, seed=1)])
    vector = points("a", 50).vectors[View.ALONE][7]
    ((score, best),) = index.search(Probe(vector, View.ALONE, background_weight=True), SearchScope(), 1)
    assert (best.run_id, best.time, score) == ("a", 7, pytest.approx(0.75, abs=0.002))
    narrowed = index.search(Probe(vector, View.ALONE, True), SearchScope(["b"], min_length=3, max_length=4), 2)
    assert {(entry.run_id, entry.time) for _, entry in narrowed} == {("b", 2), ("b", 3)}


@pytest.mark.slow
def test_a_large_index_finds_what_an_exact_search_finds_in_old_rows_and_new(tmp_path):
    index = Index(LanceTables(str(tmp_path), S3Access(), nullcontext), "a model")
    old, new = points("old", 12_000), points("new", 200, seed=1)
    index.put([old])
    index.tidy()
    index.put([new, old])
    assert (index.count(), index.count_unindexed()) == (12_200, 200)
    vectors, entries = np.vstack([old.vectors[View.ALONE], new.vectors[View.ALONE]]), [*old.records, *new.records]
    found = 0
    for query in points("", 20, seed=2).vectors[View.ALONE]:
        exact = {entries[row] for row in np.argsort(-vectors @ query)[:10]}
        found += len(
            exact & {entry for _, entry in index.search(Probe(query, View.IN_CONTEXT, True), SearchScope(), 10)}
        )
    assert found >= 190


@pytest.mark.slow
def test_an_index_that_grows_a_little_at_a_time_is_made_whole_again(tmp_path):
    tables = LanceTables(
        str(tmp_path), S3Access(), nullcontext, policy=UpkeepPolicy(max_versions=1, small_table_segments=4)
    )
    index = Index(tables, "a model")
    segments = []
    for number, count in enumerate([10_000, *[20] * 7]):
        index.put([points(f"{number}", count, seed=number)])
        index.tidy()
        segments.append(max(one.num_segments for one in tables.database.table(*tables.names()).list_indices()))
    assert segments == [1, 2, 3, 1, 2, 3, 1, 2]
    vector = points("5", 20, seed=5).vectors[View.ALONE][3]
    ((_, best),) = index.search(Probe(vector, View.ALONE, 0), SearchScope(), 1)
    assert (best.run_id, best.time, index.count()) == ("5", 3, 10_140)


@pytest.mark.slow
def test_rows_that_are_added_during_upkeep_are_all_there_once(tmp_path):
    policy = UpkeepPolicy(max_versions=1, small_table_segments=2)
    locks = defaultdict(threading.Lock)
    adder, keeper = (
        Index(LanceTables(str(tmp_path), S3Access(), locks.__getitem__, policy=policy), "a model") for _ in range(2)
    )
    adder.put([points("old", 10_000)])
    added = 0

    def tidy_four_times():
        for _ in range(4):
            before = added
            keeper.tidy()
            eventually(lambda before=before: added > before + 1)  # so that the next upkeep has work to do

    with ThreadPoolExecutor() as pool:
        upkeeping = pool.submit(tidy_four_times)
        while not upkeeping.done():
            for _ in range(2):
                adder.put([points(f"{added}", 3)])
            added += 1
        upkeeping.result()
    assert added > 4
    assert adder.rows_by_run() == {"old": 10_000} | {f"{number}": 3 for number in range(added)}


def test_detections_rank_by_one_concept_within_a_scope_and_go_with_their_run_or_their_model(tables):
    detections, scores = Detections(tables), np.random.default_rng(0).uniform(size=(2, 50, 3)).astype(np.float32)
    for run, own in zip("aba", [*scores, scores[0]], strict=True):
        detections.put("model", points(run, 50).records, own)
    assert [score for score, _ in detections.search("model", 1, SearchScope(), 5)] == sorted(scores[..., 1].flat)[
        :-6:-1
    ]
    ((_, best),) = detections.search("model", 2, SearchScope(["b"], max_length=10), 1)
    assert (best.run_id, best.time) == ("b", scores[1, :10, 2].argmax())
    assert detections.search("model", 0, SearchScope([]), 5) == detections.search("another", 0, SearchScope(), 5) == []
    assert detections.by_shot("model", "b", [2, 0])[7].tolist() == scores[1, 7, [2, 0]].tolist()
    tables.delete_runs(["a"])
    detections.tidy()
    detections.drop_all_but(lambda: {"model"})
    assert detections.rows_by_run("model") == {"b": 50}
    detections.drop_all_but(set)
    assert tables.names() == []

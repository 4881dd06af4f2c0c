from contextlib import nullcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lancedb.index import BTree

from rushes.store.index.keyframes import Index
from rushes.store.index.lance.tables import LanceTables
from rushes.store.s3 import S3Access
from rushes.types.framing import FramingFilter, Movement, ShotSize
from rushes.types.search import Probe, SearchScope, View
from tests.store.index.test_keyframes import points

LABELS = [*ShotSize, *Movement]
PROBE = Probe(points("a", 1).vectors[View.ALONE][0], View.ALONE, background_weight=0)
PANS = FramingFilter((frozenset({Movement.PAN_LEFT}),))


@pytest.fixture
def labelled(tables):
    """An index, and the labels of each keyframe. Nobody has looked at run "b"."""
    index = Index(tables, "a model")
    index.put([points("a", 60)])
    chance = np.random.default_rng(0)
    scores = [{label: chance.uniform(0.51, 1) * (chance.random() < 0.3) for label in LABELS} for _ in range(60)]
    index.framing.put([("a", f"k/{number}.jpg", each) for number, each in enumerate(scores)])
    index.put([points("b", 10, seed=1)])
    labels = {("a", number): {label for label in each if each[label]} for number, each in enumerate(scores)}
    return index, labels | {("b", number): set() for number in range(10)}


_CHOICES = st.frozensets(st.sampled_from(LABELS), min_size=1, max_size=3)


@settings(max_examples=20)
@given(st.lists(_CHOICES, max_size=2), st.frozensets(st.sampled_from(LABELS), max_size=2))
def test_the_filter_comes_before_the_limit(labelled, required, excluded):
    index, labels = labelled
    framing = FramingFilter(tuple(required), excluded)
    everything = [(record.run_id, record.time) for _, record in index.search(PROBE, SearchScope(), 100)]
    filtered = [(record.run_id, record.time) for _, record in index.search(PROBE, SearchScope(framing=framing), 5)]
    passing = [key for key in everything if all(labels[key] & each for each in required) and not labels[key] & excluded]
    assert filtered == passing[:5]


def test_the_surest_rows_come_first_and_equal_scores_do_not_tie(tables):
    index = Index(tables, "a model")
    index.put([points("a", 6)])
    scores = [0.6, 0, 0.9, 0.7, 0.7, 0]
    index.framing.put([("a", f"k/{n}.jpg", {Movement.PAN_LEFT: score}) for n, score in enumerate(scores)])
    best = index.framing.best(SearchScope(framing=PANS), 3)
    assert [scores[int(record.time)] for _, record in best] == [0.9, 0.7, 0.7]
    assert best[1][0] > best[2][0] == pytest.approx(0.7, abs=0.001)
    assert index.framing.best(SearchScope(["b"], framing=PANS), 3) == []
    assert index.framing.shots(["a"], PANS) == {"a": [(0, 1), (2, 5), (3, 7), (4, 9)]}


def test_not_looked_at_is_told_apart_from_nothing_found(tables):
    index = Index(tables, "a model")
    index.put([points("a", 2), points("b", 2)])

    def not_looked_at(label):
        return index.framing.runs_not_looked_at([label], SearchScope())[0]

    assert not_looked_at(ShotSize.WIDE) == {"a", "b"}
    assert index.search(PROBE, SearchScope(framing=PANS), 5) == index.framing.best(SearchScope(framing=PANS), 5) == []
    index.framing.put([("a", f"k/{number}.jpg", dict.fromkeys(ShotSize, 0.0)) for number in range(2)])
    assert (not_looked_at(ShotSize.WIDE), not_looked_at(Movement.ZOOM_IN)) == ({"b"}, {"a", "b"})


def test_labelled_rows_stay_in_the_indexes_that_they_were_in(tmp_path):
    lance = LanceTables(str(tmp_path), S3Access(), nullcontext)
    index = Index(lance, "a model")
    index.put([points("a", 20)])
    (name,) = lance.names()
    lance.database.table(name).create_index("id", config=BTree())
    index.put([points("b", 3)])
    index.framing.put([(run, "k/1.jpg", {Movement.PAN_LEFT: 0.8}) for run in "ab"])
    assert (index.count(), index.count_unindexed(), len(index.framing.best(SearchScope(framing=PANS), 9))) == (23, 3, 2)

"""The contract of `Tables`, which each engine must keep. Expected values are worked out here, in plain Python."""

import operator
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.store.index.conditions import EVERY_ROW, And, AnyAbove, Compare, In, IsNull, NotIn, Or, of_runs
from rushes.store.index.tables import Table
from rushes.text.keys import AnyOf

TABLE = Table("things", keys=("kind",), numbers=("start", "ends"), vectors=("vector",), terms="terms")
RUNS, KINDS, WORDS = ["a", "b", "c"], ["plain", "it's", 'say "*"'], ["red", "green", "blue", "en:flood", "#FLT", "北京"]
OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def things(count, seed=0):
    chance = np.random.default_rng(seed)
    vectors = chance.standard_normal((count, 64))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)
    return [
        {
            "id": f"{seed}/{number:05}",
            "run_id": RUNS[number % 3],
            "kind": KINDS[chance.integers(3)],
            "start": int(chance.integers(10)) / 10,
            "ends": (chance.integers(10, size=2) / 10).tolist(),
            "terms": " ".join(chance.choice(WORDS, 3)),
            "one": float(chance.random(dtype=np.float32)),
            "two": float(chance.random(dtype=np.float32)) if number % 4 else None,
            "data": [chance.bytes(5)],
            "vector": vector,
        }
        for number, vector in enumerate(vectors)
    ]


def in_arrow(rows):
    texts = dict.fromkeys(("id", "run_id", "kind", "terms"), pa.string())
    numbers = {"start": pa.float64(), "ends": pa.list_(pa.float64()), "one": pa.float32(), "two": pa.float32()}
    plain = pa.Table.from_pylist(rows, pa.schema(texts | numbers | {"data": pa.list_(pa.binary())}))
    return plain.append_column("vector", pa.FixedSizeListArray.from_arrays(np.ravel([r["vector"] for r in rows]), 64))


def meets(row, condition):
    match condition:
        case And(conditions) | Or(conditions):
            return (all if isinstance(condition, And) else any)(meets(row, each) for each in conditions)
        case In(column, values) | NotIn(column, values):
            return (row[column] in values) == isinstance(condition, In)
        case IsNull(column):
            return row.get(column) is None
        case Compare(column, sign, value):
            return row.get(column) is not None and OPERATORS[sign](row[column], value)
        case AnyAbove(column, value):
            return max(row[column]) > value


_TENTHS = st.integers(0, 9).map(lambda tenths: tenths / 10)
_LEAVES = st.one_of(
    st.builds(In, st.just("run_id"), st.frozensets(st.sampled_from(RUNS))),
    st.builds(NotIn, st.just("kind"), st.frozensets(st.sampled_from(KINDS))),
    st.builds(Compare, st.sampled_from(["start", "two", "absent"]), st.sampled_from(list(OPERATORS)), _TENTHS),
    st.builds(AnyAbove, st.just("ends"), _TENTHS),
    st.builds(IsNull, st.sampled_from(["two", "absent"])),
)
CONDITIONS = st.recursive(
    _LEAVES, lambda inner: st.builds(And, st.lists(inner, max_size=3)) | st.builds(Or, st.lists(inner, max_size=3))
)


def ids(rows):
    return [row["id"] for row in rows]


def test_every_read_applies_its_condition_before_its_limit(tables):
    rows, query = things(90), things(1, seed=1)[0]["vector"].astype(np.float32)
    tables.add(TABLE, in_arrow(rows))

    @settings(max_examples=40)
    @given(CONDITIONS)
    def check(condition):
        passing = [row for row in rows if meets(row, condition)]
        assert sorted(ids(tables.rows(TABLE, condition, ["id"]))) == ids(passing)
        assert len(tables.rows(TABLE, condition, ["id"], limit=5)) == min(len(passing), 5)
        assert tables.count(TABLE, condition) == len(passing)
        assert tables.count_by_run(TABLE, condition) == Counter(row["run_id"] for row in passing)

        exact = sorted(((float(row["vector"] @ query), row["id"]) for row in passing), reverse=True)[:5]
        nearest = tables.nearest(TABLE, "vector", query, condition, ["id"], 5)
        assert [(score, row["id"]) for score, row in nearest] == [(pytest.approx(s, abs=1e-3), i) for s, i in exact]

        best = tables.highest(TABLE, [["one"]], condition, ["id"], 5)
        assert [(score, row["id"]) for score, row in best] == sorted((r["one"], r["id"]) for r in passing)[:-6:-1]

        phrase = tables.matching(TABLE, [["red", "en:flood"]], ["blue"], condition, ["id"], 90)
        assert sorted(ids(phrase)) == ids(row for row in passing if "red en:flood" in row["terms"])

    check()


def test_rows_come_back_as_they_were_stored(tables):
    rows = things(4)
    tables.add(TABLE, in_arrow(rows))
    read = sorted(tables.rows(TABLE, EVERY_ROW, list(rows[0])), key=lambda row: row["id"])
    assert [row.pop("vector").tolist() for row in read] == [row.pop("vector").tolist() for row in rows]
    assert read == rows


def test_a_table_that_is_not_there_is_empty_and_no_change_makes_it(tables):
    tables.update(TABLE, in_arrow(things(2)).select(["id", "run_id", "one"]))
    tables.set(TABLE, EVERY_ROW, {"start": 1.0})
    tables.delete(TABLE, EVERY_ROW)
    tables.drop(TABLE)
    tables.tidy(TABLE)
    assert (tables.names(), tables.exists(TABLE), tables.count(TABLE)) == ([], False, 0)
    assert tables.nearest(TABLE, "vector", np.ones(64, np.float32), EVERY_ROW, ["id"], 5) == []
    assert tables.matching(TABLE, [], ["red"], EVERY_ROW, ["id"], 5) == []
    assert tables.highest(TABLE, [["one"]], EVERY_ROW, ["id"], 5) == []


def test_a_repeated_write_undoes_no_change_and_a_late_change_brings_no_row_back(tables):
    rows, plain = things(6), Table("plain", numbers=("start",), vectors=("vector",))
    tables.add(plain, in_arrow(rows))
    labels = pa.table({"id": ids(rows), "run_id": RUNS * 2, "new": pa.array([0.5] * 6, pa.float32())})
    tables.update(plain, labels)
    tables.set(plain, of_runs(["b"]), {"start": 7.0})
    tables.add(plain, in_arrow(rows))
    tables.delete_runs(["a"])
    tables.update(plain, labels)
    assert tables.count_by_run(plain, Compare("new", ">", 0)) == {"b": 2, "c": 2}
    assert tables.count_by_run(plain, Compare("start", ">=", 7)) == {"b": 2}
    ((_, row),) = tables.nearest(plain, "vector", rows[4]["vector"].astype(np.float32), EVERY_ROW, ["id"], 1)
    assert row["id"] == rows[4]["id"]


def test_several_writers_at_once_store_each_row_once(connect):
    batches = [things(30, seed) for seed in (0, 1, 2, 0, 1, 2)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda rows: connect().add(TABLE, in_arrow(rows)), batches))
    assert sorted(ids(connect().rows(TABLE, EVERY_ROW, ["id"]))) == ids(batches[0] + batches[1] + batches[2])


def test_a_ranking_takes_the_lowest_of_each_groups_highest(tables):
    rows = things(40)
    tables.add(TABLE, in_arrow(rows))
    scored = [row for row in rows if row["two"] is not None]
    for ranking, combine in (([["one", "two"]], max), ([["one"], ["two"]], min)):
        best = tables.highest(TABLE, ranking, Compare("two", ">=", 0), ["id"], 3)
        assert [score for score, _ in best] == sorted(combine(row["one"], row["two"]) for row in scored)[:-4:-1]


def test_rare_terms_rank_first_and_a_choice_may_have_thousands_of_tokens(tables):
    rows = things(30)
    rows[17]["terms"] = "red rare green"
    tables.add(TABLE, in_arrow(rows))
    assert ids(tables.matching(TABLE, [], ["red", "rare"], EVERY_ROW, ["id"], 1)) == [rows[17]["id"]]
    many = AnyOf(frozenset({"北京", *map(str, range(3000))}))
    found = tables.matching(TABLE, [many, ["#FLT"]], [], EVERY_ROW, ["id"], 30)
    assert sorted(ids(found)) == ids(row for row in rows if {"北京", "#FLT"} <= set(row["terms"].split()))


@pytest.mark.slow
def test_a_read_may_be_longer_than_any_one_reply(tables, monkeypatch):
    monkeypatch.setattr("rushes.store.index.opensearch.tables._PAGE", 50)
    rows = things(230)
    for number, row in enumerate(rows):
        row["run_id"] = f"{number // 2}"
    tables.add(TABLE, in_arrow(rows))
    assert sorted(ids(tables.rows(TABLE, EVERY_ROW, ["id", "start"]))) == ids(rows)
    assert tables.count_by_run(TABLE) == {f"{number}": 2 for number in range(115)}
    best = tables.highest(TABLE, [["one"]], EVERY_ROW, ["id"], 170)
    assert [score for score, _ in best] == sorted((row["one"] for row in rows), reverse=True)[:170]
    nearest = tables.nearest(TABLE, "vector", rows[0]["vector"].astype(np.float32), EVERY_ROW, ["id"], 500)
    assert sorted(row["id"] for _, row in nearest) == ids(rows)
    assert len(set(ids(tables.matching(TABLE, [], WORDS, EVERY_ROW, ["id"], 500)))) == 230

"""What only a cluster can do: turn writes away, lose a node, and ask who is calling."""

from dataclasses import replace

import numpy as np
import pytest

from rushes.errors import UnavailableError
from rushes.store.index.conditions import EVERY_ROW
from rushes.store.index.opensearch import documents
from rushes.store.index.opensearch.cluster import ClusterAccess
from rushes.store.index.tables import Table
from tests.programs import eventually
from tests.servers.opensearch import PASSWORD, USER, Gate
from tests.store.index.test_tables import TABLE, in_arrow, things

VECTOR = np.ones(64, np.float32)


def spread(count, seed=0):
    return in_arrow([row | {"run_id": row["id"].replace("/", "")} for row in things(count, seed)])


def test_codes_are_a_stored_format_and_keep_dot_products():
    assert documents.query_code(np.arange(8, dtype=np.float32)) == [-35, -26, 127, -37, 35, 72, -35, -102]
    rows = things(50)
    codes = np.array([document["vector_code"] for document in documents.documents(TABLE, in_arrow(rows))], float)
    vectors = np.array([row["vector"] for row in rows], float)
    assert codes @ codes.T / (127 * 8 / 5) ** 2 == pytest.approx(vectors @ vectors.T, abs=0.01)


def test_one_bad_row_fails_a_write_though_the_cluster_answers_200(opensearch):
    tables, rows = opensearch.tables(), things(3)
    rows[1]["kind"] = "too long for a keyword " * 2000
    with pytest.raises(RuntimeError, match="refused a request: illegal_argument_exception$"):
        tables.add(TABLE, in_arrow(rows))


def test_a_busy_cluster_holds_a_writer_back_and_loses_no_row(opensearch, monkeypatch):
    tables, pauses = opensearch.tables("busy"), []
    tables.add(TABLE, spread(5))

    def turn_writes_away(is_away):  # It answers 429 for each row, as it does when its queue is full.
        opensearch.call("PUT", "/busy.*/_settings", {"index.blocks.read_only_allow_delete": is_away})

    turn_writes_away(True)
    monkeypatch.setattr("opensearchpy.helpers.actions.time.sleep", pauses.append)
    with pytest.raises(UnavailableError, match="disk is full"):
        tables.add(TABLE, spread(20))
    assert pauses == [0.25, 0.5, 1]
    monkeypatch.setattr("opensearchpy.helpers.actions.time.sleep", lambda _: turn_writes_away(False))
    tables.add(TABLE, spread(20))
    assert tables.count(TABLE) == 20


def test_an_index_that_is_deleted_under_a_writer_is_made_again_with_its_mappings(opensearch):
    tables = opensearch.tables("deleted")
    tables.add(TABLE, spread(5))
    opensearch.call("DELETE", "/deleted.things.1")
    tables.add(TABLE, spread(3))
    assert len(tables.nearest(TABLE, "vector", VECTOR, EVERY_ROW, ["id"], 9)) == 3


def test_a_closed_index_is_not_an_empty_one(opensearch):
    tables = opensearch.tables("closed")
    tables.add(TABLE, spread(5))
    opensearch.call("POST", "/closed.things.1/_close")
    with pytest.raises(UnavailableError):
        tables.count(TABLE)
    tables.drop(TABLE)


def test_tls_and_credentials_are_used_and_each_mistake_is_named(opensearch, tmp_path):
    with Gate(tmp_path, opensearch.hosts[0]) as gate:
        right = ClusterAccess([gate.url], USER, PASSWORD, ca_file=gate.cert, cert_file=gate.cert, key_file=gate.key)
        tables = opensearch.tables(access=right)
        tables.add(TABLE, spread(5))
        assert tables.count(TABLE) == 5
        for mistake, message in (({"password": "wrong"}, "opensearch.username"), ({"ca_file": None}, "ca_file")):
            with pytest.raises(UnavailableError, match=message):
                opensearch.tables(access=replace(right, **mistake)).count(TABLE)
    with pytest.raises(UnavailableError, match="no host answers"):
        tables.count(TABLE)


def test_when_a_node_is_killed_replicas_answer_and_a_missing_shard_is_never_no_match(opensearch):
    opensearch.call("DELETE", "/*")
    safe, unsafe = opensearch.tables(shards=4, replicas=1), opensearch.tables(shards=4, replicas=0)
    for tables in (safe, unsafe):
        tables.add(TABLE, spread(60))
    eventually(lambda: safe.health().status == "green")
    before = safe.nearest(TABLE, "vector", VECTOR, EVERY_ROW, ["id"], 10)

    opensearch.nodes[1].stop()
    try:
        eventually(lambda: safe.health().nodes == 1)
        assert safe.nearest(TABLE, "vector", VECTOR, EVERY_ROW, ["id"], 10) == before
        safe.add(TABLE, spread(40, seed=1))
        assert (safe.count(TABLE), unsafe.health().status) == (100, "red")
        for read in (
            lambda: unsafe.nearest(TABLE, "vector", VECTOR, EVERY_ROW, ["id"], 10),
            lambda: unsafe.matching(TABLE, [["no such word"]], [], EVERY_ROW, ["id"], 10),
            lambda: unsafe.highest(TABLE, [["one"]], EVERY_ROW, ["id"], 10),
            lambda: unsafe.count_by_run(TABLE),
            lambda: unsafe.count(Table(TABLE.name)),
            lambda: unsafe.delete_runs([f"0{number:05}" for number in range(60)]),
        ):
            with pytest.raises(UnavailableError, match="shards"):
                read()
    finally:
        opensearch.nodes[1].start()
        opensearch.wait_until_whole()
    assert (safe.count(TABLE), unsafe.count(TABLE)) == (100, 60)

"""Upkeep, a full disk and other processes never harm a reader, and a healthy index is never called damaged."""

import shutil
import subprocess
import sys
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from itertools import accumulate, pairwise
from pathlib import Path

import lancedb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.errors import UnavailableError
from rushes.store.index.detections import Detections
from rushes.store.index.keyframes import Index
from rushes.store.index.lance import upkeep
from rushes.store.index.lance.tables import LanceTables
from rushes.store.s3 import S3Access
from rushes.types.search import Probe, SearchScope, View
from tests.programs import eventually
from tests.store.index.test_keyframes import points

pytestmark = pytest.mark.slow

KEEP = timedelta(seconds=2)
POLICY = upkeep.UpkeepPolicy(keep_versions=KEEP)
PROBE = Probe(points("a", 1).vectors[View.ALONE][0], View.ALONE, 0)


def opened(folder, **options):
    lance = LanceTables(str(folder), S3Access(), nullcontext, **options)
    return lance, Index(lance, "a model")


def age(table):
    return datetime.now().astimezone() - table.list_versions()[-1]["timestamp"].astimezone()


def test_a_version_is_kept_from_when_it_was_replaced_and_then_goes(tmp_path):
    lance, index = opened(tmp_path, policy=POLICY)
    index.put([points(run, 50) for run in "abcdefghij"])
    lance.delete_runs(["a"])
    table = lance.database.table(*lance.names())
    eventually(lambda: age(table) > 2 * KEEP)  # The library has been quiet.
    reader = lancedb.connect(tmp_path).open_table(table.name, version=table.version)
    lance.delete_runs(["b"])
    upkeep.tidy(table, {}, POLICY)
    assert len(reader.to_arrow()) == 450

    eventually(lambda: index.tidy() or len(table.list_versions()) == 1, 30)
    assert (index.count(), len(list(tmp_path.glob("*/_deletions/*")))) == (400, 1)


@given(gaps=st.lists(st.integers(1, 900), min_size=1, max_size=30), horizon=st.integers(0, 9000))
def test_no_version_goes_that_was_the_latest_since_the_horizon(gaps, horizon):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    created = [start + timedelta(seconds=seconds) for seconds in accumulate(gaps)]
    horizon = start + timedelta(seconds=horizon)
    cutoff = upkeep.expired_before(created, horizon) or start
    for made, replaced in pairwise(created):
        if replaced > horizon:
            assert made >= cutoff
        elif replaced - made > timedelta(minutes=1):
            assert made < cutoff


def test_a_query_that_outlasts_its_version_is_answered_from_the_next(tmp_path):
    (lance, index), (other_process, _) = opened(tmp_path), opened(tmp_path)
    index.put([points(run, 50) for run in "abcdefghij"])
    lance.delete_runs(["a"])
    (name,) = lance.names()

    def slow_query(table):
        if index.count(["b"]):
            other_process.delete_runs(list("bcdef"))
            for _ in range(2):  # The first rewrites the rows, and the second is sure to remove their old file.
                other_process.database.table(name).optimize(cleanup_older_than=timedelta(milliseconds=1))
        return len(table.to_arrow())

    assert lance.database.read(name, slow_query, 0, pinned=True) == 200


def test_a_table_that_another_process_has_dropped_is_not_damage(tmp_path):
    reader, keeper = (Detections(opened(tmp_path)[0]) for _ in range(2))
    keeper.put("old", points("a", 3).records, np.ones((3, 1), np.float32))
    assert len(reader.search("old", 0, SearchScope(), 9)) == 3
    keeper.drop_all_but(set)
    assert reader.search("old", 0, SearchScope(), 9) == []


def test_files_that_are_really_missing_are_damage(tmp_path):
    _, index = opened(tmp_path)
    index.put([points("a", 3)])
    shutil.rmtree(next(tmp_path.glob("*/data")))
    with pytest.raises(UnavailableError, match="index is damaged"):
        index.search(PROBE, SearchScope(), 1)


def test_a_missing_bucket_is_not_damage(minio):
    with pytest.raises(UnavailableError, match="cannot be used"):
        Index(LanceTables("s3://no-such-bucket/index", minio.access, nullcontext), "a model").count()


def test_on_a_full_disk_the_index_is_read_and_failed_writes_leave_it_whole(tmp_path):
    private = ["unshare", "--user", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not let a user mount a small disk")
    program = f"from tests.store.index.test_upkeep import fill_a_small_disk; fill_a_small_disk({str(tmp_path)!r})"
    done = subprocess.run(
        [*private, sys.executable, "-c", program], capture_output=True, text=True, cwd=Path(__file__).parents[3]
    )
    assert done.returncode == 0, done.stderr


def fill_a_small_disk(folder):
    disk = Path(folder)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], check=True)
    lance, index = opened(disk / "index")
    for number in range(35):
        index.put([points(f"{number}", 300, seed=number)])
    best, scores = index.search(PROBE, SearchScope(), 1), np.ones((3, 1), np.float32)
    writes = [
        index.tidy,
        lambda: Detections(lance).put("new", points("a", 3).records, scores),
        lambda: index.put([points("new", 3000, seed=99, par=9)]),
    ]
    for room in (0, 4096, 8192, 100_000):
        (disk / "filler").write_bytes(b"")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
        for write in writes if room < 10_000 else writes[::2]:
            with pytest.raises(UnavailableError, match="No space left"):
                write()
            reader_lance, reader = opened(disk / "index")
            assert (reader.search(PROBE, SearchScope(), 1), reader.count()) == (best, 10_500)
            assert Detections(reader_lance).search("new", 0, SearchScope(), 9) == []
    (disk / "filler").unlink()
    lance.delete_runs(["34"])
    for write in writes:
        write()
    assert (index.count(), len(Detections(lance).search("new", 0, SearchScope(), 9))) == (13_200, 3)

"""A process sizes itself to its machine, or to its container."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes import machine
from rushes.caching import loaded_once
from rushes.store.catalog.records import Lane
from rushes_services.pipeline.capacity import workers_for, workers_here
from rushes_services.pipeline.stages import SERVICES
from rushes_services.platform.settings import Settings
from rushes_services.platform.work_tracker import WorkTracker

GIB = 2**30
NO_LIMIT = 9223372036854771712  # as the first version of cgroups spells it


def root_with(folder, membership, files):
    files = {"proc/self/cgroup": membership, **{f"sys/fs/cgroup/{name}": text for name, text in files.items()}}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    return folder


@pytest.fixture
def sixteen_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16))


@pytest.mark.parametrize(
    ("membership", "files", "cores", "memory"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": GIB}, 3, GIB),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 16, None),
        ("0::/", {"cpu.max": "6400000 100000"}, 16, None),
        (
            "0::/pod/app",
            {"pod/app/cpu.max": "max 100000", "pod/cpu.max": "50000 100000", "pod/memory.max": GIB},
            1,
            GIB,
        ),
        (
            "4:cpu,cpuacct:/docker/a\n3:memory:/docker/a",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": 400000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": GIB,
            },
            4,
            GIB,
        ),
        (
            "4:cpu:/\n3:memory:/",
            {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": NO_LIMIT},
            16,
            None,
        ),
    ],
)
def test_the_tightest_limit_of_any_control_group_holds(tmp_path, sixteen_cores, membership, files, cores, memory):
    root = root_with(tmp_path / "limited", membership, files)
    assert machine.cores(root) == cores
    assert machine.memory(root) == (memory or machine.memory(tmp_path / "free"))


def test_a_large_machine_has_a_video_for_each_core_and_a_small_pod_has_one():
    assert workers_for(SERVICES, 16, 128 * GIB) == 16
    assert workers_for(["decode"], 16, 1 * GIB) == 1
    assert workers_for(["decode"], 16, 8 * GIB) > workers_for(SERVICES, 16, 8 * GIB)


@given(st.sets(st.sampled_from(sorted(SERVICES))), st.integers(1, 256), st.integers(1, 512 * GIB))
def test_there_is_always_a_worker_and_never_more_than_one_a_core(services, cores, memory):
    assert 1 <= workers_for(services, cores, memory) <= workers_for(services, cores, 2 * memory) <= cores


@pytest.mark.parametrize(("workers", "going_on"), [(2, 0), (6, 2), (16, 4)])
def test_back_fill_gives_a_fresh_video_four_cores_and_keeps_the_rest(workers, going_on):
    tracker, passed = WorkTracker(threading.Event(), workers), []
    all_in_hand, may_end = threading.Barrier(4), threading.Event()

    def back_fill():
        with tracker.working(Lane.BACKFILL):
            all_in_hand.wait()
            tracker.checkpoint(Lane.BACKFILL)
            passed.append(True)
            may_end.wait()

    threads = [threading.Thread(target=back_fill) for _ in range(4)]
    with tracker.working(Lane.FRESH):
        for thread in threads:
            thread.start()
        time.sleep(0.3)
        passed_meanwhile = len(passed)
    may_end.set()
    for thread in threads:
        thread.join()
    assert (passed_meanwhile, len(passed)) == (going_on, 4)


def test_a_pods_request_bounds_its_cores_and_its_memory_still_counts(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 16)
    monkeypatch.setattr(machine, "memory", lambda: 4 * GIB)
    chosen = [Settings(cores=2), Settings(cores=8), Settings(cores=2, workers=6)]
    assert [workers_here(settings, ["decode"]) for settings in chosen] == [2, 3, 6]


def test_threads_that_need_a_large_table_at_once_build_one():
    table = loaded_once(lambda: time.sleep(0.05) or object())
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: table(), range(4)))) == 1

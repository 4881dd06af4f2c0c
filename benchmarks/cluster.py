"""The services in separate processes, on the real servers that the tests use. Run `make servers` first."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from statistics import median
from typing import Any

from benchmarks.harness import Bench, report
from tests.cluster.deployment import Deployment
from tests.servers.kafka import Kafka
from tests.servers.stores import Minio, Postgres

_BACKFILL = 200


def overtaking(bench: Bench) -> None:
    """Seconds from starting an upload until it is searchable, when idle and with 200 videos of back-fill queued."""
    clip, edition = bench.data / "films" / "nasa_13013.mp4", count()
    with deployed(bench) as cluster:

        def time_to_searchable() -> float:
            copy = bench.scratch / "fresh.mp4"  # An empty box at the end makes it another file.
            copy.write_bytes(clip.read_bytes() + b"\0\0\0\x0cfree" + next(edition).to_bytes(4))
            time.sleep(2)
            began = time.perf_counter()
            video = cluster.client.upload(copy).video
            while not cluster.client.video(video.id).searchable:
                time.sleep(0.05)
            return time.perf_counter() - began

        idle = [time_to_searchable() for _ in range(6)][1:]  # The first warms up.
        backfill = sorted((bench.data / "msrvtt200").rglob("*.mp4"))[:_BACKFILL]
        with ThreadPoolExecutor(8) as senders:
            list(senders.map(lambda path: cluster.client.upload(path, lane="backfill"), backfill))
        before = len(list(cluster.client.videos(states=["indexing"])))
        busy = [time_to_searchable() for _ in range(5)]
        after = len(list(cluster.client.videos(states=["indexing"])))
    report("idle", f"{median(idle):.2f} s median of 5")
    report(
        f"with back-fill ({before} waiting, then {after})", f"{median(busy):.2f} s median, {max(busy):.2f} s at worst"
    )
    report("ratio", f"{median(busy) / median(idle):.2f}x median, {max(busy) / median(idle):.2f}x at worst")


@contextmanager
def deployed(bench: Bench, **settings: str) -> Iterator[Any]:
    with (
        bench.library() as folder,
        Kafka(folder / "kafka") as kafka,
        Postgres() as postgres,
        Minio(folder / "minio") as minio,
        Deployment(folder, kafka, postgres, minio, **{"kafka.partitions": 12}, **settings) as deployment,
    ):
        yield deployment

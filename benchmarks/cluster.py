"""The services in separate processes, on the real servers that the tests use. Run `make servers` first."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from benchmarks.harness import Bench, report
from rushes.v1.video_pb2 import STATE_READY
from rushes_services.pipeline.stages import STAGES
from tests.cluster.deployment import Deployment
from tests.servers.kafka import Kafka
from tests.servers.stores import Minio, Postgres

_UPLOADS = 500
_KILL_EVERY = 20  # seconds
_BACKFILL = 200


def soak(bench: Bench) -> None:
    """500 uploads, while a worker chosen at random is killed every 20 seconds."""
    clips = sorted((bench.data / "ucf10").rglob("*.mp4")) + sorted((bench.data / "msvd").rglob("*.mp4"))
    chance, kills = random.Random(0), 0
    memory: defaultdict[str, list[float]] = defaultdict(list)
    with deployed(bench) as cluster, ThreadPoolExecutor(1) as uploader:

        def upload(clip: Path) -> str:
            time.sleep(0.5)
            return str(cluster.client.upload(clip).video.id)

        began, uploads = time.monotonic(), [uploader.submit(upload, clip) for clip in clips[:_UPLOADS]]
        while not uploads[-1].done() or next(cluster.client.videos(states=["indexing"]), None):
            time.sleep(_KILL_EVERY)
            for name, server in cluster.servers.items():
                process = psutil.Process(server.process.pid)
                memory[name].append(sum(one.memory_info().rss for one in (process, *process.children())) / 1e6)
            cluster.kill_and_restart(chance.choice([stage for stage in STAGES if not stage.host]).name)
            kills += 1
        cluster.wait_until_idle()
        report("run", f"{len(uploads)} uploads, {kills} kills, {time.monotonic() - began:.0f} s")
        _audit(cluster, {done.result() for done in uploads})
    for name, samples in memory.items():
        third = len(samples) // 3
        thirds = (max(part) for part in (samples[:third], samples[third:-third], samples[-third:]))
        report(f"{name}, most memory in each third of the run", " / ".join(f"{most:.0f}" for most in thirds) + " MB")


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


def _audit(cluster: Any, sent: set[str]) -> None:
    videos = list(cluster.client.videos())
    shots = [(video.id, shot) for video in videos for shot in cluster.client.shots(video.id)]
    keyframes = sum(len(shot.keyframes) for _, shot in shots)
    hits = cluster.client.search(concept="person", rank_all=True, limit=None)
    missing = {(video, shot.start) for video, shot in shots if shot.keyframes} - {(h.video_id, h.start) for h in hits}
    told = {
        (one["id"], one["video"]["id"])
        for one in cluster.read(cluster.topics.announcements)
        if "COMPLETE" in one["kind"]
    }
    report("videos", f"{len(sent)} sent, {len(videos)} listed, {sum(v.state == STATE_READY for v in videos)} ready")
    report("keyframes", f"{keyframes} in the shots, {cluster.app.index.count()} rows in the index")
    report("shots that a search cannot find", str(len(missing)))
    report("announced complete", f"{len({video for _, video in told})} videos, under {len(told)} ids")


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

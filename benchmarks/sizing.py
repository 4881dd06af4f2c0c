"""What each service costs for an hour of video, and from that, what a cluster needs."""

import math
import time
from collections import Counter
from typing import Any

import obstore
import psutil

from benchmarks.cluster import deployed
from benchmarks.harness import Bench, report
from benchmarks.speech import narrated
from rushes.store import s3

_HOURS_A_DAY = (100, 1000, 10_000)
_POD_CORES = 2
_BUSY = 0.7  # the share of the day that a pod should work, which leaves room for peaks
_IDLE = 15  # seconds


def sizing(bench: Bench) -> None:
    """The narrated ten minutes in the full profile, with a proxy, through services that are each a process."""
    path, _ = narrated(bench)
    with deployed(bench, proxies="all", media_folders=str(path.parent)) as cluster:
        cluster.client.wait(cluster.client.upload(bench.data / "films" / "nasa_13013.mp4").video.id)  # loads the models
        cluster.wait_until_idle()
        earlier, stored = _processor_time(cluster), _stored(cluster)
        time.sleep(_IDLE)
        before, began = _processor_time(cluster), time.monotonic()
        video = cluster.client.wait(cluster.client.index(path).video.id)
        cluster.wait_until_idle()
        after, idle_spells, hours = _processor_time(cluster), (time.monotonic() - began) / _IDLE, video.duration / 3600
        stored = _stored(cluster) - stored
    for name in after:
        cost = max(after[name] - before[name] - idle_spells * (before[name] - earlier[name]), 0) / hours
        pods = [max(math.ceil(cost * daily / 86400 / _POD_CORES / _BUSY), 1) for daily in _HOURS_A_DAY]
        report(name, f"{cost:.1f} core-seconds an hour; pods for {_HOURS_A_DAY} hours a day: {pods}")
    for kind, size in stored.most_common():
        report(f"stored: {kind}", f"{size / hours / 1e6:.1f} MB an hour")


def _processor_time(cluster: Any) -> dict[str, float]:
    """Each service's, with that of its children."""
    processes = {name: psutil.Process(server.process.pid) for name, server in cluster.servers.items()}
    return {name: sum(sum(one.cpu_times()[:4]) for one in (own, *own.children())) for name, own in processes.items()}


def _stored(cluster: Any) -> Counter[str]:
    """Bytes, by the stage that made them."""
    sizes = Counter[str]()
    for one in obstore.list(s3.open_bucket(cluster.minio.access, cluster.bucket)).collect():
        _, _, within = one["path"].partition("/videos/")
        sizes[within.split("/")[1].partition("-")[0] if within else one["path"].partition("/")[0]] += one["size"]
    return sizes

"""Many clients at once."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import archives
from benchmarks.captions import captions, trecvid
from benchmarks.harness import Bench, report, serving, spread
from rushes import Client, Filter
from rushes.errors import LimitError, RushesError
from rushes_services.host.folder import DataFolder, ServerEndpoint
from rushes_services.platform.settings import Limits

_CLIENTS = 50
_SECONDS = 300


def load(bench: Bench) -> None:
    """Fifty clients that never pause, for five minutes, in 100,000 shots. Then twice as many as the limit, once."""
    texts = [*trecvid(bench.data), *(text for _, text in captions(bench.data, "msvd"))]
    with archives.borrowed(bench, 100_000) as library, serving(library) as client:
        client.search("a picture")
        door, crowd = DataFolder(library).server(), 2 * Limits().calls
        assert door
        with ThreadPoolExecutor(crowd) as pool:
            done = pool.map(partial(_busy, door, texts, time.monotonic() + _SECONDS), range(_CLIENTS))
            calls = [call for own in done for call in own]
            at_once = list(pool.map(partial(_once, door, threading.Barrier(crowd)), range(crowd)))
    report("calls", f"{len(calls):,}, or {len(calls) / _SECONDS:.1f} a second: {dict(Counter(o for o, _ in calls))}")
    report("each", spread([milliseconds for _, milliseconds in calls]))
    for outcome, count in Counter(outcome for outcome, _ in at_once).items():
        report(f"of {crowd} at once: {outcome}", f"{count}; {spread([ms for one, ms in at_once if one == outcome])}")


def _busy(door: ServerEndpoint, texts: list[str], until: float, seed: int) -> list[tuple[str, float]]:
    """Each query ends in a number, so that it has to be encoded."""
    chance, calls = random.Random(seed), list[tuple[str, float]]()
    with Client(door.address, token=door.token) as client:
        while time.monotonic() < until:
            where = chance.choice([None, None, Filter(folder=f"/archive/{chance.randrange(archives.FOLDERS)}/")])
            calls.append(_asked(client, f"{chance.choice(texts)} {seed}{len(calls)}", where))
    return calls


def _once(door: ServerEndpoint, start: threading.Barrier, number: int) -> tuple[str, float]:
    with Client(door.address, token=door.token) as client:
        time.sleep(number / 100)
        client.is_empty()  # which connects
        start.wait()
        return _asked(client, f"a crowd of {number} people", None)


def _asked(client: Client, text: str, where: Filter | None) -> tuple[str, float]:
    began, outcome = time.perf_counter(), "answered"
    try:
        client.search(text, where=where)
    except RushesError as error:
        outcome = "RESOURCE_EXHAUSTED" if isinstance(error, LimitError) else error.reason
    return outcome, 1000 * (time.perf_counter() - began)

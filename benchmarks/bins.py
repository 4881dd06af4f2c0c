"""Bins of a usual size, ten times that, and the limit, in which every clip is of another video."""

import statistics
from pathlib import Path

from playwright.sync_api import Page
from sqlalchemy import insert, select

from benchmarks import programme
from benchmarks.harness import Bench, report, rushes, timed
from benchmarks.web import browsing
from rushes import Client, Clip
from rushes.store.catalog import schema
from rushes.store.catalog.bins import MAX_CLIPS
from rushes.store.catalog.database import Database

_SIZES = (100, 1000, MAX_CLIPS)

# From a press of the first row's Move down until the frame after the new order is drawn.
_MOVE = """async () => {
  const began = performance.now();
  document.querySelector(".clip [aria-label='Move down']").click();
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - began;
}"""


def bins(bench: Bench) -> None:
    """Bins of 100, 1,000 and 5,000 clips, through the Python client and in Chromium."""
    with bench.library() as library:
        rushes(library, "index", "--profile", "fast", programme.ten_minutes(bench.data, bench.work))
        measure_bins(library, bench.rounds)


def measure_bins(library: Path, rounds: int) -> None:
    with browsing(library) as (client, page):
        videos = _copies(library, next(client.videos()).id, MAX_CLIPS)
        for size in _SIZES:
            clips = [Clip(video=video, start=1, end=5, note="A line of what was said here") for video in videos[:size]]
            _measure(client, page, client.add_to_bin(client.create_bin("Selects").id, clips).id, rounds)


def _measure(client: Client, page: Page, bin_id: str, rounds: int) -> None:
    clip_ids = [row.id for row in client.bin(bin_id).clips]

    def open_page() -> None:
        page.goto(f"/bins/{bin_id}")
        page.locator(".clip").last.wait_for(state="attached")

    jobs = {
        "read": lambda: client.bin(bin_id),
        "move a clip": lambda: client.move_in_bin(bin_id, clip_ids[-1], before=clip_ids[0]),
        "check every format": lambda: client.check_export(bin_id=bin_id),
        "export otio": lambda: b"".join(client.export_bin(bin_id, "otio")),
        "open its page": open_page,
    }
    for name, job in jobs.items():
        times = timed(lambda run: run(), [job] * rounds)
        report(f"{len(clip_ids):,} clips: {name}", f"{statistics.median(times):.0f} ms")
    moves = [page.evaluate(_MOVE) for _ in range(rounds)]
    report(f"{len(clip_ids):,} clips: draw a move", f"{statistics.median(moves):.0f} ms")
    page.goto("/bins")


def _copies(library: Path, video_id: str, count: int) -> list[str]:
    """Give the catalog this many more videos, which share one video's master and keyframes. Return their ids."""
    ids = [f"{number:016x}" for number in range(count)]
    database = Database(library / "catalog.sqlite")
    with database.writing() as connection:
        for table, key, unique in (
            (schema.videos, "id", ("id", "fingerprint", "run_id", "serving_run_id")),
            (schema.runs, "video_id", ("id", "video_id")),
            (schema.sources, "video_id", ("video_id",)),
        ):
            row = dict(connection.execute(select(table).where(table.c[key] == video_id)).mappings().one())
            row.pop("number", None)
            connection.execute(insert(table), [row | dict.fromkeys(unique, new_id) for new_id in ids])
    database.close()
    return ids

"""The web app in Chromium, without a GPU, against a real server."""

import socket
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks import programme
from benchmarks.harness import Bench, report, rushes, serving
from rushes import Client
from rushes.v1.editing_pb2 import EditedShot, Item
from tests.web.browsing import chromium

_SHOTS = 2000
_QUERIES = (
    "a man",
    "cooking",
    "a dog",
    "football",
    "a guitar",
    "a car",
    "a city",
    "a child",
    "a horse",
    "water",
)

# From the last byte of the answer until the frame after the hits are drawn, and after their visible pictures are.
_SEARCH = """async (query) => {
  const drawn = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
  const until = async (check) => { do await new Promise(requestAnimationFrame); while (!check()); };
  const answer = () => performance.getEntriesByName(`${origin}/api/Search/Search`)[0];
  performance.clearResourceTimings();
  history.pushState(null, "", `/?all=1&q=${query}`);
  dispatchEvent(new PopStateEvent("popstate"));
  await until(() => answer() && document.querySelector("[aria-busy=false] .hit"));
  await drawn();
  const hits = performance.now();
  const seen = [...document.querySelectorAll(".hit img")].filter((one) => one.y < innerHeight);
  await Promise.all(seen.map((one) => one.decode()));
  await drawn();
  return [hits - answer().responseEnd, performance.now() - answer().responseEnd];
}"""

# One turn of the wheel in every frame: in, along, and out again.
_ROAM = """async () => {
  const lanes = document.querySelector(".lanes"), times = [];
  for (let step = 0; step < 600; step++) {
    const turn = [{ deltaY: -8 }, { deltaX: 20 }, { deltaY: 8 }][Math.floor(step / 200)];
    lanes.dispatchEvent(new WheelEvent("wheel", { clientX: 500, ...turn }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def web(bench: Bench) -> None:
    """The ten-minute programme: searches with an empty cache, and its timeline once it is cut into 2,000 shots."""
    with bench.library() as library:
        rushes(library, "index", "--profile", "fast", programme.ten_minutes(bench.data, bench.work))
        with browsing(library) as (client, page):
            waits = []
            for query in _QUERIES * bench.rounds:
                page.context.new_cdp_session(page).send("Network.clearBrowserCache")
                page.goto("/")
                page.wait_for_selector(".hit")
                waits.append(page.evaluate(_SEARCH, query))
            for name, times in zip(("24 hits", "their pictures too"), zip(*waits, strict=True), strict=True):
                report(f"from the answer until {name}", f"{statistics.median(times):.0f} ms, at worst {max(times):.0f}")

            (video,) = client.videos()
            spans = enumerate(pairwise(np.linspace(0, video.duration, _SHOTS + 1)))
            cut = [Item(id=str(n), start=start, end=end, shot=EditedShot()) for n, (start, end) in spans]
            client.change_edits(video.id, "Cut it up", put=cut)
            page.goto(f"/videos/{video.id}")
            page.get_by_role("tab", name="Shots").click()
            page.locator(".shots button").nth(_SHOTS - 1).wait_for()
            gaps = np.diff(page.evaluate(_ROAM))
            report("frames a second while zooming and panning", f"{1000 / gaps.mean():.1f}")
            report("time between frames", f"{np.percentile(gaps, 95):.0f} ms at p95, {gaps.max():.0f} at worst")


@contextmanager
def browsing(library: Path, *options: str) -> Iterator[tuple[Client, Page]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        http = f"127.0.0.1:{probe.getsockname()[1]}"
    with serving(library, *options, http=http) as client, sync_playwright() as playwright:
        yield client, chromium(playwright).new_page(base_url=f"http://{http}", viewport={"width": 1440, "height": 900})

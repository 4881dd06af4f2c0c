"""Follows docs/extending.md in a copy of the source, and looks for the new stage wherever the page promises it.

Only the server runs the copy. The commands and the web app's script are the checkout's, which know no such track.
"""

import csv
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from rushes import Client
from rushes.errors import InvalidArgumentError
from rushes.v1.video_pb2 import STATE_READY
from tests.deploy.charts import ALL_ON, Release, run
from tests.footage import scene, write
from tests.programs import environment, rushes, serving
from tests.web.browsing import chromium

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TABLE = "services/rushes_services/pipeline/stages.py"
PLACE = "# Add a new annotator above this line."


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the source, with each of the page's Python blocks in the file that its first line names."""
    copy = tmp_path_factory.mktemp("source")
    for folder in ("libs", "services/rushes_services", "charts", "deploy"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "pyproject.toml", copy)
    page = (ROOT / "docs/extending.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        file = copy / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(file.read_text().replace(PLACE, code + PLACE) if name == TABLE else code)
    return copy


def python_path(source):
    return {"PYTHONPATH": f"{source / 'libs'}:{source / 'services'}"}


def run_in(source, *command):
    done = subprocess.run(command, cwd=source, env=environment(**python_path(source)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def server(source, checkpoint):
    settings = {"RUSHES_SPEECH_MODEL": "none", "RUSHES_ENTITY_MODEL": "none"}
    with serving(source / "data", env=python_path(source) | settings) as server:
        yield server


@pytest.fixture(scope="module")
def client(server):
    with Client(server.grpc) as client:
        yield client


@pytest.fixture(scope="module")
def reel(source, client):
    """The id of a video that has two seconds in colour, and then two in grey."""
    grey = scene("street", 50)[..., 1:2].repeat(3, axis=-1)
    video = client.wait(client.upload(write(source / "reel.mp4", scene("bunny", 50), grey)).video.id)
    assert video.state == STATE_READY, video.error
    return video.id


def test_the_pages_own_test_passes(source):
    run_in(source, sys.executable, "-m", "pytest", "--quiet", "tests/features/test_palette.py")


def test_the_import_rules_hold_with_no_change(source):
    run_in(source, Path(sys.executable).with_name("lint-imports"), "--no-cache")


def test_it_is_searched(server, client, reel):
    (hit,) = rushes("--server", server.grpc, "search", "monochrome", "--in", "palette", "--json").lines
    assert (hit["source"], hit["text"], hit["start"], hit["end"]) == ("palette", "monochrome", 2, 4)
    assert "palette" in next(iter(client.search('"monochrome"'))).sources
    assert not list(client.search("monochrome", sources=["subtitle", "speech", "screen"]))


def test_it_is_shown(server, reel):
    (shown,) = rushes("--server", server.grpc, "show", reel, "--json").lines
    labels = [(label["name"], label["start"], label["end"]) for label in shown["palettes"]]
    assert labels == [("colour", 0, 2), ("monochrome", 2, 4)]
    assert "palette" not in [line["source"] for line in shown["text"]]
    assert re.search(r"monochrome +00:00:02:00 +2.0 s", rushes("--server", server.grpc, "show", reel).out)


def test_it_is_exported(server, reel):
    exported = rushes("--server", server.grpc, "export", reel, "--by", "palette", "--format", "csv").out
    _, colour, monochrome = csv.reader(exported.splitlines())
    assert {"colour", "00:00:00:00", "00:00:02:00"} <= set(colour)
    assert {"monochrome", "00:00:02:00", "00:00:04:00"} <= set(monochrome)


@pytest.mark.parametrize(
    ("span", "expected"),
    [({}, ["colour", "monochrome"]), ({"end": 2}, ["colour"]), ({"start": 2}, ["monochrome"]), ({"start": 4}, [])],
)
def test_it_is_listed_by_range(client, reel, span, expected):
    assert [annotation.text for annotation in client.annotations(reel, "palette", **span)] == expected


@pytest.mark.parametrize("span", [{"start": -1}, {"start": 2, "end": 2}, {"end": float("nan")}])
def test_a_range_that_holds_no_time_is_refused(client, reel, span):
    with pytest.raises(InvalidArgumentError, match="an end after it"):
        list(client.annotations(reel, **span))


def test_an_unknown_track_is_refused_with_the_servers_own_list(server, client, reel):
    with pytest.raises(InvalidArgumentError, match="sound, palette, speaker, event"):
        list(client.annotations(reel, "radio"))
    export = ("export", reel, "--by", "radio", "--format", "csv")
    assert "palette" in rushes("--server", server.grpc, *export, status=1).err


def test_it_is_listed_in_pages_over_http(server, reel):
    url = f"{server.http}/api/Library/ListAnnotations"
    request = {"video": reel, "tracks": ["palette"], "page_size": 1}
    first = httpx2.post(url, json=request).json()
    second = httpx2.post(url, json=request | {"page_token": first["nextPageToken"]}).json()
    assert [page["annotations"][0]["text"] for page in (first, second)] == ["colour", "monochrome"]
    assert not second.get("nextPageToken")
    assert {track["name"]: track["stages"] for track in first["tracks"]}["palette"] == ["palette"]


def test_it_is_measured(server, reel):
    metrics = httpx2.get(f"{server.http}/metrics").text
    assert 'rushes_lines_total{source="palette"} 2.0' in metrics
    assert 'rushes_stage_seconds_count{stage="palette"} 1.0' in metrics


def test_it_is_on_the_timeline_and_in_the_search_filter(server, reel):
    with sync_playwright() as playwright:
        page = chromium(playwright).new_page(base_url=server.http)
        page.goto(f"/videos/{reel}")
        page.wait_for_load_state("networkidle")
        lane = page.locator(".names").get_by_text("Palette").bounding_box()
        lanes = page.locator(".lanes")
        area = lanes.bounding_box()
        page.mouse.move(area["x"] + 0.75 * area["width"], lane["y"] + lane["height"] / 2)
        expect(lanes).to_have_attribute("title", "monochrome")

        page.goto("/?q=monochrome")
        page.get_by_label("that match").select_option(label="palette")
        # A list waits for the unfiltered hits to go. A single text would fail at once while there are two.
        expect(page.locator(".why")).to_have_text(["Palette monochrome"], timeout=60_000)


def test_it_is_in_the_chart_and_the_compose_file(source):
    run_in(source, sys.executable, "deploy/sync_services.py")
    printed = run("helm", "template", "tv", source / "charts/rushes", "--values", ALL_ON).stdout
    release = Release([resource for resource in yaml.safe_load_all(printed) if resource])
    assert release.container("palette")["args"] == ["serve", "--target", "palette"]
    assert "palette" in release["NetworkPolicy"]
    topics = [trigger["metadata"]["topic"] for trigger in release["ScaledObject"]["palette"]["spec"]["triggers"]]
    assert topics == ["newsroom.palette.fresh", "newsroom.palette.backfill"]
    compose = yaml.safe_load((source / "deploy/compose/compose.yaml").read_text())
    assert compose["services"]["palette"]["command"] == ["serve", "--target", "palette"]

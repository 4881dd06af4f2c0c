from fractions import Fraction

import pytest
from playwright.sync_api import expect, sync_playwright

from rushes import Client, Metadata
from tests.enrich.standins import standins
from tests.footage import poster, scene, set_in, write
from tests.programs import serving
from tests.servers import nginx
from tests.web.browsing import TOKENS, chromium, numbered

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def providers():
    with standins() as sites:
        yield sites


@pytest.fixture(scope="package")
def site(tmp_path_factory, providers, checkpoint):
    env = {
        "RUSHES_TOKENS_READER": TOKENS["reader"],
        "RUSHES_TOKENS_EDITOR": f"{TOKENS['first']},{TOKENS['second']}",
        "RUSHES_TOKENS_ADMIN": TOKENS["admin"],
        "RUSHES_HTTP_HOSTS": nginx.HOST,
    }
    with serving(tmp_path_factory.mktemp("site") / "data", env=env | providers.env) as server:
        yield server


@pytest.fixture(scope="package")
def admin(site):
    with Client(site.grpc, token=TOKENS["admin"]) as client:
        yield client


@pytest.fixture(scope="package")
def videos(tmp_path_factory, admin):
    """Ids, by file name. The first two have three shots of 50 frames, and each of their frames shows its number."""
    folder = tmp_path_factory.mktemp("footage")
    three = numbered(scene("street", 50), scene("bunny", 50), scene("car", 50))
    write(folder / "master.mxf", three, codec="mpeg2video", b="3M", tags={"timecode": "10:00:00:00"})
    write(folder / "ntsc.mp4", three[:, ::-1], rate=Fraction(30000, 1001), tags={"timecode": "00:00:59;00"})
    write(folder / "gallery.mp4", set_in(scene("bunny", 100), poster(), range(25, 75)), size=(640, 360))
    added = {
        path.name: admin.upload(path, metadata=Metadata(fields={"Desk": "Harbour"})).video.id
        for path in sorted(folder.iterdir())
    }
    for video in added.values():
        admin.wait(video)
    return added


@pytest.fixture
def master(admin, videos):
    """The MXF file, with no edits."""
    video = videos["master.mxf"]
    yield video
    if items := admin.edits(video).items:
        admin.change_edits(video, "Tidied", remove=items)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield chromium(playwright)


@pytest.fixture
def deleting():
    """Says that a test deletes what a page shows. A refresh or a thumbnail may cross the deletion, and get a 404."""


@pytest.fixture
def visit(browser, site, request):
    """Signs in to a page, in a browser of its own. The test fails on any console error that `page.errors` keeps."""
    pages, home = [], site.http

    def visit(path, who="first", **options):
        page = browser.new_context(base_url=home, **options).new_page()
        page.set_default_timeout(20_000)
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(error.stack))
        page.on("request", lambda sent: home in sent.url or page.errors.append(f"Asked for {sent.url}"))
        pages.append(page)
        page.goto(path)
        if who:
            page.get_by_label("API token").fill(TOKENS[who])
            page.keyboard.press("Enter")
            expect(page.get_by_role("navigation")).to_be_visible()
        return page

    yield visit
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    if "deleting" in request.fixturenames:
        errors = [error for error in errors if "status of 404" not in error]
    assert errors == []

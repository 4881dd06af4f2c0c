"""The main paths from end to end: in Chromium, in Firefox, and over TLS behind a proxy."""

import io

import pycmx
import pytest

from rushes import Filter
from tests.footage import scene, write
from tests.programs import eventually
from tests.servers.nginx import Nginx
from tests.web.browsing import FRAME_NUMBER, TOKENS, numbered
from tests.web.drivers import WAIT_SECONDS, Chromium, firefox

QUERY = "a cartoon rabbit"
FIELD = "//label[span='{}']/*[self::input or self::textarea]"


@pytest.fixture(params=["chromium", "firefox", "chromium over TLS"])
def route(request, site, tmp_path):
    """A browser, and the address at which it finds the app."""
    if request.param == "firefox":
        with firefox(tmp_path) as driver:
            yield driver, site.http
        return
    with request.getfixturevalue("browser").new_context(ignore_https_errors=True) as context:
        driver = Chromium(context.new_page(), tmp_path)
        if request.param == "chromium":
            yield driver, site.http
            return
        with Nginx(tmp_path / "nginx", site.http) as proxy:
            yield driver, proxy.url
        assert [cookie["secure"] for cookie in context.cookies()] == [True]


@pytest.fixture(scope="module")
def programme(tmp_path_factory):
    """Two shots of 40 frames, each of which shows its number."""
    path = tmp_path_factory.mktemp("main") / "evening.mxf"
    pictures = numbered(scene("street", 40), scene("bunny", 40))
    write(
        path,
        pictures,
        codec="mpeg2video",
        b="8M",
        minrate="8M",
        bufsize="2M",
        maxrate="8M",
        tags={"timecode": "10:00:00:00"},
    )
    assert path.stat().st_size > 2**20  # By default, nginx refuses more.
    return path


@pytest.fixture
def uploaded(admin, programme):
    """Returns the programme's videos, and deletes them afterwards."""

    def videos():
        return list(admin.videos(where=Filter(name=programme.name)))

    yield videos
    for video in videos():
        admin.delete(video.id)


def timecode(frame):
    return f"10:00:{frame // 25:02}:{frame % 25:02}"


def becomes(driver, function, expected):
    """Wait until a function in the page gives this value."""
    try:
        eventually(lambda: driver.evaluate(function) == expected, WAIT_SECONDS)
    except AssertionError:
        assert driver.evaluate(function) == expected


def shows(driver, frame, label=timecode):
    counter = "document.querySelector('[aria-label=Timecode]')?.value"
    becomes(driver, f"() => [({FRAME_NUMBER})(), {counter}]", [frame, label(frame)])


def sign_in(driver, home):
    driver.open(home)
    driver.click(FIELD.format("API token"))
    driver.type(TOKENS["first"])
    driver.press("Enter")


def test_a_programme_is_uploaded_found_stepped_through_described_binned_and_exported(
    route, admin, programme, uploaded, tmp_path
):
    driver, home = route
    sign_in(driver, home)
    driver.click("//nav/a[.='Library']")
    driver.choose_file("//label[span='Choose files']/input", programme)
    (video,) = eventually(uploaded)
    admin.wait(video.id)
    driver.click("//li[.//a='evening.mxf']//*[.='Ready']")

    driver.click("//nav/a[.='Search']")
    driver.click("//input[@aria-label='Search']")
    driver.type(QUERY)
    driver.press("Enter")
    hit = next(hit for hit in admin.search(QUERY) if hit.video_id == video.id)
    matched = round(25 * hit.keyframe.time)
    assert 40 < matched < 78
    driver.click("//*[@aria-label='Results']//a[span='evening.mxf']")
    shows(driver, matched)
    for key, frame in (("ArrowRight", matched + 1), ("ArrowLeft", matched), ("End", 79), ("ArrowLeft", 78)):
        driver.press(key)
        shows(driver, frame)
    ranged = f"fetch('/media/videos/{video.id}', {{ headers: {{ range: 'bytes=100-199' }}, cache: 'no-store' }})"
    assert driver.evaluate(f"async () => (await (await {ranged}).arrayBuffer()).byteLength") == 100
    driver.press("b")

    driver.click("//*[@role='tab'][.='Chapters']")
    driver.click("//*[@aria-label='Chapters']//button[@aria-expanded]")
    driver.click(FIELD.format("Description"))
    driver.type("Le lapin s'éveille")
    driver.click("//button[.='Save']")
    eventually(lambda: admin.outline(video.id).chapters[0].description == "Le lapin s'éveille", WAIT_SECONDS)

    driver.click("//nav/a[.='Bin1']")
    becomes(driver, "() => document.querySelector('.clip img')?.naturalWidth > 0", True)
    driver.click("//button[.='Export']")
    saved = tmp_path / "Selects.edl"
    # Playwright saves a download only while it is being called.
    eventually(lambda: driver.evaluate("() => true") and saved.exists() and saved.stat().st_size, WAIT_SECONDS)
    (event,) = pycmx.parse_cmx3600(io.StringIO(saved.read_text())).events
    assert (event.edits[0].source_in, event.edits[0].source_out) == (timecode(40), timecode(80))
    assert driver.errors() == []


@pytest.mark.parametrize("route", ["firefox"], indirect=True)
def test_firefox_plays_an_ntsc_file_itself_and_stops_on_the_frame_that_is_counted(route, videos):
    driver, home = route
    labels = {49: "00:01:00;21", 50: "00:01:00;22", 77: "00:01:01;19", 149: "00:01:04;01"}
    sign_in(driver, f"{home}/videos/{videos['ntsc.mp4']}?t=1.668&end=2.603")
    shows(driver, 50, labels.get)
    for key, frame in (("ArrowLeft", 49), ("End", 149), ("p", 77)):
        driver.press(key)
        shows(driver, frame, labels.get)
    assert driver.errors() == []

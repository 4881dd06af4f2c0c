"""Hits open on what matched, the user keeps their place, and the page says what is true."""

import re
from fractions import Fraction
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from rushes import Filter, Metadata
from rushes.v1.search_pb2 import SearchRequest
from tests.footage import scene, write
from tests.pipeline.rig import srt
from tests.web.browsing import barriers, numbered, press, refused, shows

STILLS = 54
SMALL = {"viewport": {"width": 1366, "height": 650}}
RABBITS = "/?q=a+rabbit&named=still&all=1"


@pytest.fixture(scope="module")
def stills(admin, tmp_path_factory):
    """Ids, in order of number. Still N is of the year 1950 + N; the first four are in another folder than the rest."""
    folder = tmp_path_factory.mktemp("stills")
    ids = []
    for number, picture in enumerate(scene("bunny", STILLS)):
        Image.fromarray(np.roll(picture, number, axis=1)).save(folder / "still.png")
        name = f"/tv/{'news' if number < 4 else 'newsnight'}/Élysée_Still_{number}.png"
        dated = Metadata(transmission_date=f"{1950 + number}-06-01")
        ids.append(admin.upload(folder / "still.png", name=name, profile="fast", metadata=dated).video.id)
    for video in ids:
        admin.wait(video)
    yield ids
    for video in admin.poll(ids).videos:
        admin.delete(video.id)


@pytest.fixture(scope="module")
def talk(admin, tmp_path_factory):
    """Two shots of 70 frames at 29.97 a second, each frame with its number. A name is said three seconds in."""
    folder = tmp_path_factory.mktemp("talk")
    clip = write(folder / "talk.mp4", numbered(scene("street", 70), scene("car", 70)), rate=Fraction(30000, 1001))
    said = srt(folder / "talk.srt", "", "", "", "Ask Lise Meitner")
    video = admin.wait(admin.upload(clip, subtitles=[said]).video.id)
    yield video.id
    admin.delete(video.id)


def hits(page):
    results = page.get_by_role("region", name="Results")
    expect(results).to_have_attribute("aria-busy", "false")
    return results.get_by_role("listitem")


def links(page):
    return hits(page).locator("> a").evaluate_all("links => links.map((link) => link.getAttribute('href'))")


def box(page):
    return page.get_by_role("combobox", name="Search")


def asked(page):
    return {name: value for name, (value, *_) in parse_qs(urlsplit(page.url).query).items()}


def test_a_hit_opens_on_its_frame_with_its_range_marked_and_a_reload_keeps_both(visit, admin, talk):
    (hit,) = [hit for hit in admin.search("a man in a car") if hit.video_id == talk]
    frame = round(hit.keyframe.time * 30000 / 1001)
    assert frame > 70
    page = visit("/?q=a+man+in+a+car&named=talk")
    hits(page).first.get_by_role("link").first.click()
    shows(page, frame, hit.keyframe.timecode)

    page.get_by_role("tab", name="Shots").click()
    page.get_by_label("Timecode", exact=True).fill("00:00:00:20")
    press(page, "Enter", "ArrowRight")
    page.get_by_role("tab", name="Details").click()
    press(page, "ArrowRight")
    page.wait_for_url(re.compile(r"\?t=0\.734&start=2\.336&end=4\.671$"))
    page.reload()
    shows(page, 22, "00:00:00:22")
    press(page, "p")
    shows(page, 139, "00:00:04:19")


def test_words_open_where_they_are_said_even_in_a_whole_video_which_is_binned_whole(visit, talk):
    page = visit('/?q="lise+meitner"&by=video')
    expect(hits(page)).to_contain_text([re.compile("00:00:00:00.*4.7 s")])
    hits(page).get_by_role("button", name="In the bin").click()
    hits(page).get_by_role("link").first.click()
    shows(page, 90, "00:00:03:00")
    page.get_by_role("navigation").get_by_role("link", name="Bin").click()
    expect(page.get_by_role("listitem").filter(has_text="talk.mp4")).to_contain_text("4.7 s")


def test_back_returns_to_the_same_hits_and_place_and_keys_go_on_into_further_pages(visit, stills):
    page = visit(RABBITS, **SMALL)
    expect(hits(page)).to_have_count(24)
    with page.expect_request("**/Search/Search") as sent:
        page.get_by_role("button", name="Show more").click()
    assert SearchRequest.FromString(sent.value.post_data_buffer).page_token
    expect(hits(page)).to_have_count(48)
    before = links(page)
    last = hits(page).nth(47).get_by_role("link").first
    last.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 1000
    last.click()

    steps = page.get_by_role("group", name="Hits")
    expect(steps).to_contain_text("48 of 48+")
    page.go_back()
    for _ in ("after Back", "after a reload"):
        expect(last).to_be_focused()
        assert (links(page), page.evaluate("scrollY")) == (before, scrolled)
        page.reload()

    last.click()
    page.reload()
    expect(steps).to_contain_text("48 of 48+")
    press(page, "n")
    expect(steps).to_contain_text(f"49 of {STILLS}")
    assert not [link for link in before if link.startswith(urlsplit(page.url).path)]
    press(page, "Shift+N")
    expect(steps).to_contain_text("48 of")
    steps.get_by_role("button", name="Previous hit").click()
    page.wait_for_url(f"**{urlsplit(before[46]).path}?*")
    assert barriers(page) == []
    steps.get_by_role("button", name="Back to the results").click()
    expect(last).to_be_in_viewport()


def test_near_misses_say_so_and_go_with_the_next_search(visit, stills):
    page = visit("/?q=a+submarine&named=still")
    offered = page.get_by_role("region", name="Near misses")
    expect(offered.get_by_role("listitem").filter(has_text="Not a match")).to_have_count(5)
    expect(hits(page)).to_have_count(0)
    assert barriers(page) == []
    offered.get_by_role("button", name="Show more near misses").click()
    expect(hits(page).filter(has_text="Near miss")).to_have_count(24)
    expect(page.get_by_text("0 results, and 24 near misses")).to_be_visible()
    page.get_by_label("dated from").fill("1960-01-01")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_a_facet_narrows_the_search_in_one_click_and_the_hits_can_go_by_date(visit, admin, stills):
    matches = admin.search("a rabbit", where=Filter(name="still"), limit=None)
    page = visit("/?q=a+rabbit&named=still&apart=1")
    facets = page.get_by_role("complementary", name="Narrow the search")
    expect(facets).to_contain_text(f"Counts of all {len(matches)} hits")
    facets.get_by_role("button", name="news 4").click()
    page.get_by_label("Order").select_option("Oldest first")
    expect(hits(page)).to_contain_text([f"{year}-06-01" for year in range(1950, 1954)])
    facets.get_by_role("button", name="rabbit 4").click()
    facets.get_by_role("button", name="1952 1").click()
    page.reload()
    expect(hits(page)).to_have_text([re.compile(r"1952-06-01\d+%.*Still_2\.png")])
    assert barriers(page) == []
    page.get_by_role("button", name="Remove the filter “showing rabbit”").click()
    facets.get_by_role("button", name="news 1", pressed=True).wait_for()
    page.get_by_label("dated from").fill("1950-01-01")
    expect(hits(page)).to_have_count(3)


@pytest.mark.usefixtures("deleting")
def test_a_copy_is_listed_on_its_hit_and_can_be_shown_apart(visit, admin, tmp_path):
    for name, quality in (("first", 90), ("second", 80)):
        Image.fromarray(scene("car", 1)[0]).save(tmp_path / f"twin_{name}.jpg", quality=quality)
    twins = [admin.wait(admin.upload(path, profile="fast").video.id).id for path in sorted(tmp_path.glob("twin*"))]
    try:
        page = visit("/?q=a+man+in+a+car&named=twin")
        expect(hits(page)).to_have_count(1)
        hits(page).get_by_text("1 other use of this footage").click()
        expect(hits(page).get_by_role("link", name="twin_")).to_have_count(2)
        assert barriers(page) == []
        page.get_by_role("button", name="Show each use apart").click()
        expect(hits(page)).to_have_count(2)
    finally:
        for video in twins:
            admin.delete(video)


def test_the_words_in_the_box_are_those_of_the_results_and_search_always_asks(visit, stills):
    page = visit("/?q=a+rabbit&named=still")
    expect(hits(page).first).to_be_visible()
    box(page).fill("a submarine")
    expect(page.get_by_text("for “a rabbit”. Press Enter")).to_be_visible()
    hits(page).first.get_by_role("button", name="In the bin").click()
    expect(box(page)).to_have_value("a rabbit")
    box(page).fill("a submarine")
    page.get_by_label("lasting").select_option("under 5 s")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    box(page).fill("a tractor")
    page.go_back()
    expect(box(page)).to_have_value("a rabbit")

    page.route("**/Search/Search", lambda route: route.fulfill(status=503, body="Away"), times=1)
    box(page).press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    refused(page, 503)
    box(page).press("Enter")
    expect(hits(page).first).to_be_visible()


def test_a_search_may_be_a_date_or_a_folder_alone(visit, stills):
    page = visit("/")
    page.get_by_label("to", exact=True).press_sequentially("12311955")
    expect(hits(page)).to_contain_text([f"{year}-06-01" for year in range(1955, 1949, -1)])
    page.goto("/?folder=/tv")
    page.get_by_label("Folder").select_option("/tv/news/")
    expect(hits(page)).to_contain_text([f"Still_{number}." for number in (3, 2, 1, 0)])
    expect(page.get_by_text("4 videos")).to_be_visible()
    assert barriers(page) == []
    page.goto("/?q=elysee+still+53&in=speech")
    page.get_by_role("link", name="Show 1 video of that name").click()
    expect(hits(page)).to_have_text([re.compile("Photo.*Élysée_Still_53")])


def test_the_library_counts_sorts_and_keeps_its_filter_and_page(visit, stills):
    page = visit("/library", **SMALL)
    rows = page.get_by_role("list", name="Videos").get_by_role("link")
    page.get_by_label("Find by name").fill("STILL, elysee")
    page.get_by_label("Sort").select_option("Name, Z to A")
    expect(page.get_by_text(f"{STILLS} videos found")).to_be_visible()
    page.get_by_role("button", name="Next page").click()
    second_page = [f"Élysée_Still_{number}.png" for number in (3, 2, 1, 0)]
    for go_back in (page.go_back, page.get_by_role("navigation").get_by_role("link", name="Library").click):
        expect(rows).to_have_text(second_page)
        rows.last.click()
        expect(page.get_by_role("heading", level=1)).to_have_text(second_page[-1])
        go_back()
    expect(rows).to_have_text(second_page)
    expect(page.get_by_label("Find by name")).to_have_value("STILL, elysee")

    page.get_by_label("dated from").fill("2002-01-01")
    expect(rows).to_have_text(["Élysée_Still_53.png", "Élysée_Still_52.png"])
    page.goto(page.url + "&page=9")
    expect(rows).to_have_count(2)
    assert barriers(page) == []


def test_many_marks_have_a_short_address_that_a_colleague_can_open(visit, stills):
    marks = "".join(f"&mark=right_{video}_0.000_0.040" for video in stills[:40])
    page = visit(RABBITS + marks)
    page.wait_for_url(re.compile("marks="))
    first = page.url
    hits(page).first.get_by_role("button", name="Wrong").click()
    page.wait_for_url(lambda url: "marks=" in url and url != first)
    assert len(page.url) < 120
    colleague = visit(page.url, "reader")
    expect(colleague.get_by_text("39 right, 1 wrong.")).to_be_visible()
    assert links(colleague) == links(page)
    page.get_by_role("button", name="Clear", exact=True).click()
    page.get_by_role("region", name="Notices").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("39 right, 1 wrong.")).to_be_visible()
    page.goto(f"{RABBITS}&mark=right_{stills[0]}_0.000_0.040&mark=right_{stills[1][:5]}")
    expect(page.get_by_text("1 right, 0 wrong.")).to_be_visible()


@pytest.mark.parametrize(("part", "without"), [("picture", "it"), ("marks", "them")])
def test_a_picture_or_marks_that_the_server_no_longer_has_are_said_to_be_gone(visit, stills, part, without):
    page = visit(f"/?q=a+rabbit&{part}={'0' * 32}")
    expect(page.get_by_role("heading", name=re.compile(f"The {part} of this search .* gone"))).to_be_visible()
    page.get_by_role("button", name=f"Go on without {without}").click()
    expect(hits(page).first).to_be_visible()
    refused(page, 404)
    assert asked(page) == {"q": "a rabbit"}


@pytest.mark.usefixtures("deleting")
def test_a_hit_whose_video_a_colleague_deletes_says_so_in_its_place_and_is_stepped_over(visit, admin, stills, tmp_path):
    Image.fromarray(scene("street", 1)[0]).save(tmp_path / "doomed.png")
    dated = Metadata(transmission_date="1951-01-01")
    doomed = admin.wait(admin.upload(tmp_path / "doomed.png", profile="fast", metadata=dated).video.id)
    page = visit("/?to=1959-12-31")
    expect(hits(page).nth(9)).to_contain_text("doomed.png")
    places = "cards => cards.map((card) => [card.offsetLeft, card.offsetTop])"
    before = hits(page).evaluate_all(places)
    admin.delete(doomed.id)
    expect(hits(page).nth(9)).to_contain_text("has been deleted")
    assert (hits(page).evaluate_all(places), hits(page).nth(9).get_by_role("link").count()) == (before, 0)
    hits(page).nth(8).get_by_role("link").first.click()
    expect(page.get_by_role("group", name="Hits")).to_be_visible()
    press(page, "n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Élysée_Still_0.png")

"""Bins in the browser: ordering, sharing, exporting, and taking over the one that 0.1.0 kept there."""

import io
import json
import re

import pycmx
import pytest
from playwright.sync_api import expect

from rushes import Client, Clip, Metadata
from tests.footage import scene, write
from tests.programs import eventually
from tests.web.browsing import TOKENS, barriers, forgive_the_outage, open_panel, press, push, refused, shows, write_in


@pytest.fixture
def reader(site):
    with Client(site.grpc, token=TOKENS["reader"]) as client:
        for earlier in client.bins():
            client.delete_bin(earlier.id)
        yield client


@pytest.fixture
def four(reader, master):
    """The id of a bin whose clips have the notes A, B, C and D."""
    clips = [Clip(video=master, start=start, end=start + 1, note=note) for start, note in enumerate("ABCD")]
    return reader.add_to_bin(reader.create_bin("Floods").id, clips).id


def rows(page):
    return page.get_by_role("list", name="Clips", exact=True).get_by_role("listitem")


def holds(page, client, bin_id, notes):
    """Both the server and the page come to have these clips, in this order."""
    eventually(lambda: "".join(row.clip.note for row in client.bin(bin_id).clips) == notes, 20)
    expect(rows(page).locator(".clipped")).to_have_text(list(notes))


def formats(page):
    return page.get_by_role("combobox", name="Format").get_by_role("option")


@pytest.mark.usefixtures("deleting")
def test_clips_are_ordered_by_dragging_and_by_keyboard_and_every_removal_can_be_undone(visit, reader, four):
    page = visit(f"/bins/{four}", "reader")
    rows(page).nth(3).drag_to(rows(page).first, source_position={"x": 12, "y": 30}, target_position={"x": 300, "y": 5})
    holds(page, reader, four, "DABC")
    push(rows(page).first, "Move down")
    press(page, "Enter", "Enter")
    holds(page, reader, four, "ABCD")
    press(page, "Shift+Tab", "Enter", "Enter")
    holds(page, reader, four, "ADBC")

    rows(page).nth(1).get_by_role("button", name="Take out of the bin").click()
    holds(page, reader, four, "ABC")
    page.mouse.down(click_count=2)  # The second half of a double click falls on the X that has slid up.
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="Undo").click()
    holds(page, reader, four, "ADBC")

    page.get_by_role("button", name="Empty it").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    page.reload()
    page.get_by_text("Taken out: 4 clips").click()
    page.get_by_role("button", name="Put all back").click()
    holds(page, reader, four, "ADBC")
    assert barriers(page) == []

    page.get_by_role("button", name="Delete the bin").click()
    press(page, "Enter")  # The focus starts on Cancel.
    page.get_by_role("button", name="Delete the bin").click()
    assert reader.bin(four).clip_count == 4
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("You have no bins yet")).to_be_visible()


@pytest.mark.usefixtures("deleting")
def test_two_people_share_a_bin_by_its_address_and_lose_nothing(visit, reader, master, four):
    owner, guest = visit(f"/bins/{four}", "reader"), visit(f"/bins/{four}", "second")
    guest.get_by_role("button", name="Add them here").click()
    expect(guest.get_by_role("button", name="Delete the bin")).to_have_count(0)

    guest.route("**/GetBin", lambda route: route.abort())  # The guest's list stays as it was.
    rows(owner).nth(1).get_by_role("button", name="Take out of the bin").click()
    holds(owner, reader, four, "ACD")
    rows(guest).last.drag_to(rows(guest).nth(1), target_position={"x": 300, "y": 5})
    holds(guest, reader, four, "ADC")
    guest.unroute("**/GetBin")

    for page, name in ((owner, "Storms"), (guest, "Rain")):
        page.get_by_role("button", name="Rename").click()
        write_in(page, "Name", name)
    owner.get_by_role("dialog").get_by_role("button", name="Rename").click()
    expect(owner.get_by_role("heading", level=1)).to_have_text("Storms")
    press(guest, "Enter")
    expect(guest.get_by_role("dialog")).to_contain_text("Someone has meanwhile named it “Storms”")
    expect(guest.get_by_role("textbox", name="Name")).to_have_value("Rain")
    press(guest, "Escape")
    refused(guest, 409)
    guest.get_by_role("combobox", name="Format").select_option("aaf")
    eventually(lambda: reader.bin(four).format == "aaf")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    guest.goto(f"/videos/{master}?t=4.4")
    shows(guest, 110, "10:00:04:10")
    guest.route("**/ChangeBin", lose_the_answer, times=1)
    press(guest, "i", "b")
    guest.get_by_role("alert").filter(has_text="was not added").get_by_role("button", name="Try again").click()
    expect(guest.get_by_text("The clip at 10:00:04:10 is in the bin.")).to_be_visible()
    guest.goto("/bin")
    for page in (owner, guest):
        expect(page).to_have_url(re.compile(f"/bins/{four}$"))
        expect(rows(page)).to_have_count(4)
        expect(page.get_by_role("combobox", name="Format")).to_have_value("aaf")
    forgive_the_outage(guest)


@pytest.mark.usefixtures("deleting")
def test_rows_that_cannot_be_exported_are_flagged_and_only_formats_that_work_are_offered(
    visit, admin, reader, videos, four, tmp_path
):
    path = write(tmp_path / "doomed.mp4", scene("car", 12), rate=40)
    doomed = admin.wait(admin.upload(path, metadata=Metadata(title="Harbour at dawn"), profile="fast").video.id).id
    page = visit(f"/videos/{doomed}", "reader")
    open_panel(page, "Details")
    expect(
        page.get_by_text("An EDL counts 24, 25, 30, 48, 50 or 60 frames a second, and Harbour at dawn has 40")
    ).to_be_visible()
    expect(formats(page)).to_have_count(13)
    page.get_by_role("combobox", name="What").select_option("chapter")
    expect(page.get_by_text("Harbour at dawn has no chapters yet")).to_be_visible()
    expect(page.get_by_role("button", name="Export")).to_be_disabled()

    reader.add_to_bin(four, [Clip(video=videos["ntsc.mp4"], end=1), Clip(video=doomed, end=0.2)])
    page.goto(f"/bins/{four}")
    expect(rows(page).last.locator("img")).not_to_have_js_property("naturalWidth", 0)
    admin.delete(doomed)
    expect(rows(page).last).to_contain_text("Harbour at dawn has been deleted from the library. Exports leave")
    expect(rows(page).nth(4)).to_contain_text("An EDL has one frame rate, here 25, and ntsc.mp4 has 29.97")
    expect(formats(page).first).to_have_text("Final Cut XML")
    assert barriers(page) == []
    rows(page).nth(4).get_by_role("button", name="Take out of the bin").click()
    expect(page.get_by_role("combobox", name="Format")).to_have_value("edl")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert download.value.suggested_filename == "Floods.edl"
    assert len(list(pycmx.parse_cmx3600(io.StringIO(download.value.path().read_text())).events)) == 4


def test_the_bin_of_0_1_0_is_taken_over_once_and_whole_by_two_tabs_after_an_outage(visit, reader, master):
    held = [
        {"video": master, "start": 2, "end": 4, "name": "master.mxf", "note": "A", "timecode": "10:00:02:00"},
        {"video": "0" * 16, "start": 1, "end": 2, "name": "Long gone", "note": "B", "timecode": "09:00:01:00"},
        {"video": master, "start": 0, "end": 2, "name": "master.mxf", "note": "C", "timecode": "10:00:00:00"},
    ]
    first = visit("/detectors", "reader")
    first.context.route("**/ChangeBin", lambda route: route.abort())
    first.evaluate("clips => localStorage.setItem('rushes.bin', clips)", json.dumps(held))
    tabs = [first, first.context.new_page()]
    for tab in tabs:
        tab.goto("/bin", wait_until="commit")
    for tab in tabs:
        expect(tab.get_by_text("This browser holds 3 clips")).to_be_visible()
    (made,) = eventually(lambda: list(reader.bins()))
    assert json.loads(first.evaluate("localStorage.getItem('rushes.bin')")) == held

    first.context.unroute("**/ChangeBin")
    for tab in tabs:
        tab.evaluate("dispatchEvent(new Event('online'))")
    for tab in tabs:
        holds(tab, reader, made.id, "ABC")
    expect(rows(first).nth(1)).to_contain_text("Long gone has been deleted")
    assert (len(list(reader.bins())), first.evaluate("localStorage.getItem('rushes.bin')")) == (1, None)
    forgive_the_outage(first)

import re

import pytest
from playwright.sync_api import expect

from tests.web.browsing import press, shows, write_in


@pytest.mark.parametrize(
    ("name", "timecodes"),
    [
        ("master.mxf", {0: "10:00:00:00", 49: "10:00:01:24", 50: "10:00:02:00", 77: "10:00:03:02", 149: "10:00:05:24"}),
        ("ntsc.mp4", {0: "00:00:59;00", 49: "00:01:00;21", 50: "00:01:00;22", 77: "00:01:01;19", 149: "00:01:04;01"}),
    ],
)
def test_the_frame_on_screen_is_the_one_that_the_timecode_names(visit, videos, name, timecodes):
    page = visit(f"/videos/{videos[name]}")
    page.get_by_role("tab", name="Shots").click()
    expect(page.locator(".shots button")).to_have_count(3)
    page.get_by_role("heading", level=1).click()
    shows(page, 0, timecodes[0])
    for key, frame in (("ArrowDown", 50), ("ArrowLeft", 49), ("End", 149)):
        press(page, key)
        shows(page, frame, timecodes[frame])
    write_in(page, "Timecode", timecodes[77])
    press(page, "Enter")
    shows(page, 77, timecodes[77])

    page.wait_for_url(re.compile(r"t=(3\.08|2\.569)$"))
    page.reload()
    shows(page, 77, timecodes[77])


def test_j_k_and_l_shuttle_and_stop_on_the_frame_that_is_counted(visit, master):
    page = visit(f"/videos/{master}?t=2")
    shows(page, 50, "10:00:02:00")
    playhead = page.get_by_role("slider", name="Playhead")
    for key, passed in (("l", "> 2.3"), ("j", "< 2")):
        press(page, key)
        page.wait_for_function(f"() => document.querySelector('.scrubber').ariaValueNow {passed}")
        press(page, "k")
        expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
        frame = round(25 * float(playhead.get_attribute("aria-valuenow")))
        shows(page, frame, f"10:00:{frame // 25:02}:{frame % 25:02}")


def test_playing_from_in_to_out_stops_on_the_last_marked_frame(visit, master):
    page = visit(f"/videos/{master}?t=1")
    shows(page, 25, "10:00:01:00")
    press(page, "i", "Shift+ArrowRight", "o", "Home")
    shows(page, 0, "10:00:00:00")
    press(page, "p")
    expect(page.get_by_role("button", name="Stop", exact=True)).to_be_hidden()
    shows(page, 50, "10:00:02:00")

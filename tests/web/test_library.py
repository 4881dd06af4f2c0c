import base64
import re

import pytest
from playwright.sync_api import expect

from rushes import Filter
from tests.footage import scene, write
from tests.web.browsing import TOKENS, barriers, open_panel, press, push, write_in

MARKUP = "<img src=x onerror=alert(1)>"


def drop(page, files):
    held = page.evaluate_handle(
        """files => {
          const held = new DataTransfer();
          for (const [name, data] of Object.entries(files))
            held.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
          return held;
        }""",
        {name: base64.b64encode(data).decode() for name, data in files.items()},
    )
    page.locator(".dropzone").dispatch_event("drop", {"dataTransfer": held})


@pytest.mark.usefixtures("deleting")
def test_a_dropped_video_is_indexed_with_its_subtitles_and_their_text_stays_text(visit, admin, tmp_path):
    page = visit("/library", "admin")
    lines = (
        "WEBVTT\n\n00:00.000 --> 00:00.900\nGood evening\n\n"
        "00:01.000 --> 00:01.900\nZugspitze &lt;script&gt;alert(1)&lt;/script&gt;\n"
    )
    video = write(tmp_path / "a.mp4", scene("street", 51)).read_bytes()
    drop(page, {f"{MARKUP}.mp4": video, f"{MARKUP}.en.VTT": lines.encode()})
    row = page.get_by_role("list", name="Videos").get_by_role("listitem").filter(has_text=MARKUP)
    expect(row.get_by_role("progressbar")).to_be_visible()
    expect(row).to_contain_text("Ready")

    page.goto("/?q=zugspitze")
    hit = page.get_by_role("region", name="Results").get_by_role("listitem").first
    expect(hit.locator("mark")).to_have_text("Zugspitze")
    expect(hit).to_contain_text("<script>alert(1)</script>")
    hit.get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.mp4")
    expect(page.locator("video")).to_have_js_property("readyState", 4)  # Until it is there, it cannot be played.
    press(page, "Home")
    expect(page.locator(".line[aria-current]")).to_contain_text("Good evening")
    press(page, "l")
    expect(page.locator(".line[aria-current]")).to_contain_text("<script>alert(1)</script>")

    open_panel(page, "Details")
    write_in(page, "Title", f"<b>{MARKUP}")
    press(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"<b>{MARKUP}")
    push(page, "Library", "link")
    push(row, f"Delete <b>{MARKUP}")
    push(page.get_by_role("dialog"), "Delete")
    expect(row).to_be_hidden()


@pytest.mark.usefixtures("deleting")
def test_a_failure_gives_its_reason_and_can_be_retried(visit, admin):
    page = visit("/library")
    page.get_by_label("Choose files").set_input_files({"name": "bad.mp4", "mimeType": "", "buffer": b"no video" * 99})
    row = page.get_by_role("listitem").filter(has_text="bad.mp4")
    expect(row).to_contain_text("Failed")
    (video,) = admin.videos(where=Filter(name="bad.mp4"))
    expect(row).to_contain_text(video.error)
    assert barriers(page) == []
    with page.expect_response("**/RetryVideo") as answer:
        push(row, "Retry")
    assert answer.value.ok
    push(row, "bad.mp4", "link")
    stages = page.get_by_role("list", name="Stages").get_by_role("listitem")
    expect(stages.first).to_have_text(re.compile("decode.*not a video.*Failed"))
    expect(stages.filter(has_text="speech")).to_have_text(re.compile("It needs decode, which has failed.*Waiting"))
    assert barriers(page) == []
    admin.delete(video.id)


def test_only_a_known_token_signs_in_and_a_reader_cannot_edit(visit, master):
    page = visit(f"/videos/{master}", None)
    write_in(page, "API token", "a guess")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_have_text("The server does not know that token.")
    assert barriers(page) == []
    write_in(page, "API token", TOKENS["reader"])
    press(page, "Enter")
    for panel in ("Chapters", "Shots", "Cards", "Objects", "Details"):
        open_panel(page, panel)
        for name in ("From in to out", "Make a chapter", "Split here", "Person", "Draw a box", "Save", "Undo"):
            expect(page.get_by_role("button", name=name, exact=True)).to_have_count(0)

    page.get_by_role("button", name="Account").click()
    push(page, "Sign out")
    expect(page.get_by_label("API token")).to_be_visible()
    assert page.request.get(f"/media/videos/{master}").status == 401

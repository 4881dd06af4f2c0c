"""What fails can be tried again where it failed, and says why in the page's words."""

import pytest
from playwright.sync_api import expect

from rushes import Filter
from tests.footage import scene, write
from tests.programs import eventually
from tests.web.browsing import forgive_the_outage, press, shows

SUBRIP = b"1\n00:00:00,000 --> 00:00:00,400\nGood evening\n"
TURTLE = b'<urn:a> <http://www.w3.org/2004/02/skos/core#prefLabel> "A" .\n'


def chosen(name, data):
    return {"name": name, "mimeType": "", "buffer": data}


def cut_off_once(page, pattern):
    page.route(pattern, lambda route: route.abort(), times=1)


@pytest.mark.usefixtures("deleting")
def test_a_video_and_then_its_subtitles_are_sent_again_without_choosing_them_again(visit, admin, tmp_path):
    page = visit("/library")
    uploads = []
    page.on("request", lambda request: "/uploads/video" in request.url and uploads.append(request))
    cut_off_once(page, "**/uploads/video*")
    cut_off_once(page, "**/ChangeSubtitles")
    video = write(tmp_path / "late.mp4", scene("car", 11)).read_bytes()
    page.get_by_label("Choose files").set_input_files([chosen("late.mp4", video), chosen("late.srt", SUBRIP)])
    row = page.get_by_role("listitem").filter(has=page.get_by_role("alert"))
    for reason in ("late.mp4 did not get through", "not its subtitles. late.srt did not get through"):
        expect(row).to_contain_text(reason)
        row.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("button", name="the upload")).to_have_count(0)
    (arrived,) = admin.videos(where=Filter(name="late.mp4"))
    eventually(lambda: [line.text for line in admin.annotations(arrived.id, "subtitle")] == ["Good evening"])
    assert len(uploads) == 2
    page.goto("/bins")
    admin.delete(arrived.id)
    forgive_the_outage(page)


def test_an_upload_that_fails_while_another_page_is_open_is_announced_there(visit):
    page = visit("/library")
    held = []
    page.route("**/uploads/video*", lambda route: held.append(route))
    with page.expect_request("**/uploads/video*"):
        page.get_by_label("Choose files").set_input_files(chosen("slow.mp4", b"footage"))
    page.get_by_role("link", name="Detectors").click()
    held[0].abort()
    page.get_by_role("alert").filter(has_text="slow.mp4 did not finish").get_by_role("button", name="See why").click()
    expect(page.get_by_role("listitem").filter(has_text="slow.mp4").get_by_role("button", name="Retry")).to_be_visible()
    forgive_the_outage(page)


def test_an_empty_file_and_a_dropped_folder_are_explained_and_never_sent(visit, tmp_path):
    page = visit("/library")
    (tmp_path / "Card 1").mkdir()
    (tmp_path / "nothing.mp4").touch()
    box = page.locator(".dropzone").bounding_box()
    dragged = {"items": [], "files": [str(path) for path in tmp_path.iterdir()], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": dragged})
    expect(page.get_by_role("alert")).to_have_text(
        [
            "nothing.mp4 is empty. Choose it again once it has been written.",
            "Card 1 is a folder. Open it, and drop its files.",
        ]
    )


def test_a_vocabulary_is_sent_again_and_is_removed_only_after_a_question(visit, admin):
    page = visit("/library", "admin")
    cut_off_once(page, "**/uploads/vocabulary*")
    page.get_by_label("Load a vocabulary").set_input_files(chosen("Rivers.nt", TURTLE))
    listed = page.get_by_role("list", name="Vocabularies")
    listed.get_by_role("button", name="Retry").click()
    for answer, is_kept in (("Cancel", True), ("Remove", False)):
        listed.get_by_role("button", name="Remove Rivers").click()
        page.get_by_role("dialog", name="Remove Rivers?").get_by_role("button", name=answer).click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.get_by_role("button", name="Remove Rivers")).to_have_count(int(is_kept))
        assert ("Rivers" in [provider.name for provider in admin.providers()]) == is_kept
    forgive_the_outage(page)


def test_playback_is_tried_again_at_the_frame_that_was_stepped_to(visit, master):
    page = visit("/bins")
    page.route(f"**/media/videos/{master}", lambda route: route.abort())
    page.goto(f"/videos/{master}?t=2")
    expect(page.get_by_text("The video could not be loaded.")).to_be_visible()
    press(page, "ArrowRight")
    page.unroute(f"**/media/videos/{master}")
    page.get_by_role("button", name="Try playback again").click()
    shows(page, 51, "10:00:02:01")
    forgive_the_outage(page)

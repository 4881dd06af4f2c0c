"""Correcting the transcript."""

import pytest
from playwright.sync_api import expect

from tests.pipeline.rig import srt
from tests.programs import eventually
from tests.web.browsing import barriers
from tests.web.describing import WRITES, forgive_lost_calls

MARKUP = "Good <img src=x onerror=alert(1)> evening."


@pytest.fixture
def video(admin, master, tmp_path):
    subtitles = srt(tmp_path / "lines.srt", "Good evening.", "The fairy has sunk.", "", "", "Goodbye.")
    admin.wait(admin.change_subtitles(master, add=[subtitles]).id)
    yield master
    admin.wait(admin.change_subtitles(master, remove=[subtitles.name]).id)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def words(page):
    return page.get_by_role("textbox", name="Words", exact=True)


def expect_lines(page, *texts):
    expect(page.locator(".line > [dir]")).to_have_text(texts)


def test_lines_are_corrected_removed_added_and_restored_and_no_typed_word_is_lost(visit, admin, video):
    page = visit(f"/videos/{video}#Transcript")
    page.locator(".line", has_text="fairy").dblclick()
    words(page).fill("The ferry has sunk.")
    page.route(WRITES, lambda route: route.abort())
    words(page).press("Enter")
    expect(page.get_by_role("form", name="Line").get_by_text("Not saved")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.unroute(WRITES)
    expect(words(page)).to_have_value("The ferry has sunk.")

    admin.correct(video, list(admin.annotations(video, "subtitle"))[1], "The fairy has sung.")
    words(page).press("Enter")
    expect(page.get_by_role("group", name="Conflict in Words")).to_contain_text("The fairy has sung.")
    assert barriers(page) == []
    page.get_by_role("radio", name="Keep mine").check()
    button(page, "Save").click()
    expect_lines(page, "Good evening.", "The ferry has sunk. (corrected)", "Goodbye.")
    eventually(lambda: admin.search('"the ferry has"'))

    button(page, "Add a line").click()
    page.locator(".line", has_text="Goodbye").click()
    button(page, "Correct this line").click()
    button(page, "Remove the line").click()
    expect(page.locator(".line del")).to_have_text(["Goodbye."])
    page.locator(".line", has_text="Good evening").click()
    button(page, "Add a line").click()
    words(page).fill(MARKUP)
    words(page).press("Enter")
    expect(page.locator(".line", has_text=MARKUP)).to_contain_text("10:00:02:00")

    page.locator(".line", has_text="ferry").dblclick()
    button(page, "Restore").click()
    expect_lines(page, "Good evening.", "The fairy has sunk.", f"{MARKUP} (corrected)", "Goodbye. (removed)")
    forgive_lost_calls(page)

    reader = visit(f"/videos/{video}#Transcript", "reader")
    expect_lines(reader, "Good evening.", "The fairy has sunk.", f"{MARKUP} (corrected)")
    expect(button(reader, "Correct this line")).to_have_count(0)

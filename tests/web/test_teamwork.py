"""Two people on one video. Nobody's words are lost."""

import re

import pytest
from playwright.sync_api import expect

from rushes import Metadata
from rushes.v1.editing_pb2 import Card, Chapter, Item
from tests.programs import eventually
from tests.web.browsing import barriers, press
from tests.web.describing import MISHAPS, WRITES, chapters, describe_together, forgive_lost_calls


@pytest.fixture
def video(admin, master):
    yield master
    admin.update(master, Metadata(), replace=["title", "house_id"])


@pytest.fixture
def halves(admin, video):
    put = [
        Item(id=title, start=start, end=start + 3, chapter=Chapter(title=title))
        for title, start in (("One", 0), ("Two", 3))
    ]
    admin.change_edits(video, "Made two", put=put)
    return video


def opened(page, panel, button=None):
    page.get_by_role("tab", name=panel).click()
    if button:
        page.get_by_role("tabpanel", name=panel).get_by_role("button", name=button).click()
    return page


def text(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_two_impatient_people_on_a_bad_connection_lose_no_word(visit, admin, video):
    pages = [visit(f"/videos/{video}", who) for who in ("first", "second")]
    counts = describe_together(pages, admin, video, seed=1, turns=12)
    assert counts["words"] >= 20, counts
    assert all(counts[mishap] for mishap in MISHAPS), counts


def test_the_late_answer_to_one_save_does_not_end_the_draft_of_the_next(visit, admin, halves):
    page = opened(visit(f"/videos/{halves}"), "Chapters", "One")
    held = []
    page.route(WRITES, lambda route: held.append(route))
    text(page, "Description").fill("first")
    button(page, "Save").click()
    page.get_by_role("link", name="Detectors").click()  # The form that comes back is not busy.
    page.go_back()
    text(opened(page, "Chapters"), "Description").fill("first second")
    with page.expect_request(WRITES):
        button(page, "Save").click()
    earlier, later = eventually(lambda: page.evaluate("true") and len(held) == 2 and held)
    earlier.continue_()
    eventually(lambda: re.search(r'^{}$|"seen":"first"', page.evaluate("sessionStorage['rushes.drafts']")))
    later.abort()
    page.unroute_all()
    eventually(lambda: admin.edits(halves).items[0].chapter.description == "first second")
    forgive_lost_calls(page)


def test_different_fields_merge_and_a_true_conflict_takes_a_deliberate_choice(visit, admin, halves):
    page = opened(visit(f"/videos/{halves}"), "Chapters", "One")

    def colleague_writes(**words):
        item = admin.edits(halves).items[0]
        item.chapter.MergeFrom(Chapter(**words))
        admin.change_edits(halves, "Described", put=[item])

    text(page, "Title").fill("Mine")
    colleague_writes(description="Theirs")
    expect(text(page, "Description")).to_have_value("Theirs")
    expect(page.get_by_text("Not saved")).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_text("Not saved")).to_be_hidden()
    assert admin.edits(halves).items[0].chapter == Chapter(title="Mine", description="Theirs")

    text(page, "Title").fill("Floods")
    colleague_writes(title="Storm")
    button(page, "Save").dblclick()
    conflict = page.get_by_role("group", name="Conflict in Title")
    expect(conflict.locator("label")).to_have_text(["Keep theirs: Storm", "Keep mine: Floods", "Keep both"])
    expect(conflict).to_contain_text("admin")
    assert barriers(page) == []
    text(page, "Title").press("Enter")
    button(page, "Save").dblclick()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert chapters(admin, halves)[0][2] == "Storm"
    conflict.get_by_role("radio", name="Keep mine").check()
    button(page, "Save").click()
    eventually(lambda: chapters(admin, halves)[0][2] == "Floods")
    forgive_lost_calls(page)


def test_words_outlast_a_reload_and_a_colleague_removing_what_they_describe(visit, admin, halves):
    admin.change_edits(halves, "Made", put=[Item(id="card", end=1, card=Card(title="Ann", fields=[{"key": "Role"}]))])
    page = opened(visit(f"/videos/{halves}"), "Cards", "Edit")
    text(page, "Role").fill("Mayor")
    opened(page, "Chapters", "Two")
    text(page, "Description").fill("Half a ")
    admin.change_edits(halves, "Removed", remove=[item for item in admin.edits(halves).items if item.id != "One"])
    expect(page.get_by_text("This chapter has been removed")).to_be_visible()
    page.keyboard.type("sentence")
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(text(page, "Description")).to_have_value("Half a sentence")
    expect(button(page, "2 unsaved")).to_be_visible()
    button(page, "Put it back").click()
    expect(button(page, "1 unsaved")).to_be_visible()
    opened(page, "Cards", "Put it back")
    expect(page.get_by_role("list", name="Cards")).to_contain_text("Mayor")
    assert admin.outline(halves).chapters[1].description == "Half a sentence"


def test_typing_on_after_a_save_whose_reply_was_lost_is_no_conflict(visit, admin, video):
    page = opened(visit(f"/videos/{video}"), "Details")
    page.route("**/ListChanges", lambda route: route.abort())
    page.route(WRITES, lambda route: (route.fetch(), route.abort()))
    text(page, "Title").fill("Six")
    press(page, "Enter")
    expect(page.get_by_role("alert").filter(has_text="does not answer").first).to_be_visible()
    expect(page.get_by_role("form", name="Metadata")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.type(" O'Clock")
    page.unroute_all(behavior="wait")
    press(page, "Enter")
    expect(page.get_by_text("Not saved")).to_be_hidden()
    assert admin.video(video).metadata.title == "Six O'Clock"
    expect(page.get_by_role("region", name="Notices").get_by_role("alert")).to_have_count(0)
    forgive_lost_calls(page)


def test_undo_takes_back_ones_own_last_change_though_two_share_a_token(visit, admin, halves):
    mine, theirs = (opened(visit(f"/videos/{halves}"), "Chapters", title) for title in ("One", "Two"))
    for page, panel, words in ((mine, "Chapters", "Mine"), (mine, "Details", "Six"), (theirs, "Chapters", "Theirs")):
        text(opened(page, panel), "Title").fill(words)
        press(page, "Enter")
        expect(page.get_by_text("Not saved")).to_be_hidden()
    button(mine, "Undo").dblclick()
    expect(mine.get_by_role("region", name="Notices")).to_contain_text("Undid: Changed its title")
    assert (admin.video(halves).metadata.title, chapters(admin, halves)[0][2]) == ("", "Mine")
    press(mine, "Control+z")
    expect(button(mine, "Undo")).to_be_disabled()
    assert [title for _, _, title in chapters(admin, halves)] == ["One", "Theirs"]

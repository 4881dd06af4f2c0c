"""Naming speakers, and the pages of people."""

from playwright.sync_api import expect

from tests.web.browsing import barriers, open_panel

NAME = "<b>Ada</b> & Co/?"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_a_speaker_is_named_found_renamed_and_split(visit, admin, master):
    admin.name_speaker(master, 0, 2, "")
    page = visit(f"/videos/{master}")
    open_panel(page, "Sound")
    button(page, "Name Speaker 1").click()
    page.get_by_label("Name", exact=True).fill(NAME)
    button(page, "Save").click()
    speakers = page.get_by_role("list", name="Speakers")
    expect(speakers).to_contain_text("named by first")
    speakers.get_by_role("link", name=NAME).click()

    appearances = page.get_by_role("region", name="Appearances")
    expect(appearances.get_by_role("listitem")).to_contain_text(["master.mxf"])
    expect(button(page, "Erase the voice")).to_have_count(0)
    button(page, "Rename or merge").click()
    page.get_by_label("New name").fill("Ada Lovelace")
    button(page, "Rename").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ada Lovelace")
    expect(page.get_by_role("list", name="Other names")).to_contain_text(NAME)
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    assert barriers(page) == []

    appearances.get_by_role("link", name="Search them").click()
    results = page.get_by_role("region", name="Results")
    expect(results).to_contain_text("1 result")
    page.get_by_label("who is").select_option("seen")
    expect(results).to_contain_text("is on a name banner")

    admin.split_person(NAME)
    page.get_by_role("link", name="People").click()
    expect(page.get_by_role("list", name="People").get_by_role("link")).to_have_text([NAME])


def test_only_an_admin_turns_recognition_on_and_is_asked_first(visit, admin):
    editor, page = visit("/people"), visit("/people", "admin")
    expect(editor.get_by_text("Voices are not recognised")).to_be_visible()
    expect(button(editor, "Turn recognition on")).to_have_count(0)
    try:
        button(page, "Turn recognition on").click()
        expect(page.get_by_role("dialog")).to_contain_text("biometric")
        assert not admin.recognition()
        button(page, "Turn it on").click()
        expect(page.get_by_text("Voices are recognised")).to_be_visible()
        assert admin.recognition()
    finally:
        admin.set_recognition(on=False)

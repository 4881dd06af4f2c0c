import pytest
from playwright.sync_api import expect

from rushes.v1.editing_pb2 import Chapter, Item
from tests.programs import eventually
from tests.web.browsing import barriers, open_panel, press, push, reach, shows, write_in


def chapters(admin, video):
    return [(round(25 * one.start), round(25 * one.end), one.title) for one in admin.outline(video).chapters]


def cuts(admin, video):
    return [round(25 * shot.start) for shot in admin.shots(video)]


def open_chapter(page, title):
    open_panel(page, "Chapters")
    reach(page.get_by_role("list", name="Chapters").get_by_role("button", name=title, expanded=False))
    press(page, "Enter")


@pytest.fixture
def chaptered(admin, master):
    admin.change_edits(master, "Made one", put=[Item(id="one", start=0, end=6, chapter=Chapter(title="Whole"))])
    return master


def test_a_chapter_is_made_from_two_shots_named_and_undone(visit, admin, master):
    page = visit(f"/videos/{master}?t=2.5")
    open_panel(page, "Shots")
    expect(page.locator(".shots button")).to_have_count(3)
    push(page, "First shot Use this one")
    press(page, "ArrowDown")
    push(page, "Last shot Use this one")
    push(page, "Make a chapter")
    open_chapter(page, "Untitled chapter 10:00:02:00")
    write_in(page, "Title", "Two heads")
    press(page, "Enter")
    eventually(lambda: chapters(admin, master)[-1] == (50, 150, "Two heads"))
    assert next(admin.changes(master)).author == "first"
    expect(page.get_by_label("The video")).to_be_in_viewport(ratio=1)

    push(page, "Go to its end")
    shows(page, 149, "10:00:05:24")
    press(page, "Control+z")
    expect(page.get_by_role("textbox", name="Title")).to_have_value("")
    assert chapters(admin, master)[-1][:2] == (50, 150)


def test_chapters_are_split_moved_and_merged(visit, admin, chaptered):
    page = visit(f"/videos/{chaptered}")
    open_chapter(page, "Whole")
    for keys, action, expected in (
        (["Shift+ArrowRight"], "Split here", [(0, 25), (25, 150)]),
        (["ArrowRight"] * 2, "End here", [(0, 28), (28, 150)]),
        ([], "Merge next", [(0, 150)]),
    ):
        press(page, *keys)
        push(page, action)
        eventually(lambda expected=expected: [one[:2] for one in chapters(admin, chaptered)] == expected, 20)


def test_cuts_are_added_moved_dragged_and_removed(visit, admin, master):
    page = visit(f"/videos/{master}?t=0.8")
    open_panel(page, "Shots")
    tiles = page.locator(".shots button")
    expect(tiles).to_have_count(3)
    push(page, "Split here")
    expect(tiles).to_have_count(4)
    press(page, "ArrowRight")
    push(page, "Move nearest cut here")
    expect(tiles.nth(1)).to_contain_text("10:00:00:21")
    push(page, "Merge next")
    expect(tiles).to_have_count(3)
    assert cuts(admin, master) == [0, 21, 100]

    lanes, track = page.locator(".lanes").bounding_box(), page.locator(".names").get_by_text("Shots").bounding_box()
    for frame, button in ((100, page.mouse.down), (120.2, page.mouse.up)):
        page.mouse.move(lanes["x"] + lanes["width"] * frame / 150, track["y"] + track["height"] / 2, steps=3)
        button()
    expect(tiles.last).to_contain_text("10:00:04:20")
    assert cuts(admin, master) == [0, 21, 120]


def test_two_editors_of_one_chapter_get_a_conflict_and_neither_loses_their_words(visit, admin, chaptered):
    first, second = (visit(f"/videos/{chaptered}", who) for who in ("first", "second"))
    for page, title in ((first, "Mine"), (second, "Theirs")):
        open_chapter(page, "Whole")
        write_in(page, "Title", title)
    press(second, "Enter")
    eventually(lambda: chapters(admin, chaptered) == [(0, 150, "Theirs")])
    press(first, "Enter")
    expect(first.get_by_text("second has meanwhile written: “Theirs”")).to_be_visible()
    expect(first.get_by_role("textbox", name="Title")).to_have_value("Mine")
    assert chapters(admin, chaptered) == [(0, 150, "Theirs")]
    push(first, "Replace theirs")
    eventually(lambda: chapters(admin, chaptered) == [(0, 150, "Mine")])
    first.errors[:] = [error for error in first.errors if "status of 409" not in error]


def test_a_card_takes_its_facts_from_a_look_up_outlasts_a_visit_elsewhere_and_records_the_choice(visit, admin, master):
    page = visit(f"/videos/{master}")
    open_panel(page, "Cards")
    push(page, "Person")
    write_in(page, "Title", "Ada Lovelace")
    push(page, "Look up the title")
    result = page.get_by_role("list", name="Results").get_by_role("listitem").first
    expect(result).to_contain_text("Wikidata")
    assert barriers(page) == []
    push(result, "Use")
    expect(page.get_by_role("textbox", name="Role", exact=True)).not_to_have_value("")
    push(page, "Library", "link")
    page.go_back()
    push(page, "Save the card")
    expect(page.get_by_role("list", name="Cards")).to_contain_text("Ada Lovelace")
    (item,) = admin.edits(master).items
    assert (item.card.chosen.provider, item.card.chosen.query, item.card.chosen.rank) == ("wikidata", "Ada Lovelace", 1)


def test_a_provider_that_hangs_holds_up_no_other(visit, admin, master, providers):
    providers.slow("europeana", seconds=60)
    page = visit(f"/videos/{master}")
    open_panel(page, "Enrich")
    write_in(page, "Find material", "Harbour")
    results = page.get_by_role("list", name="Results").get_by_role("listitem")
    for source in ("This archive", "Wikimedia Commons"):
        result = results.filter(has_text=source).first
        result.scroll_into_view_if_needed()
        expect(result.locator("img")).not_to_have_js_property("naturalWidth", 0)
    push(result, "Attach")
    expect(page.get_by_role("list", name="Attached")).to_contain_text("Wikimedia Commons")
    assert [item.enrichment.provider for item in admin.edits(master).items] == ["commons"]
    page.errors[:] = [error for error in page.errors if "status of 503" not in error]
    page.goto("/bin")
    providers.reset()


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_a_boxed_object_is_found_and_its_box_is_shown_while_it_is_in_the_picture(visit, videos, by):
    page = visit(f"/videos/{videos['gallery.mp4']}?t=2")
    page.wait_for_function(
        "() => { const v = document.querySelector('video'); return v?.readyState > 1 && !v.seeking }"
    )
    open_panel(page, "Objects")
    push(page, "Draw a box")
    picture = page.locator(".picture").bounding_box()
    if by == "mouse":
        for x, y, button in ((80, 30, page.mouse.down), (240, 150, page.mouse.up)):
            page.mouse.move(picture["x"] + picture["width"] * x / 320, picture["y"] + picture["height"] * y / 180)
            button()
    else:
        expect(page.get_by_role("button", name="Move the box")).to_be_focused()
        press(page, *["ArrowLeft"] * 5, *["ArrowUp"] * 13, *["Shift+ArrowRight"] * 10, *["Shift+ArrowDown"] * 26)
    write_in(page, "Name of the object", f"Poster by {by}")
    press(page, "Enter")
    appearance = page.get_by_role("list", name="Appearances").get_by_role("button", name=f"Poster by {by}")
    expect(appearance).to_contain_text("00:00:01:00 · 2")
    box = page.locator(".picture .box").filter(has_text=by)
    found = box.bounding_box()
    placed = [found["x"] - picture["x"], found["y"] - picture["y"], found["width"], found["height"]]
    assert [320 * side / picture["width"] for side in placed] == pytest.approx([80, 30, 160, 120], abs=5)
    reach(appearance)
    press(page, "Home")
    expect(box).to_be_hidden()

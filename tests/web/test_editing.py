import pytest
from playwright.sync_api import expect

from rushes.v1.editing_pb2 import Card, Chapter, Item
from tests.programs import eventually
from tests.web.browsing import barriers, open_panel, press, push, reach, refused, shows, write_in
from tests.web.describing import chapters, forgive_lost_calls, open_chapter


def cuts(admin, video):
    return [round(25 * shot.start) for shot in admin.shots(video)]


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


def test_an_action_that_is_taken_before_the_last_one_is_answered_builds_on_it(visit, admin, chaptered):
    page, held = visit(f"/videos/{chaptered}?t=1"), []
    page.get_by_role("tab", name="Chapters").click()
    page.get_by_role("button", name="Whole").click()
    page.route("**/ChangeEdits", lambda route: held.append(route), times=1)
    page.get_by_role("button", name="Split here").click()
    press(page, "ArrowRight")
    page.get_by_role("button", name="End here").click()
    held[0].continue_()
    expect(page.locator(".chapter").last).to_contain_text("10:00:01:02")
    assert chapters(admin, chaptered) == [(0, 27, "Whole"), (27, 150, "")]


def test_cuts_are_added_moved_dragged_and_removed(visit, admin, master):
    page = visit(f"/videos/{master}?t=0.8")
    open_panel(page, "Shots")
    tiles = page.locator(".shots button")
    expect(tiles).to_have_count(3)
    push(page, "Split here")
    expect(tiles).to_have_count(4)
    for half in (0, 1):
        expect(tiles.nth(half).locator("img")).not_to_have_js_property("naturalWidth", 0)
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


def look_up(page, name, result=0):
    write_in(page, "Title", name)
    page.get_by_role("button", name="Look up the title").click()
    page.get_by_role("list", name="Results").get_by_role("button", name="Use").nth(result).click()


def test_a_second_look_up_replaces_the_facts_of_the_first_and_a_retyped_name_has_no_uri(visit, admin, master):
    def saved():
        page.get_by_role("button", name="Save the card").click()
        page.get_by_role("button", name="Edit").click()
        card = admin.edits(master).items[0].card
        return card.title, card.chosen.uri.rpartition("/")[2], {row.key: row.value for row in card.fields if row.value}

    page = visit(f"/videos/{master}")
    page.get_by_role("tab", name="Cards").click()
    page.get_by_role("button", name="Person").click()
    page.get_by_label("Organisation", exact=True).fill("Typed")
    look_up(page, "Vincent")
    title, uri, first = saved()
    assert (title, uri, first["Role"], first["Born"]) == ("Vincent", "Q901", "painter", "1853-03-30")
    write_in(page, "Title", "Theo")
    assert saved() == ("Theo", "", first)
    look_up(page, "Ada", result=2)  # Nothing is known of this one.
    assert saved() == ("Ada Street", "Q903", {"Name": "Ada Street", "Organisation": "Typed"})


def test_a_look_up_says_what_it_could_not_fetch_and_who_did_not_answer(visit, master, providers):
    page = visit(f"/videos/{master}")
    page.get_by_role("tab", name="Cards").click()
    page.get_by_role("button", name="Blank").click()
    page.get_by_role("button", name="Look up the title").click()
    form = page.get_by_role("form", name="Card")
    try:
        providers.failing = "wbgetentities"
        form.get_by_label("Title", exact=True).fill("Grace Hopper")
        expect(form.get_by_role("listitem").first.locator(".caution")).to_contain_text("facts")
        providers.failing = "wbsearchentities"
        form.get_by_label("Title", exact=True).fill("Alan Turing")
        expect(form.get_by_role("status")).to_contain_text("Wikidata: ")
        expect(form).not_to_contain_text("Nothing was found")
    finally:
        providers.reset()
    refused(page, 503)


def test_nothing_drops_a_described_chapter_without_naming_it_and_a_merge_keeps_both(visit, admin, master):
    titles = ("Floods", "Sport", "Weather")
    put = [
        Item(id=title, start=2 * place, end=2 * place + 2, chapter=Chapter(title=title, description=f"On {title}"))
        for place, title in enumerate(titles)
    ]
    admin.change_edits(master, "Made three", put=put)
    page = visit(f"/videos/{master}?t=1&end=5", viewport={"width": 1366, "height": 650})
    page.get_by_role("tab", name="Chapters").click()
    shows(page, 25, "10:00:01:00")
    page.get_by_role("button", name="Weather").click()
    for control in (page.get_by_label("Title", exact=True), page.get_by_role("button", name="Save", exact=True)):
        expect(control).to_be_in_viewport(ratio=1)
    shows(page, 25, "10:00:01:00")
    page.get_by_role("button", name="Floods").click()

    page.get_by_role("button", name="Back to automatic").dblclick()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert page.evaluate("() => getSelection().toString()") == ""  # The second click did nothing to the dialog.
    press(page, "Escape")

    def asks_about(*names):
        expect(page.get_by_role("dialog").locator(".title")).to_contain_text(list(names))
        press(page, "Escape")
        expect(page.get_by_role("dialog")).to_be_hidden()

    for button, names in (
        ("From in to out", ["Sport"]),
        ("Back to automatic", titles),
        ("Remove the chapter", ["Floods"]),
    ):
        page.get_by_role("button", name=button).dblclick()
        asks_about(*names)
    lanes, track = page.locator(".lanes").bounding_box(), page.locator(".names").get_by_text("Chapters").bounding_box()
    for frame, button in ((100, page.mouse.down), (25, page.mouse.up)):
        page.mouse.move(lanes["x"] + lanes["width"] * frame / 150, track["y"] + track["height"] / 2, steps=3)
        button()
    asks_about("Sport")
    press(page, "End")
    page.get_by_role("button", name="End here").click()
    asks_about("Sport", "Weather")
    assert next(admin.changes(master)).summary == "Made three"

    page.get_by_role("button", name="Merge next").dblclick()
    press(page, "Space", "k")
    expect(page.get_by_label("Description")).to_have_value("On Floods\n\nOn Sport")
    assert chapters(admin, master) == [(0, 100, "Floods / Sport"), (100, 150, "Weather")]


def test_subtitle_files_are_tried_again_shown_without_a_reload_and_removed(visit, admin, master):
    page = visit(f"/videos/{master}")
    page.get_by_role("tab", name="Details").click()
    lines = b"1\n00:00:00,000 --> 00:00:01,000\nGood evening\n"
    page.route("**/ChangeSubtitles", lambda route: route.abort())
    page.get_by_label("Add subtitles").set_input_files({"name": "six.srt", "mimeType": "", "buffer": lines})
    listed = page.get_by_role("list", name="Subtitle files")
    expect(listed).to_contain_text("The server does not answer")
    page.unroute("**/ChangeSubtitles")
    listed.get_by_role("button", name="Try again").click()
    lane = page.locator(".names").get_by_text("Subtitles")
    expect(lane).to_be_visible()
    listed.get_by_role("button", name="Remove six.srt").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove it").click()
    expect(lane).to_be_hidden()
    assert admin.subtitle_files(master) == []
    admin.wait(master)
    forgive_lost_calls(page)


def test_the_history_goes_back_past_a_hundred_changes(visit, admin, master):
    for number in range(101):
        card = Item(id=f"card-{number}", end=1, card=Card(title="Card"))
        admin.change_edits(master, f"Change {number} of many", put=[card])
    page = visit(f"/videos/{master}")
    page.get_by_role("tab", name="Details").click()
    history = page.get_by_role("list", name="History")
    expect(history.get_by_role("listitem")).to_have_count(100)
    page.get_by_role("button", name="Show older changes").click()
    expect(history).to_contain_text("Change 0 of many")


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
    expect(page.locator(".names")).to_contain_text("Objects")  # The new lane takes some of the picture's height.
    found, picture = box.bounding_box(), page.locator(".picture").bounding_box()
    placed = [found["x"] - picture["x"], found["y"] - picture["y"], found["width"], found["height"]]
    assert [320 * side / picture["width"] for side in placed] == pytest.approx([80, 30, 160, 120], abs=5)
    reach(appearance)
    press(page, "Home")
    expect(box).to_be_hidden()

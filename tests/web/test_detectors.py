"""Teaching, reviewing, renaming and replacing detectors, by two people at once."""

from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from rushes import Label
from rushes.store.catalog.database import Database
from tests.programs import eventually
from tests.web.browsing import barriers, open_panel, press, refused

NAME = 'AC\\DC \u201clive\u201d AND the "Six"'
FRAME_IS_SHOWN = "() => { const v = document.querySelector('video'); return v?.readyState > 1 && !v.seeking }"


@pytest.fixture
def mascot(admin, videos, deleting):
    """A concept that has been trained on the three shots of the rabbit. Afterwards its kind has no detector left."""
    shots = {"master.mxf": "3", "ntsc.mp4": "2.5", "gallery.mp4": "0.5"}
    labels = [Label(video=videos[name], start=start) for name, start in shots.items()]
    yield admin.wait_for_job(admin.teach(NAME, labels, allow_missing=True).number)
    for name in {detector.name for detector in admin.detectors(all_versions=True)}:
        admin.delete_detector(name)


@contextmanager
def trainings_held(site, kind="concept"):
    """Keeps trainings of a kind waiting, as a long one would."""
    with closing(Database(site.data / "catalog.sqlite")) as catalog, catalog.exclusively(f"{kind}-training"):
        yield


def card(page, name):
    return page.get_by_role("listitem").filter(has=page.get_by_role("heading", name=name, exact=True))


def hit(page, text):
    return page.get_by_role("region", name="Results").get_by_role("listitem").filter(has_text=text)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def lose_the_answer(route):
    route.fetch()
    route.abort()


def test_two_people_improve_one_detector_at_once_and_both_see_it_train(visit, site, admin, mascot):
    first, second = visit("/detectors"), visit("/detectors", "second")
    card(first, NAME).get_by_role("link", name="Search with it").click()
    button(hit(first, "gallery.mp4"), "Wrong").click()
    card(second, NAME).get_by_role("link", name="Label more").click()
    button(hit(second, "10:00:04:00"), "Right").click()
    # Two right shots would be too few, so the second person's mark must be there when the first's is added.
    with trainings_held(site):
        button(second, "Train").dblclick()
        expect(first.get_by_role("region", name="Notices")).to_contain_text(f"Training “{NAME}”, for second")
        first.route("**/TeachDetector", lose_the_answer, times=1)
        button(first, "Train").click()
        expect(first.get_by_role("alert")).to_contain_text("does not answer")
        first.errors.clear()
        with first.expect_response("**/TeachDetector"):
            button(first, "Train").press("Enter")
        second.goto("/detectors")
        expect(second.get_by_role("list", name="Under way").get_by_role("listitem")).to_have_count(2)
        expect(button(card(second, NAME), "Rename")).to_be_disabled()
        assert barriers(second) == []

    expect(card(second, NAME)).to_contain_text("3 right, 1 wrong")
    expect(card(second, NAME)).to_contain_text("So few examples are only a rough guide.")
    expect(card(second, NAME)).not_to_contain_text("%")
    assert [detector.version - mascot.number for detector in admin.detectors(NAME, all_versions=True)] == [2, 1, 0]
    assert [detector.name for detector in admin.detectors()] == [NAME]
    expect(button(first, "Undo a mark")).to_have_count(0)
    expect(hit(first, "10:00:04:00")).to_have_count(1)
    expect(hit(first, "gallery.mp4")).to_have_count(0)


@pytest.mark.usefixtures("deleting")
def test_earlier_marks_are_reviewed_and_the_detector_is_renamed_and_deleted(visit, admin, videos, mascot):
    admin.wait_for_job(admin.teach(NAME, [Label(video=videos["master.mxf"], start=at) for at in "15"]).number)
    page, colleague = visit("/detectors", "admin"), visit("/detectors", "reader")
    button(card(page, NAME), "Review the marks").click()
    marks = page.get_by_role("list", name="Marks").get_by_role("listitem")
    expect(marks).to_have_count(5)
    eventually(lambda: marks.locator("img").evaluate_all("all => all.filter((img) => img.naturalWidth).length") == 5)
    button(marks.filter(has_text="master.mxf at 10:00:00:00"), "Remove").click()
    button(marks.filter(has_text="master.mxf at 10:00:04:00"), "Wrong").click()
    button(marks.filter(has_text="gallery.mp4"), "Remove").click()
    button(page, "Train with 3 changes").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("too few examples: 2")
    button(marks.filter(has_text="gallery.mp4"), "Right").click()
    assert barriers(page) == []
    button(page, "Train with 2 changes").click()
    expect(card(page, NAME)).to_contain_text("3 right, 1 wrong")

    button(card(page, NAME), "Rename").click()
    page.get_by_label("New name").fill("Mascot")
    press(page, "Enter")
    expect(card(colleague, "Mascot")).to_contain_text("3 right, 1 wrong")
    button(card(page, "Mascot"), "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("Its 3 versions")
    button(page.get_by_role("dialog"), "Delete").click()
    expect(card(colleague, "Mascot")).to_have_count(0)


@pytest.mark.usefixtures("deleting")
def test_an_event_from_words_replaces_a_trained_one_only_by_choice(visit, site, admin, videos):
    labels = [Label(video=videos["master.mxf"], event="Parade", start=at) for at in "135"]
    trained = admin.wait_for_job(admin.train_events(labels, motion=False).number).number
    page = visit("/detectors")
    button(page, "New detector").click()
    page.get_by_label("Name", exact=True).fill("parade")
    page.get_by_label("How it learns").select_option("described")
    button(page, "Make it").click()
    question = page.get_by_role("dialog", name="Replace the event “Parade”?")
    expect(question).to_contain_text("admin made it from 3 right")
    button(question, "Cancel").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("parade")
    assert next(admin.jobs()).number == trained

    button(page, "Make it").press("Enter")
    with trainings_held(site, "event"):
        button(question, "Replace it").click()
        under_way = page.get_by_role("list", name="Under way")
        expect(under_way).to_contain_text("Training “parade”")
        button(under_way, "Stop").click()
        button(page, "Stop it").click()
        expect(under_way).to_have_count(0)
    refused(page, 409)
    assert [event.version for event in admin.detectors("parade", kind="event")] == [trained]
    admin.delete_detector("parade", kind="event")


@pytest.mark.usefixtures("deleting")
def test_a_refused_box_keeps_the_form_and_a_wrong_appearance_is_marked_away(visit, admin, videos):
    page = visit(f"/videos/{videos['gallery.mp4']}?t=2")
    page.wait_for_function(FRAME_IS_SHOWN)
    open_panel(page, "Objects")
    button(page, "Draw a box").click()
    picture = page.locator(".picture").bounding_box()

    def draw(*corners):
        for (x, y), act in zip(corners, (page.mouse.down, page.mouse.up), strict=True):
            page.mouse.move(picture["x"] + picture["width"] * x / 320, picture["y"] + picture["height"] * y / 180)
            act()

    draw((300, 160), (302, 162))
    button(page, "Add another view").click()
    expect(button(page, "Remove view 1")).to_be_visible()
    draw((80, 30), (240, 150))
    page.get_by_label("Name of the object").fill("Artwork")
    press(page, "Enter")
    expect(page.get_by_role("tabpanel").get_by_role("alert")).to_contain_text("View 1:")
    expect(page.get_by_label("Name of the object")).to_have_value("Artwork")

    open_panel(page, "Related")
    page.get_by_role("link", name="Detectors").click()
    expect(page.get_by_text("The training of “Artwork” failed. View 1:")).to_be_visible()
    button(page, "1 unsaved").click()
    page.get_by_role("link", name="Go to its page").click()
    button(page, "Go on with “Artwork”").click()
    page.wait_for_function(FRAME_IS_SHOWN)
    picture = page.locator(".picture").bounding_box()
    draw((80, 30), (240, 150))
    button(page, "Remove view 1").click()
    button(page, "Find it everywhere").click()

    appearance = page.get_by_role("list", name="Appearances").get_by_role("listitem").filter(has_text="Artwork")
    button(appearance, "Wrong").click()
    button(page, "Mark it wrong").click()
    expect(appearance).to_have_count(0)
    expect(page.get_by_role("alert").or_(button(page, "1 unsaved"))).to_have_count(0)
    assert [detector.marks for detector in admin.delete_detector("artwork", kind="object")] == [1, 0]

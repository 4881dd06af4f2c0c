import pytest
from playwright.sync_api import expect

from tests.web.browsing import barriers, open_panel, press

PANELS = ("Transcript", "Sound", "Chapters", "Shots", "Cards", "Enrich", "Objects", "Related", "Details")


@pytest.mark.parametrize(("scheme", "width", "height"), [("light", 1366, 768), ("dark", 375, 740)])
def test_no_page_has_a_serious_barrier_or_is_wider_than_the_screen(visit, master, scheme, width, height):
    page = visit(f"/videos/{master}", "admin", color_scheme=scheme, viewport={"width": width, "height": height})
    found = {}

    def check(name):
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        wide = page.evaluate("() => document.documentElement.scrollWidth > innerWidth")
        found[name] = barriers(page) + ["too wide"] * wide

    for panel in PANELS:
        open_panel(page, panel)
        if panel == "Chapters":
            page.locator(".chapter .entry").first.click()
        check(panel)
        expect(page.get_by_label("The video")).to_be_in_viewport()
    page.get_by_label("House id").fill("Not saved")
    expect(page.get_by_role("button", name="1 unsaved")).to_be_visible()
    links = page.get_by_role("navigation").get_by_role("link")
    assert links.evaluate_all("links => links.every((link) => link.scrollWidth <= link.clientWidth)")
    page.get_by_label("House id").fill("")
    page.get_by_label("House id").blur()
    press(page, "b")
    expect(page.get_by_text("is in the bin")).to_be_visible()
    for path, sign in (
        ("/bin", ".clip"),
        ("/bins", ".entry"),
        ("/", ".hit"),
        ("/?q=rabbit&all=1", ".hit"),
        ("/library", ".entry"),
        ("/detectors", "h1"),
        ("/people", "h1"),
        ("/saved", ".empty"),
    ):
        page.goto(path)
        page.wait_for_selector(sign)
        check(path)
    assert {name: faults for name, faults in found.items() if faults} == {}

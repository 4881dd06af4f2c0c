"""The app shows who is signed in, and whether the server answers, without a reload."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import TOKENS, barriers, forgive_the_outage, refused

_PICTURE_STATUS = "async (url) => (await fetch(url)).status"


def sign_out(page):
    page.get_by_role("button", name="Account").click()
    page.get_by_role("button", name="Sign out", exact=True).click()


def sign_in(page, who):
    page.get_by_label("API token").fill(TOKENS[who])
    page.keyboard.press("Enter")
    expect(page.get_by_role("navigation")).to_be_visible()


def title_field(page):
    page.get_by_role("tab", name="Details").click()
    return page.get_by_role("tabpanel", name="Details").get_by_label("Title", exact=True)


def withdraw_token(page):
    """Make the server see a token that it does not know, as it does once an admin has removed this one."""
    unknown = {"authorization": "Bearer withdrawn-0123456789"}
    for pattern in ("**/api/**", "**/session"):
        page.route(pattern, lambda route: route.continue_(headers=route.request.headers | unknown))
    expect(page.get_by_label("API token")).to_be_visible()
    page.unroute_all(behavior="wait")
    refused(page, 401)


def test_signing_out_with_no_network_ends_access_in_every_tab_and_leaves_nothing(visit, admin, master):
    page = visit(f"/videos/{master}")
    picture = f"/media/keyframes/{admin.video(master).poster.name}"
    assert page.evaluate(_PICTURE_STATUS, picture) == 200
    other_tab = page.context.new_page()
    other_tab.goto(f"/videos/{master}")
    expect(other_tab.get_by_role("heading", name="master.mxf")).to_be_visible()
    title_field(page).fill("Not for the next person")

    page.context.set_offline(True)
    expect(page.get_by_role("status").filter(has_text="No connection")).to_be_visible()
    sign_out(other_tab)
    other_tab.get_by_role("button", name="Sign out anyway").click()
    for tab in (page, other_tab):
        expect(tab.get_by_label("API token")).to_be_visible()
    assert page.context.cookies() == []
    page.wait_for_function("() => sessionStorage.length === 0")
    kept = other_tab.evaluate("() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, location.href])")
    for secret in (TOKENS["first"], "first", master, "next person", "Details"):
        assert secret not in kept

    page.context.set_offline(False)
    assert page.evaluate(_PICTURE_STATUS, picture) == 401  # It is not answered from the browser's cache.
    sign_in(page, "second")
    expect(other_tab.get_by_role("button", name="Account: second")).to_be_visible()
    page.get_by_role("link", name="Library", exact=True).click()
    page.get_by_role("link", name="master.mxf").click()
    expect(title_field(page)).to_have_value("")
    refused(page, 401)
    page.errors[:] = [error for error in page.errors if "ERR_INTERNET_DISCONNECTED" not in error]


@pytest.mark.parametrize(("returning", "title"), [("first", "Half a thought"), ("second", "")])
def test_a_withdrawn_token_locks_the_page_and_keeps_typed_words_for_their_author(visit, master, returning, title):
    page = visit(f"/videos/{master}")
    title_field(page).fill("Half a thought")
    withdraw_token(page)
    expect(page.get_by_text("what you had typed is still there")).to_be_visible()
    assert page.context.cookies() == []
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    sign_in(page, returning)
    expect(title_field(page)).to_have_value(title)


@pytest.mark.parametrize("address", ["/libary", "/videos", "/library/of/congress"])
def test_a_mistyped_address_leads_home(visit, address):
    page = visit(address)
    expect(page.get_by_role("heading", name="There is no page at this address")).to_be_visible()
    refused(page, 404)
    assert barriers(page) == []
    page.get_by_role("link", name="Search the archive").click()
    expect(page.get_by_role("combobox", name="Search")).to_be_focused()


def test_pictures_that_an_outage_cut_off_return_and_a_mistyped_video_leads_to_the_library(visit, master):
    page = visit("/videos/mistyped")
    page.route("**/media/keyframes/**", lambda route: route.abort())
    page.get_by_role("link", name="Go to the library").click()
    refused(page, 404)
    row = page.get_by_role("listitem").filter(has_text="master.mxf")
    row.scroll_into_view_if_needed()
    expect(row.locator(".thumb svg")).to_be_visible()
    page.route("**/GetSession", lambda route: route.abort())
    page.evaluate("() => dispatchEvent(new Event('online'))")
    expect(page.get_by_text("No connection")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(row.locator("img")).to_have_js_property("naturalWidth", 320)
    forgive_the_outage(page)

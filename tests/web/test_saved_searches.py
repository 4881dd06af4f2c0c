"""Saved searches in the browser, on a server that checks them by itself and has tokens."""

import pytest
from playwright.sync_api import expect

from rushes import Client, Metadata
from rushes.errors import PermissionDeniedError
from rushes_services.platform.callers import viewing_token
from tests.footage import scene, write
from tests.programs import eventually
from tests.web.browsing import TOKENS, barriers, push, write_in

HOSTILE = "<b>Hares</b> & co"


@pytest.fixture
def arrive(admin, videos, tmp_path, deleting):
    """Uploads a video of a rabbit, which goes again after the test, with every saved search."""
    added = []

    def arrive():
        path = write(tmp_path / "hare.mp4", scene("bunny", 7))
        added.append(admin.upload(path, profile="fast", metadata=Metadata(title="Spring hare")).video.id)
        return added[-1]

    yield arrive
    for search in admin.saved_searches(all_owners=True):
        admin.delete_saved_search(search.id)
    for video in added:
        admin.delete(video)


@pytest.mark.usefixtures("deleting")
def test_a_saved_search_tells_of_a_new_match_which_is_opened_and_marked_seen(visit, arrive):
    page = visit("/?q=a+cartoon+rabbit", "reader")
    page.get_by_role("button", name="Save this search").click()
    write_in(page.get_by_role("dialog"), "Name", "Rabbits")
    push(page.get_by_role("dialog"), "Save")
    expect(page.get_by_text("“Rabbits” is saved.")).to_be_visible()
    video = arrive()
    expect(page.get_by_text("“Rabbits” has 1 new match.")).to_be_visible()
    page.get_by_role("navigation").get_by_role("link", name="Saved 1").click()
    page.get_by_role("link", name="Rabbits").click()
    assert f"/videos/{video}" in page.get_by_role("link", name="Spring hare").get_attribute("href")
    assert barriers(page) == []

    push(page, "Mark all as seen")
    expect(page.get_by_role("heading", name="Nothing new")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link", name="Saved", exact=True)).to_be_visible()
    push(page, "Whole library")
    expect(page.get_by_role("link", name="master.mxf").first).to_be_visible()
    push(page, "Rename")
    write_in(page.get_by_role("dialog"), "Name", HOSTILE)
    push(page.get_by_role("dialog"), "Rename")
    page.reload()
    expect(page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    push(page, "Delete")
    push(page.get_by_role("dialog"), "Delete it")
    expect(page.get_by_text("You have no saved searches yet")).to_be_visible()


def test_only_its_owner_and_admins_list_change_or_watch_a_saved_search(site, admin, arrive):
    def watched(client):
        return [match.saved_search for match in client.matches(after=0, follow=False) if match.saved_search]

    with (
        Client(site.grpc, token=TOKENS["reader"]) as owner,
        Client(site.grpc, token=TOKENS["first"]) as colleague,
        Client(site.grpc, token=viewing_token(TOKENS["reader"])) as cookie,
    ):
        search = owner.save_search("Hares", '"spring hare"')
        arrive()
        assert eventually(lambda: watched(owner)) == watched(admin) == [search.id]
        assert watched(colleague) == list(colleague.saved_searches()) == []
        shared = colleague.saved_search(search.id)
        assert (shared.can_change, shared.new_matches) == (False, 1)
        for refused in (
            lambda: colleague.rename_saved_search(search.id, "Mine"),
            lambda: colleague.mark_matches_seen(search.id),
            lambda: colleague.delete_saved_search(search.id),
            lambda: list(colleague.saved_searches(all_owners=True)),
            lambda: cookie.save_search("Other", "a hare"),
        ):
            with pytest.raises(PermissionDeniedError):
                refused()
        assert admin.mark_matches_seen(search.id).new_matches == 0

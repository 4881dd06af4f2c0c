"""The web app's routes hide what the API hides, and its pages manage access, rights and the trash."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from rushes import Metadata
from rushes.v1.access_pb2 import ListAuditEventsRequest
from rushes.v1.video_pb2 import Rights
from rushes_services.web.routes import routes
from rushes_services.web.uploads import UPLOAD_ROUTES
from tests.access.conftest import ADMIN_TOKEN
from tests.footage import scene
from tests.web.browsing import barriers

pytestmark = pytest.mark.slow


class NoGateway:
    def any_call(self):
        raise NotImplementedError

    def guarded(self, handle):
        return handle


def paths():
    return [route.path for route in routes(NoGateway())]


@pytest.fixture(scope="module")
def reader(company):
    return company.admin.create_token("A reader").secret


def test_every_route_names_a_video_in_its_path_or_passes_a_call_on():
    pass_a_call_on = {"/session", "/media/picture", *(route.path for route in UPLOAD_ROUTES)}
    have_no_data = {"/static", "/openapi.json"}
    pages = {route.path for route in routes(NoGateway()) if route.name == "page"}
    others = {path for path in paths() if not path.startswith(("/api/", "/media/videos/{video}", "/media/keyframes/"))}
    assert others == pass_a_call_on | have_no_data | pages


@pytest.mark.parametrize("path", [path for path in paths() if "{video}" in path or "keyframes" in path])
def test_a_route_answers_for_a_hidden_video_as_for_an_unknown_one(company, reader, path):
    keyframe = next(iter(company.admin.shots(company.embargoed))).keyframes[0].name

    def answer(token, video, keyframe):
        filled = path.replace("{video}", video).replace("{name:path}", keyframe).replace("{time:float}", "0.0")
        url = company.server.http + re.sub(r"\{\w+:int\}", "0", filled)
        got = httpx2.get(url, headers={"authorization": f"Bearer {token}"})
        text = got.text.replace(keyframe, "KEYFRAME").replace(video, "VIDEO")
        return got.status_code, text, {name: value for name, value in got.headers.items() if name != "date"}

    unknown = re.sub("[1-9a-f]", "0", keyframe.removesuffix(".jpg")) + ".jpg" * keyframe.endswith(".jpg")
    hidden = answer(reader, company.embargoed, keyframe)
    assert hidden == answer(reader, "0" * 16, unknown)
    assert path.startswith("/videos/") or hidden != answer(ADMIN_TOKEN, company.embargoed, keyframe)


def test_an_editor_gives_a_video_rights_and_restricts_it(company):
    video = company.add("agency.mp4", scene("street", 10))
    with company.page_of("producer", f"/videos/{video}") as page:
        page.get_by_role("tab", name="Details").click()
        page.get_by_role("button", name="Its rights").click()
        page.get_by_label("Status").select_option("restricted")
        page.get_by_label("Holder").fill("<b>An agency</b>")
        assert barriers(page) == []
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(page.get_by_role("list", name="Rights")).to_contain_text("<b>An agency</b>")

        page.get_by_role("button", name="Who may know of it").click()
        page.get_by_label("Restrict to these groups").fill("editors, legal")
        page.get_by_role("dialog").get_by_role("button", name="Save").click()
        expect(page.get_by_text("editors; legal")).to_be_visible()
    metadata = company.admin.video(video).metadata
    assert (metadata.restrict_to, metadata.rights) == (
        ["editors", "legal"],
        Rights(status="restricted", holder="<b>An agency</b>"),
    )
    company.admin.delete(video, erase=True)


def test_an_admin_restores_a_video_makes_a_token_and_reads_of_both(company):
    video = company.add("mistake.mp4", scene("street", 11), Metadata(title="<i>A mistake</i>"))
    company.admin.delete(video)
    with company.page_of("chief", "/trash") as page:
        expect(page.get_by_role("list", name="Deleted videos")).to_contain_text("<i>A mistake</i>")
        assert barriers(page) == []
        page.get_by_role("button", name="Restore").click()
        expect(page.get_by_text("The trash is empty")).to_be_visible()

        page.goto("/tokens")
        page.get_by_role("button", name="New token").click()
        page.get_by_label("Name").fill("The MAM")
        page.get_by_role("button", name="Make it").click()
        expect(page.get_by_label("It will not be shown again")).to_have_value(re.compile("rushes_.{48}"))
        assert barriers(page) == []

        page.goto("/audit?who=chief")
        events = page.get_by_role("list", name="Events")
        expect(events).to_contain_text("Made the reader token The MAM")
        expect(events).to_contain_text("restored")
        assert barriers(page) == []
        with page.expect_download() as download:
            page.get_by_role("button", name="Export CSV").click()
        assert "chief@example.org,restored" in download.value.path().read_text()
    company.admin.delete(video, erase=True)


def test_playing_a_video_is_recorded_once(company, reader):
    for _ in range(2):
        headers = {"authorization": f"Bearer {reader}", "range": "bytes=0-99"}
        assert httpx2.get(f"{company.server.http}/media/videos/{company.open}", headers=headers).status_code == 206
    events = company.admin.audit_events(ListAuditEventsRequest(who="A reader", actions=["played"]))
    assert [event.video_id for event in events] == [company.open]

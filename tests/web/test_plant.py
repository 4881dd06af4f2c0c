"""The catalogue, the report and a master's sound tracks in the browser, and the routes that a MAM calls."""

import importlib
import json
import pkgutil

import jsonschema
import numpy as np
import openapi_spec_validator
import pytest
from playwright.sync_api import expect

from rushes import Filter, v1
from rushes_services.web.openapi import SERVICES
from tests.footage import scene, write
from tests.soundtracks import tone
from tests.web.browsing import barriers, press, push
from tests.web.test_gateway import bearer, http  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)>"
TAPES = f"House ID;Title;Date;Shelf\nT-1;Herring fleet {MARKUP};03/04/1987;Cellar\nT-2;Fair;c. 1975;Cellar\n"


@pytest.fixture
def tidy(admin, videos):
    yield
    for video in list(admin.videos(where=Filter(fields={"Shelf": "Cellar"}))):
        admin.delete(video.id)


@pytest.mark.usefixtures("tidy", "deleting")
def test_a_catalogue_is_previewed_imported_found_changed_and_counted(visit, admin):
    page = visit("/library")
    file = {"name": "tapes.csv", "mimeType": "text/csv", "buffer": TAPES.encode()}
    page.get_by_label("Import a catalogue").set_input_files(file)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("could be swapped")
    dialog.get_by_label("Dates such as").select_option("Day first")
    expect(dialog).to_contain_text("2 new records, 0 changed, 0 unchanged, 0 refused.")
    assert (barriers(page), admin.count_videos(states=["no_media"])) == ([], 0)
    push(dialog, "Import")
    expect(dialog).to_be_hidden()

    page.goto("/?q=herring")
    page.get_by_role("region", name="Records").get_by_role("link", name=MARKUP).click()
    expect(page.get_by_role("main")).to_contain_text("1987-04-03")

    page.goto("/report")
    expect(page.get_by_role("row", name="1970s")).to_contain_text("1")
    assert barriers(page) == []
    with page.expect_download() as saved:
        push(page, "CSV")
    assert "1980s,1,0.0,1," in saved.value.path().read_text()
    page.get_by_role("row", name="Total").get_by_role("link").first.click()

    expect(page.get_by_role("list", name="Videos")).to_contain_text("c. 1975")
    push(page, "Choose all 2")
    push(page, "Change 2 videos")
    dialog.get_by_label("Name of the field").fill("Rights")
    dialog.get_by_label("Value").fill("ours")
    push(dialog, "Set it")
    expect(page.get_by_text("2 videos changed.")).to_be_visible()
    assert admin.count_videos(where=Filter(fields={"Rights": "ours"})) == 2


@pytest.mark.usefixtures("tidy", "deleting")
def test_a_mam_uploads_and_follows_a_master_in_json_and_the_player_offers_its_tracks(http, visit, tmp_path):  # noqa: F811
    sound = [np.stack([tone(4, pitch)] * 2) for pitch in (300, 700)]
    master = write(tmp_path / "a.mov", scene("car", 100), sound=sound, sound_codec="pcm_s16le")
    query = {"name": "two.mov", "metadata.fields.Shelf": "Cellar", "metadata.transmission_date": "March 1987"}
    headers = bearer("first") | {"accept": "application/json"}
    video = http.post("/uploads/video", params=query, data=master.read_bytes(), headers=headers).json()["video"]
    assert video["metadata"] == {"transmissionDate": "1987-03", "fields": {"Shelf": "Cellar"}}
    mistyped = http.post("/uploads/video", params={"name": "a", "titel": "b"}, data=b"x", headers=headers)
    assert (mistyped.status, "'titel'" in mistyped.json()["message"]) == (400, True)

    def watched(name):
        answer = http.post("/api/Library/WatchVideo", data={"video": name}, headers=headers, timeout=120_000)
        return json.loads(answer.text().splitlines()[-1])

    last = watched(video["id"])["result"]
    assert (last["state"], watched("none")["reason"]) == ("STATE_READY", "NOT_FOUND")
    document = http.get("/openapi.json", headers=headers).json()
    jsonschema.validate(last, document | {"$ref": "#/components/schemas/Video"})
    assert set(last) <= set(document["components"]["schemas"]["Video"]["properties"])

    page = visit(f"/videos/{video['id']}?t=1")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    page.get_by_label("Sound track").select_option(index=1)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("video")).to_have_js_property("muted", True)
    expect(page.locator("audio")).to_have_js_property("paused", False)
    press(page, "k")
    expect(page.locator("audio")).to_have_js_property("paused", True)
    picture, heard = (page.locator(tag).evaluate("element => element.currentTime") for tag in ("video", "audio"))
    assert 1 <= picture == pytest.approx(heard, abs=0.15)


def test_the_openapi_document_is_valid_and_has_every_service_that_http_reaches(http):  # noqa: F811
    document = http.get("/openapi.json", headers=bearer("reader")).json()
    openapi_spec_validator.validate(document)

    def is_reached(service):
        call = f"/api/{service.name}/{service.methods[0].name}"
        return "has no call" not in http.post(call, data="{", headers=bearer("admin")).text()

    services = [service for module in _protos() for service in module.DESCRIPTOR.services_by_name.values()]
    assert {service.name for service in services if is_reached(service)} == set(SERVICES)


def _protos():
    names = [module.name for module in pkgutil.iter_modules(v1.__path__) if module.name.endswith("_pb2")]
    return [importlib.import_module(f"rushes.v1.{name}") for name in names]


def test_an_admin_is_told_where_webhooks_are_set(visit):
    page = visit("/library", "admin")
    page.get_by_role("link", name="Webhooks").click()
    expect(page.get_by_role("heading", name="There are no webhooks")).to_be_visible()

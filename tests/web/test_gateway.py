"""The routes under the web app, as any HTTP client meets them."""

from http.cookies import SimpleCookie

import pytest

from tests.web.browsing import TOKENS


@pytest.fixture
def http(site, browser):
    with browser.new_context(base_url=site.http) as context:
        yield context.request


def bearer(who):
    return {"authorization": f"Bearer {TOKENS[who]}"}


def test_calls_take_json_and_meet_the_same_gate_as_over_grpc(http, master):
    def change(title):
        return {"video": master, "put": [{"id": "a", "end": 2, "chapter": {"title": title}}]}

    answers = [
        http.post("/api/Editing/ChangeEdits", data=change(title), headers=headers)
        for title, headers in zip(
            "ABCD", ({}, bearer("reader"), bearer("first") | {"rushes-author": "second"}, bearer("second")), strict=True
        )
    ]
    assert [answer.status for answer in answers] == [401, 403, 200, 409]
    assert (answers[2].json()["author"], answers[3].json()["reason"]) == ("first", "CONFLICT")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [("Library/Nothing", "{}", 404), ("Library/GetVideo", "{", 400), ("Library/WatchVideo", '{"video": "a"}', 404)],
)
def test_a_call_that_cannot_be_made_says_why(http, path, body, status):
    answer = http.post(f"/api/{path}", data=body.encode(), headers=bearer("admin"))
    assert (answer.status, answer.json()["message"] != "") == (status, True)


def test_the_cookie_opens_pictures_and_video_and_nothing_else(http, admin, master):
    picture = f"/media/keyframes/{admin.video(master).poster.name}"
    assert http.get(picture).status == 401
    cookie = SimpleCookie(http.post("/session", headers=bearer("admin")).headers["set-cookie"])["rushes-viewing"].value
    assert TOKENS["admin"] not in cookie
    assert http.get(picture).body().startswith(b"\xff\xd8")
    for headers in ({"cookie": f"rushes-viewing={cookie}"}, {"authorization": f"Bearer {cookie}"}):
        assert http.post("/api/Library/DeleteVideo", data={"video": master}, headers=headers).status in (401, 403)


def test_video_is_served_in_ranges(http, master):
    def get(**headers):
        return http.get(f"/media/videos/{master}", headers=bearer("reader") | headers)

    whole = get().body()
    assert whole[4:8] == b"ftyp"
    for asked, part in {"0-9": whole[:10], "100-": whole[100:], "-7": whole[-7:], "5-99999999": whole[5:]}.items():
        answer = get(range=f"bytes={asked}")
        assert (answer.status, answer.body()) == (206, part)
    assert get(range=f"bytes={len(whole)}-").status == 416

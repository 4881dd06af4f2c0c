"""A feed, from an editor's first click until after the server has restarted."""

import re

import pytest
from playwright.sync_api import expect

from rushes import Client
from tests.feeds import BROADCAST, free_udp_port, sending
from tests.footage import scene, write
from tests.programs import eventually, rushes, serving
from tests.soundtracks import track
from tests.web.browsing import FRAME_NUMBER, barriers, numbered


def test_a_feed_is_watched_searched_and_exported_and_is_the_same_video_after_a_restart(browser, tmp_path, checkpoint):
    sound = track(20, at_1="Engineers found a crack in one of the towers.")
    pictures = numbered(scene("car", 150), scene("bunny", 350))
    file = write(tmp_path / "feed.ts", pictures, sound=[sound[None]], **BROADCAST)
    address = f"udp://127.0.0.1:{free_udp_port()}"
    env = {"RUSHES_CHANNELS_NEWS_URL": address}

    with serving(tmp_path / "data", env=env) as server, Client(server.grpc) as client:
        page, errors = browser.new_context(base_url=server.http).new_page(), []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto("/live")
        expect(page.get_by_text("Not recording")).to_be_visible()
        page.get_by_role("button", name="Record").click()
        expect(page.get_by_text("Waiting for its feed")).to_be_visible()
        assert barriers(page) == []
        video = client.channels()[0].video

        # It goes round and round, so the test does not depend on how soon the recorder listens, or on the machine.
        with sending(file, "-f", "mpegts", f"{address}?pkt_size=1316", loops=-1):
            page.get_by_role("link", name="Watch").click()
            page.get_by_role("button", name="Go live").click(timeout=60_000)
            page.wait_for_function("() => document.querySelector('video').currentTime > 8", timeout=60_000)
            expect(page.locator(".line", has_text="Engineers found").first).to_be_visible(timeout=90_000)

            hit = min(eventually(lambda: client.search('"Engineers found"')), key=lambda hit: hit.start)
            rabbit = eventually(lambda: client.search("a cartoon rabbit", sources=["picture"]))[0]
            page.goto(f"/videos/{video.id}?t={rabbit.moment}")
            page.wait_for_function(f"() => ({FRAME_NUMBER})() !== null")
            shown = page.evaluate(FRAME_NUMBER)
            page.keyboard.press("ArrowRight")
            page.wait_for_function(f"() => ({FRAME_NUMBER})() === {(shown + 1) % 256}")
            assert barriers(page) == []

            assert hit.timecode.encode() in b"".join(client.export_clips([hit], "edl"))
            page.goto("/live")
            page.get_by_role("button", name="Stop").click()
            expect(page.get_by_text("Not recording")).to_be_visible()
        page.context.close()
        assert errors == []

    rushes("--data", tmp_path / "data", "retry", env=env)
    found = rushes("--data", tmp_path / "data", "search", '"Engineers found"', "--json").lines
    again = min(found, key=lambda hit: hit["start"])
    assert (again["video_id"], again["start"]) == (video.id, pytest.approx(hit.start, abs=0.3))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT.*Z", again["air_time"])
    (shown,) = rushes("--data", tmp_path / "data", "show", video.id, "--json").lines
    assert (shown["recording"]["state"], shown["playback"]["source"]) == ("complete", "proxy")

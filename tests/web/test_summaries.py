"""A chapter's summary, from the subtitles to the page and the export."""

import pytest
from playwright.sync_api import expect

from rushes.v1.editing_pb2 import Chapter, Item
from tests.pipeline.rig import srt
from tests.web.browsing import barriers

FERRY = "A ferry with forty passengers has run aground near the harbour."


@pytest.fixture
def video(admin, master, tmp_path):
    subtitles = srt(tmp_path / "story.srt", "Good evening.", FERRY)
    admin.wait(admin.change_subtitles(master, add=[subtitles]).id)
    yield master
    admin.wait(admin.change_subtitles(master, remove=[subtitles.name]).id)


def notes(client, video):
    cues = b"".join(client.export(video, "srt", by="chapter")).decode().strip().split("\n\n")
    return [cue.splitlines()[2:] for cue in cues]


def test_a_summary_is_shown_and_exported_and_stays_with_its_words_when_a_chapter_is_split(visit, admin, video):
    assert notes(admin, video) == [[FERRY.removesuffix("."), FERRY]]
    page = visit(f"/videos/{video}?t=4#Chapters")
    summaries = page.locator(".chapter .about > p:not(.quiet)")
    expect(summaries).to_have_text([FERRY])
    expect(page.locator(".chapter .about")).to_contain_text(["passengers"])
    assert barriers(page) == []

    page.locator(".chapter .entry").click()
    page.get_by_role("button", name="Split here").click()
    expect(page.locator(".chapter")).to_have_count(2)
    expect(summaries).to_have_text([FERRY])
    assert [chapter.summary for chapter in admin.outline(video).chapters] == [FERRY, ""]

    first = min((item for item in admin.edits(video).items if item.HasField("chapter")), key=lambda item: item.start)
    described = Chapter(title="Ferry", description="Nobody was hurt.")
    put = Item(id=first.id, start=first.start, end=first.end, revision=first.revision, chapter=described)
    admin.change_edits(video, "Described", put=[put])
    assert notes(admin, video) == [["Ferry", "Nobody was hurt."], ["Chapter 2"]]

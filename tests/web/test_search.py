import base64
import io

import pycmx
from PIL import Image
from playwright.sync_api import expect

from tests.footage import scene
from tests.web.browsing import barriers, press, push, reach, shows, write_in


def hits(page):
    results = page.get_by_role("region", name="Results")
    expect(results).to_have_attribute("aria-busy", "false")
    return results.get_by_role("listitem")


def test_a_hit_says_why_previews_and_opens_on_its_keyframe(visit, admin, master):
    keyframe = next(hit.keyframe for hit in admin.search("a man in a car") if hit.video_id == master)
    page = visit("/", "reader")
    write_in(page.get_by_role("search"), "Search", "a man in a car")
    press(page, "Enter")
    write_in(page, "in videos named", "master")
    press(page, "Enter")
    expect(hits(page).filter(has_text="ntsc")).to_have_count(0)
    page.reload()
    first = hits(page).first
    expect(first).to_contain_text("10:00:04:00")
    expect(first).to_contain_text("Seen")
    reach(first.get_by_role("link").first)
    page.wait_for_function("() => document.querySelector('.hit video')?.currentTime > 4.1")
    press(page, "Enter")
    shows(page, round(25 * keyframe.time), keyframe.timecode)
    page.go_back()
    expect(page.get_by_role("combobox", name="Search")).to_have_value("a man in a car")


def test_a_picture_finds_its_like_and_so_does_a_hit(visit, videos, tmp_path):
    Image.fromarray(scene("street", 20)[10]).save(tmp_path / "street.png")
    page = visit("/")
    page.get_by_label("Search with a picture").set_input_files(tmp_path / "street.png")
    expect(hits(page).first).to_contain_text("10:00:00:00")
    assert len(page.url) < 80
    expect(hits(visit(page.url, "reader")).first).to_contain_text("10:00:00:00")
    as_first_released = base64.urlsafe_b64encode((tmp_path / "street.png").read_bytes()).decode().rstrip("=")
    expect(hits(visit(f"/#picture={as_first_released}")).first).to_contain_text("10:00:00:00")

    page.goto("/?q=a+man+in+a+car&named=master")
    push(hits(page).first, "More like this", "link")
    expect(page.get_by_role("button", name="Search without the picture")).to_be_visible()
    expect(hits(page).first).to_contain_text("10:00:04:00")


def test_concepts_are_suggested(visit, videos):
    page = visit("/")
    write_in(page.get_by_role("search"), "Search", "rabbi")
    expect(page.get_by_role("option").first).to_contain_text("rabbit")
    press(page, "ArrowDown", "Enter")
    expect(page).to_have_title("rabbit · Rushes")


def test_marks_reorder_the_hits_and_train_a_detector_that_can_be_rolled_back(visit, videos, admin):
    page = visit("/?q=a+picture&all=1")
    expect(hits(page)).to_have_count(7)
    rabbits = ["10:00:02:00", "00:01:00;22", "gallery.mp4"]
    for text in rabbits:
        push(hits(page).filter(has_text=text), "Right")
    push(hits(page).filter(has_text="10:00:04:00"), "Wrong")
    expect(page.get_by_text("3 right, 1 wrong.")).to_be_visible()
    for text in rabbits:
        expect(hits(page).and_(page.locator(":nth-child(-n+3)")).filter(has_text=text)).to_have_count(1)

    push(page, "Save as a detector")
    write_in(page.get_by_role("dialog"), "Name", "Our mascot")
    press(page, "Enter")
    expect(page.get_by_text("“Our mascot” is ready.")).to_be_visible()
    found = {(hit.video_id, round(hit.start)) for hit in list(admin.search('concept:"Our mascot"'))[:3]}
    assert found == {(videos["master.mxf"], 2), (videos["ntsc.mp4"], 2), (videos["gallery.mp4"], 0)}

    push(page, "Detectors", "link")
    card = page.get_by_role("listitem").filter(has=page.get_by_role("heading", name="Our mascot"))
    expect(card).to_contain_text("3 right, 1 wrong")
    expect(card).to_contain_text("In use")
    assert barriers(page) == []
    push(card, "Roll back")
    expect(card.get_by_role("button", name="Use version")).to_be_visible()


def test_the_bin_is_exported_as_an_edl_to_the_frame(visit, master):
    page = visit("/?q=a+man+in+a+car&named=master", "reader")
    push(hits(page).first, "In the bin")
    expect(page.get_by_role("link", name="Bin 1")).to_be_visible()
    page.goto(f"/videos/{master}?t=0.4")
    shows(page, 10, "10:00:00:10")
    press(page, "i", "Shift+ArrowRight", "o", "b")
    push(page, "Bin 2", "link")
    push(page.get_by_role("list", name="Clips").get_by_role("listitem").nth(1), "Move up")
    with page.expect_download() as download:
        push(page, "Export")
    assert download.value.suggested_filename == "Selects.edl"
    edits = [event.edits[0] for event in pycmx.parse_cmx3600(io.StringIO(download.value.path().read_text())).events]
    assert [(one.source_in, one.source_out) for one in edits] == [
        ("10:00:00:10", "10:00:01:11"),
        ("10:00:04:00", "10:00:06:00"),
    ]

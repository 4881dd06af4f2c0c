from difflib import SequenceMatcher

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from rushes.words.screen.reader import TextReader
from rushes.words.screen.roles import annotate
from rushes.words.screen.tracking import TextTracker
from tests.footage import scene
from tests.soundtracks import with_banner

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def reader():
    return TextReader()


def follow(reader, pictures):
    """Each picture is half a second."""
    tracker = TextTracker(reader)
    searches = sum(tracker.push(n / 2, cv2.cvtColor(one, cv2.COLOR_RGB2GRAY)) for n, one in enumerate(pictures))
    return [(line.start, line.end, line.text) for line in annotate(tracker.finish(len(pictures) / 2))], searches


def test_a_banner_over_moving_pictures_is_read_once_with_its_role(reader):
    lines, searches = follow(reader, with_banner(scene("car", 240)[::6], range(6, 30), "Ada Lovelace", "Mathematician"))
    assert lines == [(3, 15, "Ada Lovelace, Mathematician")]
    assert searches <= 3


def test_a_name_that_replaces_another_in_the_same_banner_is_read(reader):
    pictures = with_banner(scene("bunny", 120)[::6], range(2, 10), "Irene Curie", "Chemist")
    pictures[10:16] = with_banner(scene("bunny", 120)[::6], range(10, 16), "Marie Curie", "Chemist")[10:16]
    lines, _ = follow(reader, pictures)
    assert [line for line in lines if "Curie" in line[2]] == [
        (1, 5, "Irene Curie, Chemist"),
        (5, 8, "Marie Curie, Chemist"),
    ]


def test_burnt_in_timecode_is_neither_text_nor_a_reason_to_read_each_frame(reader):
    pictures = with_banner(scene("bunny", 1).repeat(40, axis=0), range(0), "")
    for number, picture in enumerate(pictures):
        picture[20:60, 200:440] = 0
        cv2.putText(picture, f"10:00:{number // 2:02}:{number % 2 * 12:02}", (210, 50), 0, 1, (255, 255, 255), 2)
    lines, searches = follow(reader, pictures)
    assert lines == []
    assert searches <= 2


def test_a_clock_is_furniture_once_a_minute(reader):
    frames = [frame(("18:05" if number < 30 else "18:06", 540, 20)) for number in range(60)]
    assert blocks(reader, frames) == [("18:05", "furniture"), ("18:06", "furniture")]


def frame(*rows, size=24, font="DejaVuSans-Bold.ttf"):
    """A grey frame with a dark strip across its bottom, and rows of text at (text, left, top)."""
    picture = Image.new("L", (640, 360), 110)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 270, 640, 360), 30)
    for text, left, top in rows:
        draw.text((left, top), text, 255, ImageFont.truetype(font, size))
    return np.asarray(picture)


def blocks(reader, frames):
    tracker = TextTracker(reader, forced_times=[0])
    for number, picture in enumerate(frames):
        tracker.push(number / 2, picture)
    return [(block.text, block.attributes["role"]) for block in annotate(tracker.finish(len(frames) / 2))]


@pytest.mark.parametrize("entrance", ["slide", "type"])
def test_no_frame_of_a_banners_animation_is_kept(reader, entrance):
    text = "Bridge reopens to traffic"
    if entrance == "slide":
        coming = [frame((text, left, 285)) for left in (-250, -90)]
    else:
        coming = [frame((text[:length], 40, 285)) for length in (9, 17)]
    assert blocks(reader, [*coming, *[frame((text, 40, 285))] * 6, frame()]) == [(text, "headline")]


@pytest.mark.parametrize(
    ("items", "direction"),
    [
        (["Rail strike called off after late talks", "Snow is expected in the north tonight"], -1),
        (["وصول وفد من الأمم المتحدة إلى المدينة", "افتتاح معرض الكتاب في القاهرة اليوم"], 1),
    ],
)
def test_a_sliding_crawl_is_stitched_into_its_items(reader, items, direction):
    first_width, second_width = (ImageFont.truetype("DejaVuSans-Bold.ttf", 20).getlength(item) for item in items)
    lefts = (100, 160 + first_width) if direction < 0 else (540 - first_width, 480 - first_width - second_width)
    frames = [
        frame(*((item, left + direction * 40 * step, 325) for item, left in zip(items, lefts, strict=True)), size=20)
        for step in range(14)
    ]
    texts, roles = zip(*blocks(reader, frames), strict=True)
    assert roles == ("crawl", "crawl")
    assert all(SequenceMatcher(None, text, item).ratio() > 0.9 for text, item in zip(texts, items, strict=True)), texts


@pytest.mark.parametrize("font", ["DejaVuSans-Bold.ttf", "DejaVuSans.ttf"])
@pytest.mark.parametrize(
    "text",
    [
        "Наводнение в Сибири",
        "ВЫБОРЫ ПРЕЗИДЕНТА 2024",
        "Ціни на пальне зросли",
        "Απεργία στα λιμάνια",
        "ΕΚΛΟΓΕΣ ΣΤΗΝ ΕΛΛΑΔΑ",
        "وصول 25 شاحنة إلى المدينة",
        "Überschwemmung in Köln",
        "PEACE TALKS AT THE TOP",
    ],
)
def test_a_headline_is_read_in_its_own_script_as_it_would_be_typed(reader, text, font):
    assert blocks(reader, [frame((text, 60, 285), font=font)] * 4) == [(text, "headline")]

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from rushes.media.opening import open_media
from rushes.segment.cues import Cue, CueKind, merged, pictured_slate
from rushes.segment.shots import Shot
from rushes.segment.splitter import split
from tests.footage import BIKES, BUNNY, CAR, bars, black, dissolve, read, scene, write

pytestmark = pytest.mark.slow

SLATE = "Programme: Evening Report\nHouse id: N-17\nDuration: 00:28:30\nSound: 1 and 2 stereo"


def card(text, count, ground="navy", ink="white", size=28, rise=0):
    """Drawn at twice the clips' size, and shrunk."""
    frames = []
    for number in range(count):
        sheet = Image.new("RGB", (640, 360), ground)
        place, anchor = ((320, 300 - rise * number), "ma") if rise else ((320, 180), "mm")
        font = ImageFont.load_default(size)
        ImageDraw.Draw(sheet).multiline_text(place, text, ink, font, anchor, spacing=size // 2, align="center")
        frames.append(np.asarray(sheet.reduce(2)))
    return np.stack(frames)


def roll(count, rise=3):
    crafts = ["Camera", "Sound", "Lighting", "Editing", "Research", "Graphics", "Music", "Production"]
    text = "\n".join(f"{craft} by unit {7 * number}" + "\n" * (number % 2) for number, craft in enumerate(crafts * 4))
    return card(text, count, "black", size=20, rise=rise)


def cues(path):
    with path.open("rb") as file, open_media(file) as media:
        found = merged(one for one in split(media) if isinstance(one, Cue))
    return [(cue.kind, pytest.approx(cue.start, abs=0.25), pytest.approx(cue.end, abs=0.25)) for cue in found]


def test_a_tape_has_its_cues_and_neither_black_nor_bars_gives_a_keyframe(tmp_path):
    frozen = scene("car", 50)[-1:].repeat(75, axis=0)
    parts = bars(50), card(SLATE, 50), black(25), scene("bunny", 50), scene("car", 50), frozen, roll(125), black(25)
    path = write(tmp_path / "a.ts", *parts, codec="mpeg2video", b="1M")
    assert cues(path) == [
        ("bars", 0, 2),
        ("slate", 2, 4),
        ("black", 4, 5),
        ("freeze", 9, 12),
        ("credits", 12, 17),
        ("black", 17, 18),
    ]
    _, shots, _ = read(path)
    assert [(shot.start, bool(shot.keyframes)) for shot in shots] == [
        (0, False),
        (2, True),
        (4, False),
        (5, True),
        (7, True),
        (12, True),
        (17, False),
    ]


@pytest.mark.parametrize("pattern", ["smptebars", "smptehdbars", "pal75bars", "pal100bars"])
@pytest.mark.parametrize("size", [(720, 576), (1280, 720)])
def test_every_kind_of_bars_is_known_even_behind_an_ident(tmp_path, pattern, size):
    frames = bars(15, pattern)
    frames[:, 60:85, 90:230] = card("NEWS FEED 4", 1, "black")[0, 78:103, 90:230]
    path = write(tmp_path / "a.mp4", frames, size=size)
    assert (cues(path), read(path)[2]) == ([("bars", 0, 0.6)], {})


@pytest.mark.parametrize(("ground", "ink"), [("black", "white"), ("white", "black"), ("gray", "yellow")])
def test_a_card_is_a_slate_before_the_programme_credits_after_it_and_neither_within(tmp_path, ground, ink):
    text = card(SLATE, 60, ground, ink)
    path = write(tmp_path / "a.mp4", text, scene("bunny", 40), text, scene("car", 50), text)
    assert cues(path) == [("slate", 0, 2.4), ("credits", 8.4, 10.8)]


def test_a_title_on_black_is_not_black_but_a_logo_on_black_is(tmp_path):
    logo = black(25)
    logo[:, 10:22, 285:305] = 255
    path = write(tmp_path / "a.mp4", card("The Wall", 25, "black", size=20), scene("car", 25), logo)
    assert cues(path) == [("black", 2, 3)]
    assert read(path)[1][0].keyframes


def test_a_held_frame_is_a_freeze(tmp_path):
    path = write(tmp_path / "a.mkv", scene("car", 40), times=[*range(20), *range(120, 140)])
    assert cues(path) == [("freeze", 0.76, 4.8)]


def test_a_brief_dip_to_black_is_no_cue(tmp_path):
    faded = dissolve(scene("bunny", 40), black(12), 10), dissolve(black(12), scene("car", 40), 10)
    assert cues(write(tmp_path / "a.mp4", *faded)) == []


@pytest.mark.parametrize("clip", [BIKES, BUNNY, CAR], ids=lambda clip: clip.stem)
def test_ordinary_footage_has_none(clip):
    assert cues(clip) == []


def test_a_countdown_is_a_slate_only_in_the_leader():
    leader = [Cue(CueKind.BARS, 0, 60)]
    assert pictured_slate(Shot(60, 87, None, ()), "countdown", leader) == Cue(CueKind.SLATE, 60, 87)
    assert pictured_slate(Shot(600, 610, None, ()), "countdown", leader) is None
    assert pictured_slate(Shot(60, 87, None, ()), "clock", leader) is None


def test_cues_of_one_kind_that_touch_become_one():
    slate, dark = CueKind.SLATE, CueKind.BLACK
    found = [Cue(slate, 4, 9), Cue(dark, 3, 5), Cue(slate, 0, 4), Cue(slate, 5, 6), Cue(slate, 10, 11)]
    assert merged(found) == [Cue(slate, 0, 9), Cue(dark, 3, 5), Cue(slate, 10, 11)]

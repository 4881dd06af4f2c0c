import io
import wave
from fractions import Fraction

import numpy as np
import pytest
from PIL import ExifTags, Image

from rushes.errors import BadMediaError
from rushes.filenames.media import walk
from tests.footage import BIKES, CAR, read, scene


def test_a_real_clip_has_the_facts_that_ffprobe_gives():
    info, _, _ = read(CAR)
    assert (info.frame_rate, info.duration, info.partial) == (Fraction(30000, 1001), pytest.approx(4.004), False)
    assert (info.width, info.height) == (193, 144)  # stored as 176x144, with pixels of 128:117


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_a_photo_is_one_upright_shot(tmp_path, suffix):
    upright, exif = scene("car", 1)[0], Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(upright)).save(tmp_path / f"a.{suffix}", exif=exif)
    info, (shot,), pictures = read(tmp_path / f"a.{suffix}")
    assert (info.width, info.height, shot.keyframes) == (320, 180, (0,))
    assert np.abs(np.asarray(pictures[0]) - upright.astype(int)).mean() < 8


def test_a_16_bit_scan_keeps_its_greys(tmp_path):
    Image.fromarray(np.full((20, 20), 0x8000, np.uint16)).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png")[2][0].getpixel((5, 5)) == (128, 128, 128)


def silence():
    with wave.open(buffer := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    return buffer.getvalue()


def half_a_photo():
    Image.fromarray(scene("car", 1)[0]).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()[:2000]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("notes.txt", b"Running order\n" * 500, "not a video"),
        ("noise.mp4", np.random.default_rng(0).bytes(50_000), "not a video"),
        ("no-index.mp4", BIKES.read_bytes()[:30], "not a video|no pictures"),
        ("tone.wav", silence(), "sound but no pictures"),
        ("half.png", half_a_photo(), "damaged"),
        ("script.mp4", b"ffconcat version 1.0\nfile other.mp4\n", "not a video"),
        ("list.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.mp4\n#EXT-X-ENDLIST\n", "not a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_holds_no_pictures_of_its_own_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / "other.mp4").write_bytes(BIKES.read_bytes())
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadMediaError, match=cause):
        read(tmp_path / name)


def test_a_walk_finds_media_in_any_letter_case_and_survives_a_loop(tmp_path):
    for name in ("b/A.MXF", "a.mp4", "a.srt", "._a.mp4", ".trash/x.mp4", "data/k.jpg", "@eaDir/t.jpg", "Thumbs.db"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert list(walk(tmp_path, pytest.fail, skip=tmp_path / "data")) == [tmp_path / "a.mp4", tmp_path / "b/A.MXF"]

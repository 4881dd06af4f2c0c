"""Teletext and DVB subtitles. FFmpeg's program reads the same teletext with libzvbi, which Rushes does not use."""

import string
import subprocess

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.words.subtitles.teletext import Receiver
from tests.words.broadcasts import CZECH, FRENCH, GERMAN, dvb, teletext
from tests.words.test_subtitles_embedded import film, read

NATIONAL = "#$@[\\]^_`{|}~"
LOOKALIKES = str.maketrans("ȩѝЍƵÐð", "ęйЙŻĐđ")  # libzvbi draws these for letters that a search must find.


def broadcast(*packets, language="eng", start=0):
    """Half a second apart, from the first half second on."""
    samples = [(500 * number, 0, packet) for number, packet in enumerate(packets, 1)]
    return film("mpegts", "dvb_teletext", samples, language, start)


def texts(*packets, **more):
    tracks, warnings = read(broadcast(*packets, **more))
    assert not warnings
    return [text for _, _, lines in tracks for _, _, text in lines]


def by_libzvbi(data):
    command = "ffmpeg -v error -txt_format text -txt_page subtitle -i - -map 0:s -f srt -"
    done = subprocess.run(command.split(), input=data, capture_output=True, check=True)
    cues = pysubs2.SSAFile.from_string(done.stdout.decode(), format_="srt")
    return [" ".join(cue.plaintext.translate(LOOKALIKES).split()) for cue in cues if cue.plaintext.strip()]


@pytest.mark.parametrize("start", [0, 5000])
def test_a_page_of_subtitles_lasts_until_the_next_and_other_pages_are_passed_over(start):
    packets = teletext(888, "Good evening.", "Here is the news."), teletext(101, "Share prices", subtitle=False)
    video = broadcast(*packets, teletext(888), teletext(888, "Floods"), start=start)
    lines = [(0.5, 1.5, "Good evening. Here is the news."), (2, 3, "Floods")]
    assert read(video) == ([("stream 1, page 888", "en", lines)], [])


def test_each_page_is_a_track():
    tracks, _ = read(broadcast(teletext(150, "Gr}~e", option=GERMAN), teletext(777, "Hello"), language="ger,eng"))
    assert [(name, lines[0][2]) for name, _, lines in tracks] == [
        ("stream 1, page 150", "Grüße"),
        ("stream 1, page 777", "Hello"),
    ]


def test_live_subtitles_that_grow_and_roll_give_each_word_once():
    rows = [["The river"], ["The river has burst"], ["The river has burst", "its"], ["its banks", "tonight."]]
    assert " ".join(texts(*(teletext(888, *some) for some in rows))) == "The river has burst its banks tonight."


@pytest.mark.parametrize(
    ("region", "option", "codes"),
    [(0, option, NATIONAL) for option in (GERMAN, 2, 3, FRENCH, 5, CZECH)]
    + [(1, 0, NATIONAL), (3, 5, NATIONAL), (4, 2, NATIONAL), (4, 3, NATIONAL), (2, 6, NATIONAL[1:])]
    + [(4, 4, string.ascii_lowercase + "`{|}~&"), (4, 5, string.ascii_uppercase), (6, 7, string.ascii_lowercase)],
)
def test_each_alphabet_is_read_as_libzvbi_reads_it(region, option, codes):
    packets = teletext(888, codes, option=option, region=region), teletext(888), teletext(888)
    assert texts(*packets) == by_libzvbi(broadcast(*packets)) != []


def test_accents_that_are_sent_apart_are_put_on():
    accents = [(20, 3, 0x12, "A"), (20, 12, 0x0F, "y"), (20, 16, 0x1F, "r")]
    packets = teletext(888, "Angel, Troms Dvorak", accents=accents[:1]), teletext(888), teletext(888)
    assert texts(*packets) == by_libzvbi(broadcast(*packets)) == ["Ángel, Troms Dvorak"]
    assert texts(teletext(888, "Angel, Bjorn r", accents=accents)) == ["Ángel, Bjørn ř"]


def test_the_stream_s_language_chooses_the_alphabet_that_the_page_leaves_open():
    assert texts(teletext(777, "]`d~"), language="pol") == ["Łędź"]
    assert texts(teletext(777, "]`d~"), language="eng") == ["→—d÷"]


def test_teletext_runs_on_past_a_splice():
    one, two = (
        broadcast(teletext(888, text), teletext(888), start=start) for text, start in (("One", 900), ("Two", 9))
    )
    [(_, _, lines)], _ = read(one + two)
    assert lines == [(0.5, 1, "One"), (3.5, 4, "Two")]


@given(st.data())
def test_a_wrong_bit_costs_at_most_one_letter(data):
    packet = bytearray(teletext(888, "Angel's harbour", accents=[(20, 3, 0x12, "A")]))
    unit, byte = data.draw(st.integers(0, 2)), data.draw(st.integers(4, 45))
    packet[1 + 46 * unit + byte] ^= 1 << data.draw(st.integers(0, 7))
    receiver = Receiver()
    receiver.receive(0, bytes(packet))
    [cue] = receiver.finish()[888]
    assert sum(letter in cue.text for letter in set("Ángel's harbour")) >= len(set("Ángel's harbour")) - 1


@given(st.lists(st.binary(min_size=44, max_size=44), max_size=8))
def test_no_packet_is_too_strange(units):
    receiver = Receiver()
    receiver.receive(0, teletext(888, "Hello")[:93] + b"".join(b"\x03\x2c" + unit for unit in units))
    assert 888 in receiver.finish()


@pytest.mark.slow
@pytest.mark.parametrize(
    "colours",
    [{}, {"colour": (41, 110, 240)}, {"colour": (16, 128, 128), "box": (210, 146, 16)}],
    ids=["white on black", "blue on black", "black on yellow"],
)
def test_dvb_pictures_are_read(colours):
    two_rows = "The river has burst its banks,\nand 300 homes are flooded."
    packets = dvb(0, two_rows, **colours), dvb(1, two_rows, **colours), dvb(2), dvb(3, "Is anyone hurt?", **colours)
    video = film("mpegts", "dvb_subtitle", [(500 * n, 0, packet) for n, packet in enumerate(packets, 1)], "eng", 70)
    lines = [(0.5, 1.5, two_rows.replace("\n", " ")), (2, 3, "Is anyone hurt?")]
    assert read(video) == ([("stream 1", "en", lines)], [])

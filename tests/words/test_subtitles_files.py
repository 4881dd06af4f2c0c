import unicodedata
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rushes.decoding import encoding_name
from rushes.errors import InvalidArgumentError
from rushes.filenames.subtitles import videos_of
from rushes.types.annotations import Annotation, Track, TrackName
from rushes.types.media import MediaInfo
from rushes.types.words import MAX_SUBTITLE_BYTES
from rushes.words.subtitles.files import read
from tests.footage import DATA

NTSC = Fraction(30000, 1001)
SRT = "1\n00:00:01,000 --> 00:00:02,500\nGrüße aus\nKöln\n\n2\n00:00:03,000 --> 00:00:04,000\n1984\n"
SRT_LINES = [(1, 2.5, "Grüße aus Köln"), (3, 4, "1984")]
SSA = r"""[Script Info]
[Events]
Format: Start, End, Style, Text
Comment: 0:00:00.00,0:00:01.00,Default,check this
Dialogue: 0:00:03.00,0:00:04.50,Default,{\p1}m 0 0 l 9 9{\p0}Exit
Dialogue: 0:00:01.00,0:00:02.00,Default,{\i1}Well,{a note}\Nso\hbe it
Dialogue: 0:00:01.00,0:00:02.00,Shadow,Well,\Nso be it
"""
POP_ON, ROLL_UP, PAINT_ON, SHOW, ERASE, RETURN = "9420", "9425", "9429", "942f", "942c", "94ad"
ROW_14, ROW_15 = "94d0", "9470"

quick = settings(max_examples=60, deadline=None, derandomize=True)


def track(data, name="a.srt", duration=60, timecode="00:00:00:00", rate=Fraction(25), **more):
    info = MediaInfo(16, 9, duration, rate, timecode)
    return read(data.encode() if isinstance(data, str) else data, name, info, **more)


def lines(*given, **info):
    return [(line.start, line.end, line.text) for line in track(*given, **info).annotations]


def texts(*given, **info):
    return [text for _, _, text in lines(*given, **info)]


def starts(*given, **info):
    return [start for start, _, _ in lines(*given, **info)]


def srt(*times, text="Hello"):
    return "".join(f"{n}\n{time},000 --> {time},900\n{text}\n\n" for n, time in enumerate(times, 1))


def ttml(body, attributes="", head=""):
    return f'<tt xmlns="http://www.w3.org/ns/ttml" {attributes}><head>{head}</head><body><div>{body}</div></body></tt>'


def block(time, text, extension=255, cumulative=0, comment=0, until=None):
    times = [*time, 0, *(until or time), 0 if until else 20]
    return bytes([0, 0, 0, extension, cumulative, *times, 20, 2, comment]) + text.ljust(112, b"\x8f")


def stl(*blocks, start=b"10000000", alphabet=b"00"):
    return ((b"850STL25.011" + alphabet + b"08").ljust(256) + start).ljust(1024) + b"".join(blocks)


def scc(*rows):
    """Each row is a timecode, codes, and perhaps text and more codes."""

    def words(part):
        is_code = len(part) == 4 and part[0] in "19"
        return f"{part} {part}" if is_code else (part + "\0" * (len(part) % 2)).encode().hex(" ", 2)

    return "Scenarist_SCC V1.0\n\n" + "".join(f"{time}\t{' '.join(map(words, parts))}\n\n" for time, *parts in rows)


def test_a_file_becomes_a_track_with_its_name_and_language():
    expected = Track(TrackName.SUBTITLE, tuple(Annotation(*line) for line in SRT_LINES), "de", "news.de.vtt")
    assert track(SRT, "news.de.vtt") == expected


@pytest.mark.parametrize(
    "untidy",
    [
        SRT.replace("\n", "\r\n"),
        SRT.replace("\n", "\r"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace("\n", " \n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n\n", "\n\n\n"),
        SRT.replace(",", "."),
        SRT.replace("00:00:0", "0:0:").replace(",500", ",5").replace(" --> ", "->"),
        SRT.replace("1\n", "").replace("2\n", ""),
        unicodedata.normalize("NFD", SRT),
        SRT + "\0" * 9,
    ],
)
def test_an_untidy_file_reads_as_a_clean_one(untidy):
    assert lines(untidy) == SRT_LINES


@quick
@given(
    st.lists(st.sampled_from(["Grüße", "não", "où", "blåbær", "señor", "£5", "“so”", "the", "news"]), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
)
def test_every_encoding_gives_the_same_text(words, encoding):
    assert texts(srt("00:00:01", text=" ".join(words)).encode(encoding)) == [" ".join(words)]


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("a.srt", "cp1251", "Привет, это новости"),
        ("a.it.srt", "cp1252", "È così, è già là"),
        ("a.pl.srt", "cp1250", "Zażółć gęślą jaźń"),
        ("a.el.srt", "cp1253", "Καλημέρα"),
        ("a.ja.srt", "cp932", "日本語の字幕です"),
    ],
)
def test_the_language_in_the_name_tells_the_code_page(name, encoding, text):
    assert texts(srt("00:00:01", text=text).encode(encoding), name) == [text]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r'{\an8}<i>So</i> <font color="red">be</font><br>it', "So be it"),
        ("<v Ann><c.loud>Tom</c> &amp;<00:00:01.500> Jerry&nbsp;&#33;", "Tom & Jerry !"),
        ("<ruby>漢<rt>かん</rt>字<rt>じ</ruby>を\n読む", "漢字を読む"),
        ("안녕\n하세요", "안녕 하세요"),
        ("\u202bone\x1b[0m\x07 \t two", "one two"),
        *[(text, text) for text in ["a < b > c", "I <3 AT&T &c", "<inaudible> {sic}", "0:01:02,5 to 0:01:03,5"]],
    ],
)
def test_markup_goes_and_what_only_looks_like_it_stays(written, plain):
    assert texts(srt("00:00:01", text=written)) == [plain]


def test_webvtt_has_names_and_notes_that_are_not_shown():
    vtt = "WEBVTT\nLanguage: fr\n\nstart\n00:01.000 --> 00:02.000 line:0\nUn\n\n"
    vtt += "NOTE\nsay\n\nend\n00:03.000 --> 00:04.000\n2\n"
    assert lines(vtt) == [(1, 2, "Un"), (3, 4, "2")]
    assert (track(vtt).language, track(vtt, "a.de.vtt").language) == ("fr", "de")


def test_rolling_webvtt_gives_each_row_once():
    cues = [
        "00:01.000 --> 00:02.990\n \ngood<00:00:01.500><c> evening</c>",
        "00:02.990 --> 00:03.000\ngood evening\n ",
        "00:03.000 --> 00:04.990\ngood evening\nand<00:00:03.500><c> welcome</c>",
        "00:04.990 --> 00:05.000\nand welcome\n ",
        "00:09.000 --> 00:10.000\nand welcome",
    ]
    assert lines("\n\n".join(["WEBVTT", *cues])) == [
        (1, 3, "good evening"),
        (3, 5, "and welcome"),
        (9, 10, "and welcome"),
    ]


def test_segments_of_hls_are_put_on_one_clock():
    segment = "WEBVTT\nX-TIMESTAMP-MAP=MPEGTS:{},LOCAL:00:00:00.000\n\n00:01.000 --> 00:02.000\n{}\n\n"
    assert lines(segment.format(900000, "One") + segment.format(1440000, "Two")) == [(1, 2, "One"), (7, 8, "Two")]


def test_substation_leaves_out_comments_drawings_and_second_layers():
    assert lines(SSA) == [(1, 2, "Well, so be it"), (3, 4.5, "Exit")]


def test_ttml_times_nest_and_ruby_readings_are_left_out():
    body = """<div begin="10s"><p begin="1s" dur="500ms">One<br/>two <span tts:ruby="text">tu</span>&lt;i&gt;</p>
        <p><span begin="3s" end="4s">Three</span> <span begin="4s" end="5s">four</span></p></div>
        <div begin="20s" timeContainer="seq"><p dur="2s">Five</p><p dur="1s">Six<metadata>no</metadata></p></div>"""
    document = ttml(body, 'xml:lang="en-GB"')
    assert lines(document, "a.xml") == [
        (11, 11.5, "One two <i>"),
        (13, 15, "Three four"),
        (20, 22, "Five"),
        (22, 23, "Six"),
    ]
    assert track(document.encode("utf-16"), "a.xml").language == "en-GB"


def test_ebu_tt_counts_from_its_start_of_programme():
    head = "<ebuttm:documentStartOfProgramme>10:00:30:00</ebuttm:documentStartOfProgramme>"
    document = ttml('<p begin="10:00:31:05" end="10:00:32:00">One</p>', 'ttp:timeBase="smpte" ttp:frameRate="25"', head)
    assert lines(document) == [(1.2, 2, "One")]


@pytest.mark.parametrize(
    "data", [b"", b"<clip><tt>1</tt></clip>", b"<!-- <tt> --><clip", b"<a>" + bytes(MAX_SUBTITLE_BYTES)], ids=len
)
def test_other_xml_is_no_fault(data):
    assert track(data, "a.XML") is None


def test_stl_has_accents_extensions_and_comments():
    data = stl(
        block((10, 0, 1), b"\x0d\x0b\x0bGr\xc8u\xfbe\x03aus  K\xc8o", extension=0),
        block((10, 0, 1), b"private", extension=254),
        block((10, 0, 1), b"ln\x8a\x8a\x80heute\x81!"),
        block((10, 0, 2), b"check this", comment=1),
    )
    assert lines(data) == [(1, 1.8, "Grüße aus Köln heute!")]
    assert track(data).language == "de"
    assert texts(stl(block((10, 0, 1), "Привет".encode("iso8859_5")), alphabet=b"01")) == ["Привет"]


def test_cumulative_stl_gives_each_row_once():
    rows = [block((10, 0, n), text, cumulative=n, until=(10, 0, 9)) for n, text in enumerate([b"A", b"B", b"C"], 1)]
    assert lines(stl(*rows)) == [(1, 9, "A"), (2, 9, "B"), (3, 9, "C")]


@pytest.mark.parametrize("stated", [b"10000000", b"00000000", b"        "])
@pytest.mark.parametrize(
    ("timecode", "expected"),
    [("00:00:00:00", [5, 20]), ("09:59:30:00", [35, 50]), ("10:00:10:00", [10]), ("14:23:11:05", [5, 20])],
)
def test_timecode_counts_from_that_of_the_video_or_else_from_the_programme(stated, timecode, expected):
    assert starts(stl(block((10, 0, 5), b"A"), block((10, 0, 20), b"B"), start=stated), timecode=timecode) == expected


@pytest.mark.parametrize("time", [(0, 0, 0), (9, 59, 40)])
def test_subtitle_zero_is_dropped(time):
    assert texts(stl(block(time, b"ABC123/01"), block((10, 0, 5), b"A")), timecode="09:59:30:00") == ["A"]


def test_timecode_wraps_at_midnight():
    data = stl(block((23, 59, 50), b"A"), block((0, 0, 10), b"B"), start=b"23594000")
    assert starts(data) == starts(data, timecode="23:59:40:00") == [10, 30]


def test_times_from_zero_are_not_moved_by_a_timecode_that_they_reach():
    long = {"duration": 7200, "timecode": "01:00:00:00"}
    assert starts(srt("00:00:05", "01:00:05"), **long) == [5, 3605]
    assert starts(stl(block((0, 0, 5), b"A"), block((1, 0, 5), b"B"), start=b"00000000"), **long) == [5, 3605]


def test_an_srt_that_plainly_counts_from_an_hour_is_moved():
    assert starts(srt("10:00:05")) == starts(srt("01:00:05")) == [5]
    assert starts(srt("10:00:05"), timecode="09:59:30:00") == [35]
    assert starts(srt("01:00:05"), duration=7200) == [3605]
    assert starts(srt("01:00:05", "02:20:00"), duration=5400) == [5, 4800]


@pytest.mark.parametrize(
    ("label", "timecode", "frames"),
    [
        ("01:10:00;00", "00:00:00:00", 17982),
        ("01:10:00:00", "00:00:00:00", 18000),
        ("01:10:00;00", "00:59:30;00", 18882),
        ("01:10:00:00", "01:00:00;00", 18000),
    ],
)
def test_scc_counts_frames_with_or_without_dropping(label, timecode, frames):
    found = starts(scc((label, "Hello")), duration=900, timecode=timecode, rate=NTSC)
    assert found == pytest.approx([frames * 1.001 / 30], abs=0.001)


def test_a_caption_that_pops_on_lasts_from_when_it_is_shown_until_it_is_erased():
    load = ("00:00:01:00", POP_ON, ROW_15, "cafe", "1221", ROW_14, "The", "1c20", "other channel", POP_ON)
    assert lines(scc(load, ("00:00:03:00", SHOW), ("00:00:20:00", ERASE))) == [(3.003, 20.02, "The cafÉ")]


@pytest.mark.parametrize("codes", [(ROLL_UP, RETURN, ROW_15), (PAINT_ON, ROW_15)])
def test_captions_written_in_view_give_each_row_once(codes):
    rows = ["GOOD EVENING", "AND WELCOME", "AND WELCOME BACK"]
    data = scc(*[(f"00:00:0{2 * n}:00", *codes, row) for n, row in enumerate(rows)])
    assert texts(data) == rows
    assert starts(data) == pytest.approx([0, 2, 4], abs=0.25)


def test_lines_are_cut_to_fit_the_video():
    assert lines(srt("00:00:09", "00:00:01", "00:00:30"), duration=9.5) == [(1, 1.9, "Hello"), (9, 9.5, "Hello")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "it is empty"),
        (b"Dear Ann,", "it holds no subtitles"),
        (bytes(MAX_SUBTITLE_BYTES + 1), "past the limit of 16 MiB"),
        (srt("00:20:00"), "none of its subtitles falls within the video: they start from 00:20:00"),
        (srt("00:00:01", text=""), "not one subtitle in it has any text"),
        (SRT.replace("04,000", "O4,000"), "the times in line 7"),
        ("[Events]\nDialogue: 0,soon", "line 2 lacks"),
        (ttml("<p>AT&T</p>"), "its XML is broken"),
        (ttml('<p begin="soon">A</p>'), "'soon' is not a time"),
        (ttml("<div>" * 5000 + "</div>" * 5000), "nesting"),
        ('<!DOCTYPE tt [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>' + ttml("<p>&b;</p>"), "XML entities"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_refusal_gives_the_cause(data, message):
    with pytest.raises(InvalidArgumentError, match=message):
        track(data)


SAMPLES = [
    SRT.encode(),
    SSA.encode(),
    ttml('<p begin="00:00:01:00" end="2s">A</p>', 'timeBase="smpte" frameRate="25" tickRate="1"').encode(),
    scc(("00:00:01;00", POP_ON, ROW_15, "Hello", SHOW)).encode(),
    stl(block((10, 0, 1), b"Hello")),
]


@settings(quick, max_examples=300)
@given(st.sampled_from([b"", *SAMPLES]), st.integers(0, 1200), st.integers(0, 9), st.binary())
def test_any_bytes_give_plain_lines_or_a_refusal(sample, place, lost, noise):
    place %= len(sample) + 1
    with suppress(InvalidArgumentError):
        for start, end, text in lines(sample[:place] + noise + sample[place + lost :]):
            assert 0 <= start < end <= 60
            assert text == " ".join(text.split()) != ""
            assert all(unicodedata.category(character) != "Cc" for character in text)


@pytest.mark.skipif(not (DATA / "subtitles").is_dir(), reason="the real subtitle files are not at hand")
def test_real_files_are_read():
    found = {path.name: lines(path.read_bytes(), path.name, duration=3000) for path in DATA.glob("subtitles/*/*")}
    assert found["typical_utf16be.srt"][0] == (0, 1.234, "This is the first subtitle.")
    assert found["typical.ssa"][2] == (4.56, 8.9, "This is the third subtitle, with a comma.")
    assert found["test_tcp_processing.stl"] == [(0, 1.96, "Start of the program.")]
    assert found["contained_tti.stl"] == [(1, 7, "Subtitle One"), (3, 5, "Subtitle Two")]
    assert found["frame_rate.xml"] == [(1, 1.01, "text 1"), (1001, 2002, "text 2")]
    assert found["multiple_regions.xml"][-1] == (29, 34, "Finally this")
    assert found["rubies.xml"][0] == (10, 18, "Cue with annotated text.")
    assert len(found["mix-rows-roll-up.scc"]) == 16


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Καλημέρα σας", "cp1253"),
        ("Işık değil", "cp1254"),  # noqa: RUF001
        ("ÄÖÜ äöü", "cp1252"),
    ],
)
def test_a_code_page_that_no_language_tells_is_a_warning_that_asks_for_one(text, encoding):
    track(srt("00:00:01", text=text).encode(encoding), on_warning=(warnings := []).append)
    assert ["put its code page in its name" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("name", ["a.srt", "a.de.srt"])
def test_a_pasted_byte_in_a_file_in_utf_8_is_a_warning(name):
    pasted = srt("00:00:55", text="It\u2019s late").encode("cp1252")
    track(SRT.encode() + pasted, name, on_warning=(warnings := []).append)
    assert ["not all in UTF-8" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("data", [SRT.encode(), SRT.encode("utf-8-sig"), SRT.encode("utf-16"), srt("00:00:01")])
def test_unicode_and_ascii_get_no_warning(data):
    track(data, on_warning=(warnings := []).append)
    assert warnings == []


CODE_PAGES = [
    ("cp1250", "Zażółć gęślą jaźń"),
    ("koi8-r", "Привет, это новости"),
    ("ISO-8859-7", "Καλημέρα σας"),
    ("mac-roman", "Grüße aus Köln"),
    ("big5", "今天的新聞"),
]


@pytest.mark.parametrize(("encoding", "text"), CODE_PAGES)
def test_a_code_page_that_is_named_is_used_with_no_warning(encoding, text):
    data, setting = srt("00:00:01", text=text).encode(encoding), encoding_name(encoding)
    assert texts(data, encoding=setting, on_warning=pytest.fail) == [text]
    assert texts(data, f"a.{encoding}.srt", on_warning=pytest.fail) == [text]
    named = track(data, f"a.de.{encoding}.forced.srt", encoding="cp1251", on_warning=pytest.fail)
    assert (named.language, named.annotations[0].text) == ("de", text)
    assert videos_of(named.origin, ["a.mxf"]) == ["a.mxf"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_as_unicode_whatever_code_page_is_named(encoding):
    assert lines(SRT.encode(encoding), "a.cp1251.srt", encoding="cp1250", on_warning=pytest.fail) == SRT_LINES


def test_a_setting_that_does_not_suit_the_file_s_language_is_a_warning_that_shows_the_result():
    track(SRT.encode("cp1252"), "a.de.srt", encoding="cp1251", on_warning=(warnings := []).append)
    assert ["cp1251, which gives 'GrьЯe aus'" in warning for warning in warnings] == [True]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [text for _, text in CODE_PAGES])
def test_utf_16_needs_no_byte_order_mark(text, encoding):
    assert texts(srt("00:00:01", text=text).encode(encoding), on_warning=pytest.fail) == [text]

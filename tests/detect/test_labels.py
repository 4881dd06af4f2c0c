from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rushes.detect.labels import Label, read_labels, seconds, span
from rushes.detect.recipe import read_recipe
from rushes.errors import InvalidArgumentError
from rushes.types.media import MediaInfo

PROGRAMME = MediaInfo(1920, 1080, 600, Fraction(25), "10:00:00:00")
CLEAN = "file,concept,start,end,label\nday 1/a.mp4,flood,2.52,62,yes\nb.mp4,flood,,,no\nc.mp4,,,,\n"


def meaning(path):
    spans = (span(label, label.video, PROGRAMME) for label in read_labels(path))
    return [(one.video_id, one.concept.lower(), one.start, one.end, one.absent) for one in spans]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        ("Labels;;\r\n;;\r\nFILE;Concept;Start;END;Label\r\nday 1\\a.mp4;Flood;2,52;62,0;Yes\r\n;;;;\r\n"
         "b.mp4;FLOOD;;;FALSE\r\n./c.mp4;;;;\r\n", "utf-8-sig"),
        ("Label\tTC in\tTC out\tConcept\tFilename\nx\t10:00:02:13\t10:01:02:00\t flood \tday 1/a.mp4\n"
         "0\t\t\tflood\tb.mp4\n\t\t\t\tc.mp4", "utf-16"),
        ('sep=,\nfile,concept,start,end,label\n"day 1/a.mp4",flood,"00:00:02,520",1:02,\nb.mp4,flood,,,N\nc.mp4',
         "cp1252"),
    ],
)  # fmt: skip
def test_a_table_as_a_spreadsheet_saves_it_says_what_a_clean_one_does(tmp_path, text, encoding):
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    assert meaning(tmp_path / "labels.csv") == [
        (f"{tmp_path}/day 1/a.mp4", "flood", 2.52, 62, False),
        (f"{tmp_path}/b.mp4", "flood", 0, 600, True),
        (f"{tmp_path}/c.mp4", "", 0, 600, False),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,concept,label\na.mp4,flood,maybe", "line 2: `label` is 'maybe'"),
        ("file,concept\na.mp4,flood\n\n,flood", "line 4: it names no file"),
        ("file,concept,First frame\na.mp4,flood,50", "'First frame' looks like `start`"),
        ("file,concept,Answer\na.mp4,flood,Yes\nb.mp4,flood,No", "'Answer' looks like `label`"),
        ("file,concept,label\na.mp4,flood,maybe\n,flood,", "line 2: .*line 3: "),
        ("file,event\na.mp4,flood", "names no concept"),
        ("concept\nflood", "no header row with a column `file`"),
    ],
)
def test_a_wrong_table_is_refused_by_its_row(tmp_path, text, cause):
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(InvalidArgumentError, match=cause):
        read_labels(tmp_path / "labels.csv")


def test_a_column_that_is_neither_an_answer_nor_a_time_is_passed_over(tmp_path):
    path, ignored = tmp_path / "labels.csv", []
    path.write_text("file,concept,Date/time,Frame rate,Checked\na.mp4,flood,2024-05-01 10:00,25,yes")
    assert [label.concept for label in read_labels(path, ignored.append)] == ["flood"]
    assert ignored == ["Date/time", "Frame rate", "Checked"]


@pytest.mark.parametrize(
    "written", ["65", "65.0", "65 s", "1:05", "01:05.000", "0:01:05", "10:01:05", "10:01:05:00", "00:01:05:00"]
)
def test_every_spelling_of_a_time_is_read(written):
    assert seconds(written, PROGRAMME) == 65


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("soon", "", "'soon' is not a time"),
        ("-1", "", "not a time"),
        ("nan", "", "not a time"),
        ("1:75", "", "not a time"),
        ("10:00:00:25", "", "not a time"),
        ("09:59:59:00", "", "not in the video, which starts at 10:00:00:00"),
        ("600", "", "not in the video"),
        ("20", "10", "before it starts"),
    ],
)
def test_a_time_that_cannot_be_meant_is_refused(start, end, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        span(Label("a", "flood", start, end, False, ""), "a", PROGRAMME)


def test_a_comma_that_could_be_decimal_or_mark_thousands_is_refused_where_both_would_fit():
    assert seconds("1,204", PROGRAMME) == 1.204
    with pytest.raises(InvalidArgumentError, match="could be 1204 seconds or 1.204"):
        seconds("1,204", MediaInfo(1, 1, 1800, Fraction(25)))


@given(
    st.sampled_from(
        [(25, "10:00:00:00"), (Fraction(30000, 1001), "23:58:00;02"), (Fraction(24000, 1001), "01:00:00:00")]
    ),
    st.integers(0, 80_000),
)
def test_the_timecode_that_rushes_shows_for_a_frame_names_that_frame(track, frame):
    info = MediaInfo(1, 1, 3600, Fraction(track[0]), track[1])
    for label in (info.timecode.label(frame), info.timecode.label(frame).replace(";", ":")):
        assert seconds(label, info) == pytest.approx(float(frame / info.frame_rate), abs=1e-6)


def test_a_recipe_is_read_in_any_letter_case_and_a_wrong_one_says_what_there_is(tmp_path):
    path = tmp_path / "recipe.toml"
    path.write_text('Stages = "Encoder, ORB, orb"\nCLASSIFIER = "Lasso_MTL"', "utf-8-sig")
    assert read_recipe(path).model_dump(exclude_unset=True) == {"stages": ("Encoder", "orb"), "classifier": "lasso-mtl"}
    for text, cause in {
        'stages = ["hog"]': "no feature 'hog'",
        'stacking = "forest"': "wrong `stacking`.*'ml-knn'",
        "depth = 3": "wrong `depth`: there are only stages",
        "stages = [": "not TOML",
    }.items():
        path.write_text(text)
        with pytest.raises(InvalidArgumentError, match=cause):
            read_recipe(path)

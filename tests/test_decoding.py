"""Bytes become the text that was written, or the reader is told that the code page was a guess."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rushes.decoding import Decoded, decode, encoding_name
from rushes.errors import InvalidArgumentError
from rushes.typed_files import CodePage, read_lines, read_table

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1)
SAVED = [
    ("cp1250", "powódź na Śląsku"),
    ("cp1251", "наводнение"),
    ("cp1252", "Überschwemmung"),
    ("cp1253", "πλημμύρα"),
    ("cp1254", "su taşkını"),  # noqa: RUF001
    ("mac-roman", "café"),
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(TEXT, st.sampled_from([1, 1000]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example("°±§", 1, "utf-8")
@example("# coding: cp1252\nÃ©", 1, "utf-8")
@example("+/v8 é", 1, "utf-8")
def test_valid_unicode_is_always_read_as_unicode(text, repeats, encoding):
    data = (text * repeats).encode(encoding)
    assert decode(data) == decode(data, ["cp1250"]) == Decoded(text * repeats, "")


@pytest.mark.parametrize(("encoding", "text"), SAVED)
def test_a_code_page_is_named_or_else_a_guess_that_is_shown(tmp_path, encoding, text):
    (path := tmp_path / "list.txt").write_bytes(f"flood\r\n{text}\r\n".encode(encoding))
    assert read_lines(path, CodePage(encoding_name(encoding), pytest.fail)) == ["flood", text]
    notices = []
    _, guessed = read_lines(path, CodePage(None, notices.append))
    assert [repr(guessed) in notice and "text_encoding" in notice for notice in notices] == [True]
    assert (guessed == text) == (encoding in ("cp1251", "cp1252"))


@pytest.mark.parametrize("text", ["für", "à", "não", "È così, è già là", "5 €", "því", "hääyö", "“so”"])
def test_western_text_is_read_rightly_however_short(text):
    assert decode(text.encode("cp1252")) == Decoded(text, "cp1252")


def test_a_program_that_asks_for_no_notice_gets_a_warning(tmp_path):
    (path := tmp_path / "list.txt").write_bytes("Köln".encode("cp1252"))
    with pytest.warns(UserWarning, match="taken for cp1252"):
        assert read_lines(path) == ["Köln"]


def test_a_file_that_fits_no_guess_is_refused_until_its_code_page_is_named(tmp_path):
    (path := tmp_path / "list.txt").write_bytes("洪水のニュース".encode("shift-jis"))
    with pytest.raises(InvalidArgumentError, match="text_encoding"):
        read_lines(path)
    assert read_lines(path, CodePage(encoding_name("shift-jis"))) == ["洪水のニュース"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_table_pasted_from_markdown_has_no_row_for_its_fence(tmp_path, newline):
    (path := tmp_path / "labels.csv").write_text("```csv\nfile,concept\na.mxf,flood\n```\n", newline=newline)
    [row] = read_table(path, {"file": (), "concept": ()}, pytest.fail)
    assert (row.line, row.cells) == (3, {"file": "a.mxf", "concept": "flood"})


def test_naming_utf_8_refuses_anything_else(tmp_path):
    (path := tmp_path / "list.txt").write_bytes("Köln".encode("cp1252"))
    with pytest.raises(InvalidArgumentError, match="not plain text in UTF-8"):
        read_lines(path, CodePage(encoding_name("UTF-8")))


@pytest.mark.parametrize("name", ["", "cp9999", "rot13", "base64", "unicode_escape", "a\0"])
def test_what_is_no_code_page_is_refused(name):
    with pytest.raises(ValueError, match="name of a code page"):
        encoding_name(name)

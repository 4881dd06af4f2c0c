"""Reads lists and tables as people really save them: from any editor or spreadsheet, in any locale."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rushes.decoding import decode
from rushes.errors import InvalidArgumentError, LimitError
from rushes.text import fold

MAX_BYTES = 20 * 2**20

_SEPARATORS = ",;\t|"
_END = "\uffff"  # a last row that no file has
_HEADER_WITHIN = 50  # rows
_CODE_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)  # around a table that was pasted from Markdown
_NAME_IT = "save it in UTF-8, or name its code page in the setting text_encoding, such as cp1250"


@dataclass(frozen=True)
class CodePage:
    """The code page of files that are not Unicode. If it has no name it is guessed, and `on_guess` gets a notice."""

    name: str | None = None
    on_guess: Callable[[str], None] = warnings.warn


GUESSED = CodePage()


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]  # trimmed, with every column asked for
    others: Mapping[str, str]  # those that were passed over, by their headings


def read_lines(path: Path, code_page: CodePage = GUESSED) -> list[str]:
    """Return the lines that are not blank, trimmed."""
    return [line.strip() for line in read_text(path, code_page=code_page).splitlines() if line.strip()]


def read_table(
    path: Path, columns: Mapping[str, Collection[str]], on_ignored: Callable[[str], None], code_page: CodePage = GUESSED
) -> list[Row]:
    """Return the rows under the header that are not blank.

    `columns` gives each column's other headings. The first column must be there; others are passed
    over, and their headings given to `on_ignored`. So is a title above the header, silently.
    """
    text = _CODE_FENCE.sub("", read_text(path, code_page=code_page))
    column_of = {_plain(heading): name for name, others in columns.items() for heading in (name, *others)}
    required = next(iter(columns))
    candidates = []
    for separator in _SEPARATORS:
        rows, unclosed = _parse(text, separator)
        for place, (_, cells) in enumerate(rows[:_HEADER_WITHIN]):
            header = [column_of.get(_plain(cell)) for cell in cells]
            if required in header:
                candidates.append((len(set(header) - {None}), -place, separator, header, rows[place:], unclosed))
    if not candidates:
        raise InvalidArgumentError(f"{path} has no header row with a column `{required}`. Add one.")
    *_, separator, header, ((_, headings), *rows), unclosed = max(candidates, key=lambda candidate: candidate[:2])
    if twice := next((name for name in columns if header.count(name) > 1), None):
        raise InvalidArgumentError(f"{path} has two columns for `{twice}`. Remove one.")
    if unclosed:
        raise InvalidArgumentError(f"{path}, line {unclosed}: a quotation mark is not closed.")
    for heading, name in zip(headings, header, strict=True):
        if heading and not name:
            on_ignored(heading)
    table = []
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InvalidArgumentError(
                f"{path}, line {line}: more cells than the header has. Put quotes round a cell with {separator!r}."
            )
        given = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if any(cells) and [column_of.get(_plain(cell)) for cell in cells] != header:  # not the header again
            others = {heading: cell for heading, name, cell in zip(headings, header, cells, strict=False) if not name}
            table.append(Row(line, dict.fromkeys(columns, "") | given, others))
    return table


def _parse(text: str, separator: str) -> tuple[list[tuple[int, list[str]]], int | None]:
    """Return the rows with their line numbers, and the line of any quotation mark that swallows the rest."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}", newline=None), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[int, list[str]]] = []
    line = 1
    with suppress(csv.Error):  # a cell of more than 128 KiB
        for cells in reader:
            if cells == [_END]:
                return rows, None
            rows.append((line, [cell.strip() for cell in cells]))
            start, line = line, reader.line_num + 1
        return rows, start
    return rows, line


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold(heading))


def read_text(path: Path, max_bytes: int = MAX_BYTES, code_page: CodePage = GUESSED) -> str:
    with path.open("rb") as file:
        return decoded(file.read(max_bytes + 1), str(path), max_bytes, code_page)


def decoded(data: bytes, name: str, max_bytes: int, code_page: CodePage = GUESSED) -> str:
    """Return the text of a list or a table. Raises InvalidArgumentError if it is too long, or is not text."""
    if len(data) > max_bytes:
        raise LimitError(f"{name} is past the limit of {max_bytes // 2**20} MiB for a list or a table.")
    guess = decode(data, [code_page.name] if code_page.name else [])
    if guess is None:
        raise InvalidArgumentError(
            f"{name} is not plain text in UTF-8 or {code_page.name or 'a usual code page'}. If it is text, {_NAME_IT}."
        )
    if "\0" in guess.text:
        raise InvalidArgumentError(f"{name} is not plain text. Save it as text or CSV, in UTF-8.")
    if guess.code_page and not code_page.name:
        code_page.on_guess(
            f"{name} is not all in UTF-8, so its code page was taken for {guess.code_page}, which gives "
            f"{guess.sample!r}. If that is wrong, {_NAME_IT}."
        )
    return guess.text

"""Reads lists and tables as people really save them: from any editor or spreadsheet, in any locale."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

from rushes.decoding import decode
from rushes.errors import InvalidArgumentError, LimitError
from rushes.text import fold

MAX_BYTES = 20 * 2**20

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows
_HEADER_CHARACTERS = 2**20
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


@dataclass(frozen=True)
class Header:
    number: int  # of its row, from 1
    separator: str
    cells: list[str]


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
    column_of = {plain_heading(heading): name for name, others in columns.items() for heading in (name, *others)}
    required = next(iter(columns))
    found = find_header(text, column_of, [required])
    if not found:
        raise InvalidArgumentError(f"{path} has no header row with a column `{required}`. Add one.")
    headings, separator = found.cells, found.separator
    header = [column_of.get(plain_heading(cell)) for cell in headings]
    if twice := next((name for name in columns if header.count(name) > 1), None):
        raise InvalidArgumentError(f"{path} has two columns for `{twice}`. Remove one.")
    for heading, name in zip(headings, header, strict=True):
        if heading and not name:
            on_ignored(heading)
    table = []
    for line, cells in islice(rows_of(text, separator), found.number, None):
        if cells is None:
            raise InvalidArgumentError(f"{path}, line {line}: a quotation mark is not closed.")
        if any(cells[len(header) :]):
            raise InvalidArgumentError(
                f"{path}, line {line}: more cells than the header has. Put quotes round a cell with {separator!r}."
            )
        given = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if any(cells) and [column_of.get(plain_heading(cell)) for cell in cells] != header:  # not the header again
            others = {heading: cell for heading, name, cell in zip(headings, header, cells, strict=False) if not name}
            table.append(Row(line, dict.fromkeys(columns, "") | given, others))
    return table


def find_header(text: str, column_of: Mapping[str, str], required: Collection[str]) -> Header | None:
    """Return the first of the rows that name most columns, under any separator. It must name one that is `required`.

    `column_of` leads from each `plain_heading` to its column.
    """
    candidates = []
    for separator in _SEPARATORS:
        for number, (_, cells) in enumerate(islice(rows_of(text[:_HEADER_CHARACTERS], separator), _HEADER_WITHIN), 1):
            named = {column_of.get(plain_heading(cell)) for cell in cells or ()} - {None}
            if cells and not named.isdisjoint(required):
                candidates.append(((len(named), -number, len(cells)), Header(number, separator, cells)))
    return max(candidates, key=itemgetter(0))[1] if candidates else None


def rows_of(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each row's trimmed cells, with the number of its first line.

    A line with a quotation mark that is not closed has None, and does not swallow those after it.
    """
    lines, start = io.StringIO(text, newline=None).readlines(), 0
    while start < len(lines):
        offset = start
        rest = (lines[number] for number in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield start + 1, [cell.strip() for cell in cells]
                start = offset + reader.line_num
        except csv.Error:
            yield start + 1, _loosely(lines[start], separator)
            start += 1


def _loosely(line: str, separator: str) -> list[str] | None:
    """Read a line whose quotation marks are closed but out of place, as when a title starts with a quoted word."""
    if line.count('"') % 2:
        return None
    with suppress(csv.Error):  # a cell of more than 128 KiB
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    return None


def plain_heading(heading: str) -> str:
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

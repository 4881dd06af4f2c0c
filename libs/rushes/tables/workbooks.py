"""Turns the sheets of an XLSX workbook into the text that their cells show."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError

from rushes.errors import InvalidArgumentError, LimitError

_MAX_UNPACKED_BYTES = 2**31
_MAX_COLUMNS = 250
_LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')  # in the format of a number
_WHOLE_DATE_FORMATS = ("[$-F800]", "[$-x-sysdate]")


def sheets_as_csv(file: BinaryIO, name: str) -> Iterator[tuple[str, str]]:
    """Yield the title of each sheet that is not hidden, and its rows as CSV with a line break after each."""
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise LimitError(f"{name} unpacks to more than {_MAX_UNPACKED_BYTES // 2**30} GiB. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            sheets = [(sheet.title, _as_csv(sheet)) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    except (zipfile.BadZipFile, OSError, ParseError, LookupError, ValueError, TypeError):
        raise InvalidArgumentError(f"{name} is damaged, or is not an XLSX workbook. Save it as XLSX or CSV.") from None
    yield from sheets


def _as_csv(sheet: Any) -> str:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in sheet.iter_rows():
        writer.writerow(map(_shown, row[:_MAX_COLUMNS]))
    return text.getvalue()


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return (value or "").replace("\0", "")
    if isinstance(value, date):
        return _date(value, cell.number_format)
    if isinstance(value, int | float) and not isinstance(value, bool) and value == round(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # as a number that has leading zeros is kept
        return f"{round(value):0{len(padded[0]) if padded else 1}}"
    return str(value)


def _date(value: date, number_format: str) -> str:
    """Return as much of a date as its cell shows. A spreadsheet stores "March 1987" as the first of March."""
    shown = _LITERALS.sub("", number_format).lower()
    if "y" in shown and "d" not in shown and not number_format.startswith(_WHOLE_DATE_FORMATS):
        return f"{value:%Y-%m}" if "m" in shown else f"{value:%Y}"
    return (
        f"{value:%Y-%m-%d %H:%M}"
        if isinstance(value, datetime) and "h" in shown and (value.hour or value.minute)
        else f"{value:%Y-%m-%d}"
    )

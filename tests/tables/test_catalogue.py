"""A catalogue reads the same however it was saved, and a bad row costs no other."""

import csv
import io
from datetime import date

import openpyxl
import pytest

from rushes.errors import InvalidArgumentError
from rushes.tables.catalogue import BadRow, read_catalogue
from rushes.tables.dates import DateOrder
from rushes.typed_files import CodePage
from rushes.types.metadata import Metadata

HEADER = ["House ID", "Title", "Date", "Description", "Format"]
ROWS = [
    ["00417", 'Müller, at home; "live"', "25/03/1987", "Two\nlines", "U-matic"],
    ["B 2", "Harbour", "03/04/1987", "", "Betacam"],
    ["C3", "=Fair", "c. 1975", "", ""],
]
MEANT = [
    Metadata('Müller, at home; "live"', "00417", "1987-03-25", {"Description": "Two\nlines", "Format": "U-matic"}),
    Metadata("Harbour", "B 2", "1987-04-03", {"Format": "Betacam"}),
    Metadata("=Fair", "C3", "1975~"),
]


def as_csv(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(workbook):
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def read(data, meanings=None, order=None):
    return list(read_catalogue(io.BytesIO(data), "tapes", meanings or {}, order, CodePage(None, print), print))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_separator_and_encoding_with_a_title_and_empty_rows(separator, encoding):
    header = [f" {heading.upper().replace(' ', '_')} " for heading in HEADER[:4]] + HEADER[4:]
    rows = [["Tape library, as of May"], [], header, ROWS[0], [""] * 5, [], *ROWS[1:]]
    found = read(as_csv(rows, separator, encoding))
    assert [row.metadata for row in found] == MEANT
    assert [row.place for row in found] == ["row 4", "row 7", "row 8"]


def test_a_workbook_gives_what_its_cells_show():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row in (
        ["Tape library"],
        HEADER[:3],
        [417, "A", date(1987, 4, 3)],
        [2, 1984, date(1987, 3, 1)],
        [3, "C", 1987],
    ):
        sheet.append(row)
    sheet["A3"].number_format, sheet["C4"].number_format = "00000", "mmm-yy"
    workbook.create_sheet("Notes").append(["Ask Records about the cellar"])
    assert [row.metadata for row in read(as_xlsx(workbook))] == [
        Metadata("A", "00417", "1987-04-03"),
        Metadata("1984", "2", "1987-03"),
        Metadata("C", "3", "1987"),
    ]


def test_a_date_that_its_column_does_not_settle_is_refused_until_the_order_is_given():
    unsettled = as_csv([HEADER, ROWS[1], ROWS[2]])
    refused, other = read(unsettled)
    assert ("could be swapped" in refused.cause, other.metadata) == (True, MEANT[2])
    assert read(unsettled, order=DateOrder.MONTH_FIRST)[0].metadata.transmission_date == "1987-03-04"

    *_, refused = read(as_csv([HEADER, ROWS[0], ["US", "", "03/25/1987"], ROWS[1]]))
    assert "its column has dates in both orders" in refused.cause


def test_each_bad_row_is_named_and_costs_no_other():
    lines = ["House ID,Title,Date", "A,One,soon", ",Two,", "C,Three, or four,1987", 'D,"Open,1987', "E,Five,", "E,Six,"]
    found = read("\n".join([*lines, "F,Seven,1987"]).encode())
    assert [row.place for row in found if isinstance(row, BadRow)] == ["row 2", "row 3", "row 4", "row 5", "row 7"]
    assert [row.metadata.title for row in found if not isinstance(row, BadRow)] == ["Five", "Seven"]


def test_a_tables_own_headings_can_be_given_meanings():
    data = as_csv([["Band-Nr.", "Titel", "Regal"], ["A", "Hafen", "7"]])
    (row,) = read(data, {"band-nr.": "house id", "Titel": "Title", "Regal": ""})
    assert row.metadata == Metadata("Hafen", "A")


@pytest.mark.parametrize(
    ("data", "meanings", "cause"),
    [
        (b"Tape,Title\nA,B", {}, "no header with a column House ID or File"),
        (b"", {}, "no header"),
        (b"House ID,Title,title\nA,B,C", {}, "two columns for Title"),
        (b"House ID\nA", {"Titel": "Title"}, "no column 'titel'"),
        (b"PK\3\4 cut short", {}, "is damaged"),
        (b"\xd0\xcf\x11\xe0", {}, "old format"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(data, meanings, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        read(data, meanings)

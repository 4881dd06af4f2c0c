"""Reads a catalogue's rows as metadata. A row that cannot be read is named, and costs no other."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache, partial
from typing import BinaryIO

from rushes.errors import InvalidArgumentError, LimitError
from rushes.tables.controls import day_of_embargo, read_embargo, read_groups, read_rights
from rushes.tables.dates import AmbiguousDateError, DateOrder, order_of, read_date
from rushes.tables.workbooks import sheets_as_csv
from rushes.text import fold
from rushes.text.names import path_steps
from rushes.typed_files import CodePage, decoded, find_header, plain_heading, rows_of
from rushes.types.dates import PartialDate
from rushes.types.metadata import DESCRIPTION, CatalogueRow, Metadata
from rushes.types.rights import Rights

MAX_BYTES = 500 * 2**20
MAX_ROWS = 2_000_000

HOUSE_ID, FILE, TITLE, DATE = "House ID", "File", "Title", "Date"
EMBARGO, EMBARGO_EXCEPT, RESTRICT_TO, EXPIRY = "Embargo until", "Embargo except", "Restrict to", "Rights expire"

_RIGHTS = ("Rights status", "Rights holder", "Territories", EXPIRY, "Credit line")  # in the order of their fields
_CONTROLS = (EMBARGO, EMBARGO_EXCEPT, RESTRICT_TO, *_RIGHTS)
_STANDARD = {plain_heading(name): name for name in (HOUSE_ID, FILE, TITLE, DATE, DESCRIPTION, *_CONTROLS)}
# Taken for a field of the user's own, one of these would leave its videos open.
_STANDARD |= {"embargo": EMBARGO, "embargoeduntil": EMBARGO, "embargodate": EMBARGO, "restrictedto": RESTRICT_TO}
_STANDARD |= {"rightsexpiry": EXPIRY}
_ZIP, _OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class BadRow:
    place: str
    name: str
    cause: str


@dataclass(frozen=True)
class _Sheet:
    title: str  # empty if it is the only one
    text: str
    separator: str
    header_row: int
    headings: list[str]  # as they are written
    columns: list[str]  # what each means; nothing for one that is passed over

    def rows(self) -> Iterator[tuple[str, dict[str, str], str]]:
        """Yield the place of each row that has anything in it, its cells by column, and why it is bad if it is."""
        for number, (_, cells) in enumerate(rows_of(self.text, self.separator), 1):
            if number <= self.header_row or (cells is not None and (not any(cells) or cells == self.headings)):
                continue
            place = f"{self.title}, row {number}" if self.title else f"row {number}"
            given = {name: cell for name, cell in zip(self.columns, cells or (), strict=False) if name and cell}
            if cells is None:
                yield place, given, "A quotation mark is not closed, or a cell is far too long."
            elif any(cells[len(self.columns) :]):
                yield (
                    place,
                    given,
                    f"It has more cells than the header. Put quotes round a cell with {self.separator!r}.",
                )
            else:
                yield place, given, ""


def read_catalogue(
    file: BinaryIO,
    name: str,
    meanings: Mapping[str, str],
    date_order: DateOrder | None,
    code_page: CodePage,
    warn: Callable[[str], None],
    zone: tzinfo | None = None,
) -> Iterator[CatalogueRow | BadRow]:
    """Yield the rows of a CSV or XLSX file. Raise InvalidArgumentError, before any, if the whole cannot be read.

    `meanings` leads from the table's own headings to the usual ones, or to names for fields.
    `zone` is that of embargoes.
    """
    sheets = _sheets(
        file, name, {plain_heading(own): meant.strip() for own, meant in meanings.items()}, code_page, warn
    )
    dates: set[str] = set()
    files_of: dict[str, str | None] = {}  # for each house id its file, or None if it has several
    for count, (_, cells, cause) in enumerate((row for sheet in sheets for row in sheet.rows()), 1):
        if count > MAX_ROWS:
            raise LimitError(f"{name} has more than {MAX_ROWS:,} rows. Import it in parts.")
        if not cause:
            dates.update((cells.get(DATE, ""), cells.get(EXPIRY, ""), day_of_embargo(cells.get(EMBARGO, ""))))
            house_id, path = fold(cells.get(HOUSE_ID, "")), cells.get(FILE, "")
            files_of[house_id] = path if files_of.setdefault(house_id, path) == path else None
    shared_house_ids = {house_id for house_id, path in files_of.items() if path is None}
    reader = _RowReader(date_order, order_of(dates), shared_house_ids, zone)
    del files_of, dates
    for sheet in sheets:
        for place, cells, cause in sheet.rows():
            called = cells.get(HOUSE_ID) or cells.get(FILE, "")
            try:
                yield BadRow(place, called, cause) if cause else reader.read(place, cells)
            except InvalidArgumentError as error:
                yield BadRow(place, called, str(error))


class _RowReader:
    def __init__(
        self, given_order: DateOrder | None, orders: set[DateOrder], shared_house_ids: set[str], zone: tzinfo | None
    ) -> None:
        self._orders, self._shared_house_ids, self._zone = orders, shared_house_ids, zone
        self._order = given_order or (min(orders) if len(orders) == 1 else None)
        self._read_date = lru_cache(100_000)(partial(read_date, order=self._order))
        self._first_rows: dict[tuple[str, str], tuple[str, int]] = {}  # the place and a digest, by house id and file
        self._files: set[str] = set()

    def read(self, place: str, cells: dict[str, str]) -> CatalogueRow:
        digest = hash(tuple(cells.items()))
        house_id, path, title = (cells.pop(column, "") for column in (HOUSE_ID, FILE, TITLE))
        if not (house_id or path):
            raise InvalidArgumentError(f"It has neither a {HOUSE_ID} nor a {FILE}.")
        day = self._date(cells.pop(DATE, ""))
        controls = None if cells.keys().isdisjoint(_CONTROLS) else self._controls(cells)
        key = fold(house_id), "/".join(path_steps(path))
        first_place, first_digest = self._first_rows.setdefault(key, (place, digest))
        if first_digest != digest:
            raise InvalidArgumentError(
                f"It has the same {HOUSE_ID if house_id else FILE} as {first_place}, and says otherwise."
            )
        is_repeat = first_place != place
        if path and house_id and key[1] in self._files and not is_repeat:  # A video has one house id.
            cells[FILE], path = path, ""
        self._files.add(key[1])
        is_shared = bool(house_id) and key[0] in self._shared_house_ids
        metadata = Metadata(" ".join(title.split()), house_id, day, cells)
        return CatalogueRow(place, metadata.overlaid(controls) if controls else metadata, path, is_shared, is_repeat)

    def _controls(self, cells: dict[str, str]) -> Metadata:
        """Take a row's embargo, restriction and rights out of its cells."""
        try:
            return Metadata(
                embargo_until=read_embargo(cells.pop(EMBARGO, ""), self._zone, self._order),
                embargo_except=read_groups([cells.pop(EMBARGO_EXCEPT, "")]),
                restrict_to=read_groups([cells.pop(RESTRICT_TO, "")]),
                rights=read_rights(Rights(*(cells.pop(column, "") for column in _RIGHTS)), self._order),
            )
        except ValueError as error:
            raise InvalidArgumentError(f"{error}.") from None

    def _date(self, text: str) -> PartialDate | None:
        try:
            return self._read_date(text)
        except AmbiguousDateError as error:
            evidence = (
                "its column has dates in both orders" if self._orders else "no other date in its column settles it"
            )
            raise InvalidArgumentError(
                f"Its date is unclear: {error}, and {evidence}. Give the order of dates, dmy or mdy."
            ) from None
        except ValueError as error:
            raise InvalidArgumentError(f"{error}. Write one such as 1987-03-25, March 1987 or c. 1975.") from None


def _sheets(
    file: BinaryIO, name: str, meanings: Mapping[str, str], code_page: CodePage, warn: Callable[[str], None]
) -> list[_Sheet]:
    start = file.read(len(_ZIP))
    file.seek(0)
    if start == _OLD_EXCEL:
        raise InvalidArgumentError(f"{name} is in Excel's old format, or has a password. Save it as XLSX or CSV.")
    texts = (
        list(sheets_as_csv(file, name))
        if start == _ZIP
        else [("", decoded(file.read(MAX_BYTES + 1), name, MAX_BYTES, code_page))]
    )
    column_of = _STANDARD | {own: _STANDARD.get(plain_heading(meant), meant) for own, meant in meanings.items()}
    sheets = []
    for title, text in texts:
        header = find_header(text, column_of, (HOUSE_ID, FILE))
        if header:
            columns = _columns(header.cells, column_of, name)
            sheets.append(
                _Sheet(title if len(texts) > 1 else "", text, header.separator, header.number, header.cells, columns)
            )
        elif len(texts) > 1 and text.strip('",\n'):
            warn(f"The sheet {title!r} was passed over, as it has no column {HOUSE_ID} or {FILE}.")
    if not sheets:
        raise InvalidArgumentError(
            f"{name} has no header with a column {HOUSE_ID} or {FILE}. Add one, or say which column is that."
        )
    if unused := meanings.keys() - {plain_heading(heading) for sheet in sheets for heading in sheet.headings}:
        raise InvalidArgumentError(
            f"{name} has no column {min(unused)!r}. It has {', '.join(filter(None, sheets[0].headings))[:500]}."
        )
    return sheets


def _columns(headings: list[str], column_of: Mapping[str, str], name: str) -> list[str]:
    """Return what each column means. One with no heading is named by its number, so that nothing in it is lost."""
    columns = [
        column_of.get(plain_heading(heading), " ".join(heading.split()) or f"Column {number}")
        for number, heading in enumerate(headings, 1)
    ]
    seen: set[str] = set()
    for column in filter(None, columns):
        if fold(column) in seen:
            raise InvalidArgumentError(f"{name} has two columns for {column}. Rename or remove one.")
        seen.add(fold(column))
    return columns

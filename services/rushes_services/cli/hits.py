"""Shows hits: as a table, as JSON, as a TREC run, and as a contact sheet."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path, PurePath
from urllib.parse import quote

from rich.style import Style
from rich.text import Text

from rushes.client import Client
from rushes.types.hits import FILTER
from rushes.v1.search_pb2 import Hit, RecordHit
from rushes.v1.video_pb2 import Line
from rushes_services.cli import output, sheets

_HEADINGS = [">Score", "Video", ">Timecode", ">Length", "Match", "Thumbnail"]
_NEAR_MISSES = "Near misses, which do not match"
_OPTIONAL_COLUMNS: dict[str, Callable[[Hit], str]] = {  # Each is there if any hit has something in it.
    "On air": lambda hit: output.moment(hit.air_time) if hit.HasField("air_time") else "",
    "Rights": lambda hit: hit.rights.status,
}


@dataclass
class Records:
    """The records with no media that have a query's words."""

    best: Sequence[RecordHit] = ()
    count: int = 0

    def keep(self, best: Sequence[RecordHit], count: int) -> None:
        self.best, self.count = best, count


class Report:
    """Prints each query's hits in one format, and gathers their thumbnails for a contact sheet."""

    def __init__(self, form: str, by: str, *, headed: bool, dated: bool = False) -> None:
        self._form, self._by, self._headed, self._dated = form, by, headed, dated
        self._tiles: list[tuple[str, Hit]] = []

    def add(self, number: int, query: str, hits: Sequence[Hit]) -> None:
        if self._form == "json":
            for hit in hits:
                output.emit(output.hit_record(query, hit))
        elif self._form == "trec":
            for rank, hit in enumerate(hits, 1):
                document = hit.video_id if self._by == "video" else f"{hit.video_id}@{hit.start:.3f}"
                print(number, "Q0", document, rank, hit.score, "rushes")
        elif hits:
            if self._headed:
                output.results.print(output.text(query, "bold"))
            self._print_table([hit for hit in hits if hit.match])
            self._print_table([hit for hit in hits if not hit.match], heading=_NEAR_MISSES)

    def add_records(self, query: str, records: Records) -> None:
        """Print the records that were found. A TREC run has no place for them."""
        if self._form == "json":
            for found in records.best:
                output.emit(output.record_hit_record(query, found))
        elif self._form == "table" and records.best:
            output.results.print(output.text("In the catalogue, with no media", "yellow"))
            output.table(["House id", "Title", ">Date", "Match"], map(_record_row, records.best))
            if records.count > len(records.best):
                output.note(f"There are {records.count:,} such records. `rushes list --words` names them all.")

    def _print_table(self, hits: Sequence[Hit], heading: str = "") -> None:
        if not hits:
            return
        if heading:
            output.results.print(output.text(heading, "yellow"))
        columns: dict[str, Callable[[Hit], str]] = {"Date": lambda hit: hit.video_date} if self._dated else {}
        columns |= {name: cell for name, cell in _OPTIONAL_COLUMNS.items() if any(map(cell, hits))}
        output.table([*_HEADINGS, *columns], (cells for hit in hits for cells in _rows(hit, columns.values())))
        output.results.print()

    def add_to_sheet(self, query: str, hits: Sequence[Hit]) -> None:
        self._tiles += [(query, hit) for hit in hits[: sheets.MAX_TILES - len(self._tiles)]]

    def save_sheet(self, client: Client, path: Path) -> None:
        if self._tiles:
            sheets.save(client, self._tiles, path)


def offer_near_misses(hits: Sequence[Hit]) -> None:
    """Print the near misses of a search that has no match. They are no results, so they go to standard error."""
    near_misses = [hit for hit in hits if not hit.match]
    if near_misses:
        output.note(_NEAR_MISSES, "yellow")
        output.table(_HEADINGS, map(row, near_misses), output.messages)


def _rows(hit: Hit, more: Collection[Callable[[Hit], str]]) -> Iterator[list[object]]:
    """Yield a hit's row, and one with no score for each of its other uses."""
    for use in (hit, *hit.other_uses):
        cells = row(use) if use is hit else ["", *row(use, "the same footage")[1:]]
        yield [*cells, *(cell(use) for cell in more)]


def row(hit: Hit, why: str = "") -> list[object]:
    """Return a hit's cells in a table. A terminal gets short names that are links, and a pipe gets the paths."""
    linked = output.results.is_terminal
    video = _link(hit.title or PurePath(hit.path).name, hit.path, hit.moment) if linked else hit.path
    if hit.path_reused:  # The file at that path is another video.
        video = f"{hit.title or PurePath(hit.path).name} (no longer at its path; id {hit.video_id})"
    thumbnail = _link(f"at {hit.moment_timecode}", hit.keyframe.path) if linked else hit.keyframe.path
    length = output.clock(hit.end - hit.start)
    score = math.floor(round(100 * hit.score, 4)) / 100  # It is rounded down, or a near miss could show 0.50.
    return [f"{score:.2f}", video, hit.timecode, length, why or _match(hit), thumbnail if hit.keyframe.name else ""]


def _record_row(found: RecordHit) -> list[object]:
    metadata, line = found.video.metadata, found.words
    match = output.text(f"{line.track}: ", "dim") + _highlighted(line) if line.text else ""
    return [metadata.house_id or found.video.path, metadata.title, found.video.date, match]


def _match(hit: Hit) -> Text:
    if not hit.match:
        return output.text("near miss", "yellow")
    if hit.sources == [FILTER]:
        return output.text("filter", "dim")
    concepts = ", ".join(concept.name for concept in hit.concepts[:4])
    seen = output.text("picture", "dim") + output.text(concepts and f": {concepts}")
    rows = {line.source: output.text(f"{line.source}: ", "dim") + _highlighted(line) for line in reversed(hit.words)}
    return Text("; ").join(rows.get(source, seen) for source in hit.sources)


def _highlighted(line: Line) -> Text:
    edges = [0, *(edge for span in line.highlights for edge in (span.start, span.end)), len(line.text)]
    pieces = [line.text[start:end] for start, end in pairwise(edges)]
    return Text().join(output.text(piece, style) for piece, style in zip(pieces, cycle(["", "bold"])))


def _link(label: str, path: str, time: float = 0) -> Text:
    """Return a label that links to a local file. A player that knows media fragments opens it at `time`."""
    shown = output.text(label)
    if path.startswith("/"):
        fragment = f"#t={time:.3f}" if time else ""
        shown.stylize(Style(link=f"file://{quote(path)}{fragment}", underline=True))
    return shown

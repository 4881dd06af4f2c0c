"""Shows hits: as a table, as JSON, as a TREC run, and as a contact sheet."""

from collections.abc import Sequence
from itertools import cycle, pairwise
from pathlib import Path, PurePath
from urllib.parse import quote

from rich.style import Style
from rich.text import Text

from rushes.client import Client
from rushes.types.hits import FILTER
from rushes.v1.search_pb2 import Hit
from rushes.v1.video_pb2 import Line
from rushes_services.cli import output, sheets


class Report:
    """Prints each query's hits in one format, and gathers their thumbnails for a contact sheet."""

    def __init__(self, form: str, by: str, *, headed: bool) -> None:
        self._form, self._by, self._headed = form, by, headed
        self._tiles: list[tuple[str, Hit]] = []

    def add(self, number: int, query: str, hits: Sequence[Hit]) -> None:
        self._tiles += [(query, hit) for hit in hits[: sheets.MAX_TILES - len(self._tiles)]]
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
            output.table([">Score", "Video", ">Timecode", ">Length", "Match", "Thumbnail"], map(row, hits))
            output.results.print()

    def save_sheet(self, client: Client, path: Path) -> None:
        if self._tiles:
            sheets.save(client, self._tiles, path)


def row(hit: Hit, why: str = "") -> list[object]:
    """Return a hit's cells in a table. A terminal gets short names that are links, and a pipe gets the paths."""
    linked = output.results.is_terminal
    video = _link(hit.title or PurePath(hit.path).name, hit.path, hit.moment) if linked else hit.path
    if hit.path_reused:  # The file at that path is another video.
        video = f"{hit.title or PurePath(hit.path).name} (no longer at its path; id {hit.video_id})"
    thumbnail = _link(f"at {hit.moment_timecode}", hit.keyframe.path) if linked else hit.keyframe.path
    length = output.clock(hit.end - hit.start)
    return [f"{hit.score:.3f}", video, hit.timecode, length, why or _match(hit), thumbnail if hit.keyframe.name else ""]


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

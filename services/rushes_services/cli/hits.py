"""Shows hits: as a table, as JSON, as a TREC run, and as a contact sheet."""

import io
from collections.abc import Sequence
from pathlib import Path, PurePath
from urllib.parse import quote

from rich.style import Style
from rich.text import Text

from rushes.client import Client
from rushes.errors import InvalidArgumentError
from rushes.v1.search_pb2 import Hit
from rushes_services.cli import output

_TILE = (320, 180)
_CAPTION = 40  # pixels
_ACROSS = 5
_MOST_TILES = 200


class Report:
    def __init__(self, form: str, by: str, *, headed: bool) -> None:
        self._form, self._by, self._headed = form, by, headed
        self._tiles: list[tuple[str, Hit]] = []

    def add(self, number: int, query: str, hits: Sequence[Hit]) -> None:
        self._tiles += [(query, hit) for hit in hits[: _MOST_TILES - len(self._tiles)]]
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
            output.table([">Score", "Video", ">Timecode", ">Length", "Concepts", "Thumbnail"], map(_row, hits))
            output.results.print()

    def save_sheet(self, client: Client, path: Path) -> None:
        from PIL import Image, ImageDraw, ImageOps

        if not self._tiles:
            return
        width, height = _TILE[0] + 8, _TILE[1] + _CAPTION + 8
        rows = -(-len(self._tiles) // _ACROSS)
        sheet = Image.new("RGB", (width * min(len(self._tiles), _ACROSS) + 8, height * rows + 8), "#181818")
        for place, (query, hit) in enumerate(self._tiles):
            tile = Image.new("RGB", (_TILE[0], _TILE[1] + _CAPTION), "#181818")
            tile.paste(ImageOps.pad(Image.open(io.BytesIO(client.keyframe(hit.keyframe))), _TILE))
            caption = f"{hit.keyframe.timecode}  {PurePath(hit.path).name}\n{hit.score:.3f}  {query}"
            ImageDraw.Draw(tile).text((0, _TILE[1] + 4), caption, font_size=13)
            sheet.paste(tile, (8 + width * (place % _ACROSS), 8 + height * (place // _ACROSS)))
        try:
            sheet.save(path)
        except ValueError:
            raise InvalidArgumentError(f"{path} is not a picture's name. End it with .jpg or .png.") from None
        output.note(f"The thumbnails are in {path}.")


def _row(hit: Hit) -> list[object]:
    # A terminal gets short names that are links; a pipe gets the paths.
    linked = output.results.is_terminal
    video = _link(hit.title or PurePath(hit.path).name, hit.path) if linked else hit.path
    thumbnail = _link(f"at {hit.keyframe.timecode}", hit.keyframe.path) if linked else hit.keyframe.path
    concepts = ", ".join(concept.name for concept in hit.concepts[:4])
    return [f"{hit.score:.3f}", video, hit.timecode, output.clock(hit.end - hit.start), concepts, thumbnail]


def _link(label: str, path: str) -> Text:
    shown = output.text(label)
    if path.startswith("/"):
        shown.stylize(Style(link=f"file://{quote(path)}", underline=True))
    return shown

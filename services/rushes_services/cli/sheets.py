"""Draws a contact sheet, which is the thumbnails of some hits as one picture.

A sheet ends with a seal, which holds the digest of the picture before it. Viewers ignore it. It lets the next search
replace the sheet, and no other file: not a photo, and not a sheet that somebody has since drawn on.
"""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path, PurePath

from PIL import Image, ImageDraw, ImageOps

from rushes.client import Client
from rushes.errors import InvalidArgumentError
from rushes.v1.search_pb2 import Hit
from rushes_services.cli import output, saving

MAX_TILES = 200

_TILE = (320, 180)  # pixels
_CAPTION = 40  # pixels
_MARGIN = 8  # pixels
_COLUMNS = 5
_BACKGROUND = "#181818"
_MAX_BYTES = 2**27  # more than the largest sheet with no compression


def check_target(path: Path) -> None:
    """Raise InvalidArgumentError if a sheet cannot be saved under this name."""
    saving.check_target(path, _is_replaceable)
    _format(path)


def save(client: Client, tiles: Sequence[tuple[str, Hit]], path: Path) -> None:
    """Save a sheet of the hits, each with its caption."""
    encoded = io.BytesIO()
    _drawn(client, tiles).save(encoded, _format(path))
    picture = encoded.getvalue()
    saving.save([picture, _seal(picture)], path, _is_replaceable)
    output.note(f"The thumbnails are in {path}.")


def _drawn(client: Client, tiles: Sequence[tuple[str, Hit]]) -> Image.Image:
    width, height = _TILE[0] + _MARGIN, _TILE[1] + _CAPTION + _MARGIN
    columns, rows = min(len(tiles), _COLUMNS), -(-len(tiles) // _COLUMNS)
    sheet = Image.new("RGB", (width * columns + _MARGIN, height * rows + _MARGIN), _BACKGROUND)
    for index, (query, hit) in enumerate(tiles):
        tile = Image.new("RGB", (_TILE[0], _TILE[1] + _CAPTION), _BACKGROUND)
        if hit.keyframe.name:
            tile.paste(ImageOps.pad(Image.open(io.BytesIO(client.keyframe(hit.keyframe))), _TILE))
        caption = f"{hit.keyframe.timecode}  {PurePath(hit.path).name}\n{hit.score:.3f}  {query}"
        ImageDraw.Draw(tile).text((0, _TILE[1] + 4), caption, font_size=13)
        row, column = divmod(index, _COLUMNS)
        sheet.paste(tile, (_MARGIN + width * column, _MARGIN + height * row))
    return sheet


def _format(path: Path) -> str:
    name = Image.registered_extensions().get(path.suffix.lower())
    if name is None or name not in Image.SAVE:
        raise InvalidArgumentError(f"{path} is not a picture's name. End it with .jpg or .png.")
    return name


def _seal(picture: bytes) -> bytes:
    return f"\nRushes contact sheet {hashlib.sha256(picture).hexdigest()}\n".encode()


def _is_replaceable(path: Path) -> bool:
    """Return whether the file is a sheet just as Rushes saved it, or is empty, as mktemp leaves one."""
    if path.stat().st_size > _MAX_BYTES:
        return False
    content = path.read_bytes()
    picture = content[: -len(_seal(b""))]
    return not content or content.endswith(_seal(picture))

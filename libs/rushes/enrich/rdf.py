"""Reads the statements of an RDF file as it arrives. Nothing in the file can have another opened."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING, NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape

from pyoxigraph import Quad, RdfFormat, parse

from rushes.errors import InvalidArgumentError, LimitError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

MAX_BYTES = 2 * 2**30  # when unpacked
_PIECE_BYTES = 2**16
_MAX_ENTITY_LENGTH = 200  # characters
_MAX_ELEMENT_BYTES = 2**20  # from one tag to the next
_QUOTE = {'"': "&quot;"}
_SYNTAXES = {".ttl": RdfFormat.TURTLE, ".nt": RdfFormat.N_TRIPLES} | dict.fromkeys(
    (".rdf", ".xml", ".owl", ".skos"), RdfFormat.RDF_XML
)


def statements(pieces: Iterable[bytes], name: str) -> Iterator[Quad]:
    syntax = _SYNTAXES.get(PurePath(name.lower().removesuffix(".gz")).suffix)
    if not syntax:
        raise InvalidArgumentError(f"{name} must end in .ttl, .rdf or .nt, with or without .gz. Rename or convert it.")
    try:
        pieces = _bounded(_unpacked(pieces), name)
        text = _bounded(_PlainXml(name).rewritten(pieces), name) if syntax == RdfFormat.RDF_XML else _as_utf8(pieces)
        # Lenient, since published vocabularies have spaces in their IRIs, and language tags such as en_GB.
        yield from parse(_file(text), syntax, base_iri="file:///", lenient=True)
    except (SyntaxError, expat.ExpatError, LookupError, ValueError) as error:
        cause = getattr(error, "msg", error)
        raise InvalidArgumentError(
            f"{name} is not {syntax.name} in UTF-8: {cause}. Mend it, or export it again."
        ) from None
    except MemoryError:  # the parser's word for a token past its buffer
        raise LimitError(f"{name} has a text of many megabytes. Take it out.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InvalidArgumentError(f"{name} is cut short or damaged. Fetch it again.") from None


def _unpacked(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packed = _file(pieces)
    file = gzip.GzipFile(fileobj=packed) if packed.peek(2).startswith(b"\x1f\x8b") else packed
    while piece := file.read(_PIECE_BYTES):
        yield piece


def _bounded(pieces: Iterable[bytes], name: str) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > MAX_BYTES:
            raise LimitError(f"{name} is past the limit of {MAX_BYTES / 2**30:g} GiB, unpacked. Split it.")
        yield piece


def _as_utf8(pieces: Iterable[bytes]) -> Iterator[bytes]:
    file = _file(pieces)
    wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig")
    while piece := text.read(_PIECE_BYTES):
        yield piece.encode()


class _PlainXml:
    """Writes XML again with no DTD. The RDF parser would expand entities without end, and take half a file."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._written: list[str] = []
        self._since_tag = 0

    def rewritten(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda tag: self._written.append(f"</{tag}>")
        parser.CharacterDataHandler = lambda text: self._written.append(escape(text, _QUOTE))
        parser.EntityDeclHandler = lambda _name, _kind, value, *_: self._check_entity(value)
        parser.AttlistDeclHandler = lambda *_: self._refuse("default attributes")
        for piece in pieces:
            self._since_tag += len(piece)
            parser.Parse(piece)
            if self._since_tag > _MAX_ELEMENT_BYTES:
                raise LimitError(f"{self._name} has a text of more than a megabyte. Take it out.")
            yield "".join(self._written).encode()
            self._written.clear()
        parser.Parse(b"", True)
        yield "".join(self._written).encode()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._since_tag = 0
        written = "".join([f' {name}="{escape(value, _QUOTE)}"' for name, value in attributes.items()])
        self._written.append(f"<{tag}{written}>")

    def _check_entity(self, value: str | None) -> None:
        if value is None or "&" in value or len(value) > _MAX_ENTITY_LENGTH:
            self._refuse("an entity that is long, or names a file or another entity")

    def _refuse(self, what: str) -> NoReturn:
        raise InvalidArgumentError(f"{self._name} declares {what}. Export it with no DOCTYPE, or as Turtle.")


def _file(pieces: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_PiecesReader(pieces), _PIECE_BYTES)


class _PiecesReader(io.RawIOBase):
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces, self._rest = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        rest, room = self._rest or memoryview(next(self._pieces, b"")), memoryview(buffer)
        count = min(len(rest), len(room))
        room[:count], self._rest = rest[:count], rest[count:]
        return count

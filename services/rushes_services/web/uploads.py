"""Describes the routes whose body is a file. Their query fills in the first message of the call."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message

from rushes.errors import InvalidArgumentError


@dataclass(frozen=True)
class UploadRoute:
    path: str
    call: str
    header: str = ""  # the field of the first message that the query fills in, if that is not the message itself


UPLOAD_ROUTES = (
    UploadRoute("/uploads/video", "Library/UploadVideo", "header"),
    UploadRoute("/uploads/recording", "Live/StreamRecording"),
    UploadRoute("/uploads/table", "Archive/ImportTable", "header"),
    UploadRoute("/uploads/vocabulary", "Enrichment/LoadVocabulary"),
)


def fill_in(message: Message, query: Iterable[tuple[str, str]]) -> None:
    """Set a message's fields from a query, such as name=a.mxf&metadata.title=News&metadata.fields.Series=Six."""
    values: dict[str, Any] = {}
    for name, value in query:
        _place(values, cast(Descriptor, message.DESCRIPTOR), name, value)
    try:
        json_format.ParseDict(values, message)
    except json_format.ParseError as error:
        raise InvalidArgumentError(f"The query is not a {message.DESCRIPTOR.name}: {error!a:.300}") from None


def query_fields(descriptor: Descriptor, prefix: str = "") -> dict[str, FieldDescriptor]:
    """Return the fields that a query can set, by their names in it. A map's name is followed by a dot and a key."""
    found = {}
    for field in descriptor.fields:
        if is_map(field) or not (field.message_type or field.type == field.TYPE_BYTES):
            found[prefix + field.name] = field
        elif field.message_type and not field.is_repeated:
            found |= query_fields(field.message_type, f"{prefix}{field.name}.")
    return found


def is_map(field: FieldDescriptor) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _place(values: dict[str, Any], descriptor: Descriptor, name: str, value: str) -> None:
    for known, field in query_fields(descriptor).items():
        if name.startswith(f"{known}.") if is_map(field) else name == known:
            *parents, last = [*known.split("."), name[len(known) + 1 :]] if is_map(field) else known.split(".")
            for parent in parents:
                values = values.setdefault(parent, {})
            is_flag = field.type == field.TYPE_BOOL and value in ("true", "false")
            if field.is_repeated and not is_map(field):
                values.setdefault(last, []).append(value)
            else:
                values[last] = value == "true" if is_flag else value
            return
    raise InvalidArgumentError(f"The query has {name[:100]!r}, which is not a field of {descriptor.name}.")

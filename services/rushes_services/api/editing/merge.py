"""Merges two editors' changes to one item."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rushes.errors import ConflictError
from rushes.store.catalog.edits import CORRECTION, SPEAKER, Content, Item
from rushes.store.catalog.merging import NEXT_STEP, merge_fields
from rushes.v1 import editing_pb2 as pb
from rushes_services.api.editing import items

# The fields of an item, each of which is merged whole. A card's rows are named "key ROW", "value ROW" and "id ROW".
_Fields = Mapping[str, Any]


def merge_item(base: Content, saved: Item, wanted: Content) -> Content:
    """Return the saved item, with the changes that `wanted` makes to `base`. All three are of one kind.

    Raise ConflictError if a field has been changed in both, or if the two leave it no length.
    """
    base_fields, saved_fields, wanted_fields = _fields(base), _fields(saved.content), _fields(wanted)

    def refusal(what: str) -> ConflictError:
        return ConflictError(f"{saved.author} has changed this {base.kind}'s {what} in the meantime. {NEXT_STEP}")

    def conflict(name: str) -> ConflictError:
        _, is_row, row = name.partition(" ")
        key = {**base_fields, **wanted_fields}.get(f"key {row}")
        return refusal(f"field “{key}”" if is_row else name)

    merged = merge_fields(base_fields, saved_fields, wanted_fields, conflict)
    if merged["start"] >= merged["end"]:
        raise refusal("start or end")
    order = _merged_order(_rows(base_fields), _rows(saved_fields), _rows(wanted_fields))
    rows = [row for row in order if f"key {row}" in merged]
    return items.packed(base.kind, merged["start"], merged["end"], _body(base.kind, merged, rows))


def _fields(content: Content) -> _Fields:
    item = pb.Item.FromString(content.body)
    fields: dict[str, Any] = {"start": content.start, "end": content.end}
    if content.kind == "chapter":
        fields["title"] = item.chapter.title
        fields["description"] = item.chapter.description
        fields["thumbnail"] = _optional(item.chapter, "thumbnail")
    elif content.kind == "card":
        # A text and the suggestion that it came from go together, so that no name gets another's URI.
        fields["title"] = (item.card.title, _optional(item.card, "chosen"))
        fields["template"] = item.card.template
        fields["thumbnail"] = _optional(item.card, "thumbnail")
        for row, field in _named_rows(item.card).items():
            fields[f"key {row}"] = field.key
            fields[f"value {row}"] = (field.value, _optional(field, "chosen"), field.is_fact)
            fields[f"id {row}"] = field.id or None
    else:
        fields[_whole_field(content.kind)] = item
    return fields


def _body(kind: str, fields: _Fields, rows: list[str]) -> pb.Item:
    """Return the message that has these fields."""
    thumbnail = fields.get("thumbnail")
    if kind == "chapter":
        chapter = pb.Chapter(title=fields["title"], description=fields["description"], thumbnail=thumbnail)
        return pb.Item(chapter=chapter)
    if kind == "card":
        title, chosen = fields["title"]
        card = pb.Card(title=title, chosen=chosen, template=fields["template"], thumbnail=thumbnail)
        for row in rows:
            value, chosen, is_fact = fields[f"value {row}"]
            row_id, key = fields.get(f"id {row}"), fields[f"key {row}"]
            card.fields.add(id=row_id, key=key, value=value, chosen=chosen, is_fact=is_fact)
        return pb.Item(card=card)
    body: pb.Item = fields[_whole_field(kind)]
    return body


def _whole_field(kind: str) -> str:
    """Return what to call the one field of an item that is merged whole."""
    return {CORRECTION: "text", SPEAKER: "name"}.get(kind, "content")


def _merged_order(base: list[str], saved: list[str], wanted: list[str]) -> list[str]:
    """Return rows in the order of whoever changed it. Those that only the other has follow."""
    is_saved_order_new = [row for row in saved if row in base] != [row for row in base if row in saved]
    return list(dict.fromkeys(saved + wanted if is_saved_order_new else wanted + saved))


def _named_rows(card: pb.Card) -> dict[str, pb.Card.Field]:
    """Return a card's fields by what identifies each: its id, or else its key, and a number if that is taken."""
    counts: Counter[str] = Counter()
    rows = {}
    for field in card.fields:
        name = row = field.id or field.key
        while row in rows:
            counts[name] += 1
            row = f"{name}#{counts[name]}"
        rows[row] = field
    return rows


def _rows(fields: _Fields) -> list[str]:
    return [name.removeprefix("key ") for name in fields if name.startswith("key ")]


def _optional(message: Any, name: str) -> Any:
    return getattr(message, name) if message.HasField(name) else None

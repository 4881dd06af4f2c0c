"""Converts editors' corrections between the catalog's items and the values that are laid over tracks."""

from rushes.store.catalog.edits import Item
from rushes.v1 import editing_pb2
from rushes.words.corrections.correction import Correction


def correction_of(item: Item) -> Correction:
    stored = editing_pb2.Item.FromString(item.content.body).correction
    return Correction(
        track=stored.track,
        start=item.content.start,
        end=item.content.end,
        text=stored.text,
        heard=stored.heard,
        origin=stored.origin,
        before=stored.before,
        after=stored.after,
        marks=tuple(zip(stored.word_offsets, stored.word_times, strict=True)),
        id=item.id,
        revision=item.revision,
    )


def message(correction: Correction) -> editing_pb2.Correction:
    return editing_pb2.Correction(
        track=correction.track,
        text=correction.text,
        heard=correction.heard,
        origin=correction.origin,
        before=correction.before,
        after=correction.after,
        word_offsets=[offset for offset, _ in correction.marks],
        word_times=[time for _, time in correction.marks],
    )

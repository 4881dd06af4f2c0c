"""Editors who work from stale copies, checked against a plain dictionary of what each field should hold."""

import random
from collections import Counter

import pytest

from rushes.errors import ConflictError
from rushes.store.catalog.edits import Edit
from rushes.store.catalog.edits import Item as StoredItem
from rushes.store.catalog.history import Editor
from rushes.v1.editing_pb2 import Card, Chapter, Item, Suggestion
from rushes_services.api.editing import items
from rushes_services.api.editing.merge import merge_item
from tests.store.test_catalog import admit, catalog, location  # noqa: F401

ROWS = ("Name", "Role", "Place")
CHAPTER = {"start": 0.0, "end": 5.0, "title": "Automatic", "description": "", "thumbnail": None}
FIELDS = {
    "one": CHAPTER,
    "two": CHAPTER | {"start": 10.0, "end": 15.0},
    "card": {"start": 0.0, "end": 5.0, "title": "Card", "thumbnail": None, "Name": "Ann", "Role": None, "Place": None},
}


def content(key, fields):
    """Return an item with these fields. A card's title has a URI of its own, which must never part from it."""
    if key == "card":
        rows = [Card.Field(key=row, value=fields[row]) for row in ROWS if fields[row] is not None]
        chosen = Suggestion(uri=fields["title"])
        body = Item(card=Card(title=fields["title"], chosen=chosen, thumbnail=fields["thumbnail"], fields=rows))
    else:
        body = Item(chapter=Chapter(**{name: fields[name] for name in ("title", "description", "thumbnail")}))
    return items.packed(body.WhichOneof("kind"), fields["start"], fields["end"], body)


def fields_of(item):
    message = items.message(item)
    body = getattr(message, item.content.kind)
    thumbnail = body.thumbnail if body.HasField("thumbnail") else None
    fields = {"start": message.start, "end": message.end, "title": body.title, "thumbnail": thumbnail}
    if item.content.kind == "chapter":
        return fields | {"description": body.description}
    assert body.chosen.uri == body.title
    assert len({row.key for row in body.fields}) == len(body.fields)
    return fields | dict.fromkeys(ROWS) | {row.key: row.value for row in body.fields}


def new_value(chance, key, name):
    """There are few values, so that two editors often choose the same one, or one that was there before."""
    if name in ("start", "end", "thumbnail"):
        return (FIELDS[key][name] or 0.0) + chance.randrange(3)
    return chance.choice(["a", "b", "c", None] if name in ROWS else ["a", "b", "c"])


@pytest.mark.parametrize("seed", range(3))
def test_every_field_holds_its_last_change_and_only_a_true_conflict_is_refused(catalog, seed):  # noqa: F811
    chance, video, edits = random.Random(seed), admit(catalog).video.id, catalog.edits
    automatic = {key: content(key, FIELDS[key]) for key in ("one", "two")}
    edits.change(
        video, Editor("Maker"), Edit("Made", {"card": content("card", FIELDS["card"])}, {"card": 0}), merge_item
    )

    def read():
        saved = {item.id: (fields_of(item), item.revision) for item in edits.of([video])}
        return {key: (FIELDS[key], 0) for key in automatic} | saved

    expected = {key: dict(fields) for key, fields in FIELDS.items()}
    copies = {browser: read() for browser in "xyz"}  # Their editors all have one name.
    answered, outcomes = [], Counter()
    for step in range(100):
        browser, key = chance.choice("xyz"), chance.choice(list(FIELDS))
        if chance.random() < 0.3:
            copies[browser] = read()
        seen, revision = copies[browser][key]
        wanted = seen | {name: new_value(chance, key, name) for name in chance.sample(list(seen), chance.randint(1, 2))}
        changed = {name: value for name, value in wanted.items() if value != seen[name]}
        edit = Edit("Edited", {key: content(key, wanted)}, {key: revision}, automatic if revision == 0 else {})
        request = video, Editor("Desk", browser, str(step)), edit, merge_item

        if any(expected[key][name] not in (seen[name], value) for name, value in changed.items()):
            with pytest.raises(ConflictError):
                edits.change(*request)
            outcomes["refused"] += 1
        else:
            before, change = dict(expected[key]), edits.change(*request)
            expected[key] |= changed
            outcomes["merged" if expected[key] != wanted else "saved"] += 1
            if expected[key] != before:
                answered.append((request, change))
                assert edits.next_to_undo(video, Editor("Desk", browser)) == change
                if chance.random() < 0.2:
                    edits.undo(video, Editor("Desk", browser), change.number, merge_item)
                    expected[key] = before

        if answered and chance.random() < 0.3:  # Any earlier request may arrive again, however late.
            request, change = chance.choice(answered)
            assert edits.change(*request) == change
        assert {key: fields for key, (fields, _) in read().items()} == expected
    assert min(outcomes[outcome] for outcome in ("saved", "merged", "refused")) >= 5


def card(*rows):
    fields = [Card.Field(id=row_id, key=key, value=value) for row_id, key, value in rows]
    return items.packed("card", 0, 1, Item(card=Card(title="Card", fields=fields)))


@pytest.mark.parametrize(
    ("base", "theirs", "mine", "expected"),
    [
        pytest.param(
            [("", "Role", "x")], [("Role", "Job", "x")], [("", "Role", "y")], [("Role", "Job", "y")], id="renamed"
        ),
        pytest.param(
            [("", "Guest", "a"), ("", "Guest", "b")],
            [("", "Guest", "A"), ("", "Guest", "b")],
            [("", "Guest", "a"), ("", "Guest", "B")],
            [("", "Guest", "A"), ("", "Guest", "B")],
            id="one key twice",
        ),
        pytest.param(
            [], [("1", "Role", "x")], [("2", "Role", "y")], [("2", "Role", "y"), ("1", "Role", "x")], id="both added"
        ),
        pytest.param(
            [("", "A", ""), ("", "B", "")],
            [("", "B", ""), ("", "A", "")],
            [("", "A", "a"), ("", "B", "")],
            [("", "B", ""), ("", "A", "a")],
            id="reordered",
        ),
    ],
)
def test_a_cards_rows_are_merged_by_their_ids_or_keys(base, theirs, mine, expected):
    saved = StoredItem("video", "card", card(*theirs), 2, "Bo", 0)
    assert merge_item(card(*base), saved, card(*mine)) == card(*expected)


def test_two_edges_that_cross_are_a_conflict():
    base, theirs, mine = (content("one", CHAPTER | edge) for edge in ({}, {"start": 3.0}, {"end": 2.0}))
    with pytest.raises(ConflictError, match="Bo has changed this chapter's start or end"):
        merge_item(base, StoredItem("video", "one", theirs, 2, "Bo", 0), mine)

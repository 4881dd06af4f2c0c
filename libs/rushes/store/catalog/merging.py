"""Merges two people's changes to one thing, field by field: a three-way merge.

>>> base = {"title": "News", "description": ""}
>>> merge_fields(base, base | {"description": "Floods"}, base | {"title": "Six"}, ValueError)
{'title': 'Six', 'description': 'Floods'}
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

Name = TypeVar("Name")
Value = TypeVar("Value")

NEXT_STEP = "Nothing was changed. Look at what is there now, and try again."


def merge_fields(
    base: Mapping[Name, Value | None],
    saved: Mapping[Name, Value | None],
    wanted: Mapping[Name, Value | None],
    conflict: Callable[[Name], Exception],
) -> dict[Name, Value]:
    """Return `saved`, with each change that `wanted` makes to `base`. A field that is absent or None is left out.

    Raise `conflict(name)` for a field that both have changed, to different values.
    """
    merged = dict(saved)
    for name in {**base, **wanted}:
        before, after = base.get(name), wanted.get(name)
        if after == before:
            continue
        if saved.get(name) not in (before, after):
            raise conflict(name)
        merged[name] = after
    return {name: value for name, value in merged.items() if value is not None}

"""Declares the names under which a class's attributes are stored, in JSON and in model files.

A stored class lists its field names, so renaming an attribute cannot change a format unnoticed:

>>> from dataclasses import dataclass
>>> @stored("name", par="background_similarity")
... @dataclass
... class Keyframe:
...     name: str
...     background_similarity: float
>>> json_adapter(Keyframe).dump_json(Keyframe("opening", 0.5))
b'{"name":"opening","par":0.5}'
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

_NAMES: dict[type, dict[str, str]] = {}


def stored(names: str = "", /, **renamed: str) -> Callable[[type[T]], type[T]]:
    """Declare the field names of a class's stored format. These never change once a release has written them.

    `names` lists, between spaces, the fields whose attributes have the same name. Each keyword is a field whose
    attribute has another name. A field that is added later needs a default, since older data lack it.
    """
    by_attribute = {name: name for name in names.split()} | {attribute: name for name, attribute in renamed.items()}

    def declare(cls: Any) -> Any:
        if is_dataclass(cls):
            _configure_dataclass(cls, by_attribute)
        _NAMES[cls] = by_attribute
        return cls

    return declare


def stored_names(cls: type) -> Mapping[str, str]:
    """Return the stored name of each of a class's attributes."""
    if cls not in _NAMES:
        raise TypeError(f"A {cls.__name__} cannot be stored, since its class does not list its fields with @stored.")
    return _NAMES[cls]


def to_fields(value: object) -> dict[str, Any]:
    """Return an object's attributes under their stored names. The values are left as they are."""
    names = stored_names(type(value))
    if unlisted := vars(value).keys() - names.keys():
        raise TypeError(f"The @stored of {type(value).__name__} does not list {', '.join(sorted(unlisted))}.")
    return {names[attribute]: part for attribute, part in vars(value).items()}


def from_fields(cls: type[T], values: Mapping[str, Any]) -> T:
    """Return the object that `to_fields` was given, without calling its constructor."""
    attributes = {name: attribute for attribute, name in stored_names(cls).items()}
    value = object.__new__(cls)
    vars(value).update({attributes[name]: part for name, part in values.items()})
    return value


def json_adapter(cls: type[T]) -> "TypeAdapter[T]":
    """Return what writes and reads a class as JSON. Every dataclass within it must be declared with `stored`."""
    return _json_adapter(cls)


def _checked_adapter(cls: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # It is slow to import, and the decoder's process never needs it.

    adapter: TypeAdapter[Any] = TypeAdapter(cls)
    for node in schema_nodes(adapter.core_schema):
        if node.get("type") == "dataclass":
            stored_names(node["cls"])
    return adapter


_json_adapter: Callable[[type], "TypeAdapter[Any]"] = cache(_checked_adapter)


def schema_nodes(schema: object) -> Iterator[dict[str, Any]]:
    """Yield every node of a pydantic core schema, at any depth."""
    if isinstance(schema, dict):
        yield schema
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from schema_nodes(part)


def _configure_dataclass(cls: Any, by_attribute: dict[str, str]) -> None:
    if differing := {field.name for field in fields(cls)} ^ by_attribute.keys():
        raise TypeError(
            f"The fields of {cls.__name__} and its @stored differ in {', '.join(sorted(differing))}. "
            'List a new field there. For a renamed one, write old_name="new_name".'
        )
    cls.__pydantic_config__ = {
        "alias_generator": lambda attribute: by_attribute.get(attribute, attribute),  # Undeclared parts inherit this.
        "serialize_by_alias": True,
        "ser_json_bytes": "base64",
        "val_json_bytes": "base64",
    }

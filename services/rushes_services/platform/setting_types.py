"""Defines the kinds of value that several sections of the settings take."""

import re
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_settings import NoDecode

T = TypeVar("T")


def _split(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def absolute(path: Path) -> Path:
    return path.expanduser().resolve()


def _place(location: str) -> str:
    return location.rstrip("/") if not location or location.startswith("s3://") else str(absolute(Path(location)))


def _url(url: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[!-~]*)?", url, re.ASCII):
        raise ValueError("write an address that starts with https:// or http://, and has no password")
    return url


Listed = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_split)]  # "a,b" in a flag or a variable
Place = Annotated[str, AfterValidator(_place)]  # a folder, or s3://bucket/prefix
Url = Annotated[str, AfterValidator(_url)]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

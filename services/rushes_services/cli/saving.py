"""Writes every file that a command saves. Nothing that exists is replaced unless the caller vouches for it."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from rushes.errors import InvalidArgumentError

Replaceable = Callable[[Path], bool]  # says whether nothing would be lost with the file that is there

_PIECE_BYTES = 2**20


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    """Return the content of an open file, in pieces that `save` takes."""
    return iter(partial(file.read, _PIECE_BYTES), b"")


def check_target(path: Path, replaceable: Replaceable | None = None) -> None:
    """Raise InvalidArgumentError if `save` would refuse this path, so that a command can stop before it does work."""
    if not os.path.lexists(path):
        return
    if not (replaceable and path.is_file() and replaceable(path)):
        raise InvalidArgumentError(f"{path} exists already, and was left as it is. Choose another name, or delete it.")


def save(pieces: Iterable[bytes], path: Path, replaceable: Replaceable | None = None) -> None:
    """Write a file, which appears under its name only once it is whole."""
    check_target(path, replaceable)
    target = path.resolve()
    draft = target.with_name(f".rushes-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.writelines(pieces)
        try:
            target.touch(exist_ok=False)  # This claims the name, which may have been taken during a long download.
        except FileExistsError:
            check_target(path, replaceable)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)

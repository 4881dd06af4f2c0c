"""Reads the tables in which people write concepts."""

import re
from collections.abc import Callable
from pathlib import Path

from rushes.errors import InvalidArgumentError
from rushes.text import fold
from rushes.typed_files import GUESSED, CodePage, Row, read_table
from rushes.types.concepts import Concept

_COLUMNS = {
    "concept": ("concepts", "name", "concept name"),
    "group": ("groups", "category"),
    "synonyms": ("synonym", "aliases"),
    "description": ("descriptions", "desc", "definition"),
    "broad": (),
}
_ANSWERS = dict.fromkeys(["yes", "y", "true", "1", "x"], True) | dict.fromkeys(["no", "n", "false", "0", ""], False)


def read_concepts(
    path: Path, on_ignored: Callable[[str], None] = lambda heading: None, code_page: CodePage = GUESSED
) -> list[Concept]:
    """Return the concepts of a table with the column `concept`, and any of the others above."""
    by_name: dict[str, Concept] = {}
    for row in read_table(path, _COLUMNS, on_ignored, code_page):
        concept = _concept(row, path)
        if by_name.setdefault(fold(concept.name), concept) != concept:
            raise InvalidArgumentError(f"{path}, line {row.line}: {concept.name} is there twice. Keep one.")
    return list(by_name.values())


def _concept(row: Row, path: Path) -> Concept:
    cells = {name: " ".join(cell.split()) for name, cell in row.cells.items()}
    if not any(map(str.isalnum, cells["concept"])):
        raise InvalidArgumentError(f"{path}, line {row.line}: the concept has no name.")
    if fold(cells["broad"]) not in _ANSWERS:
        raise InvalidArgumentError(f"{path}, line {row.line}: `broad` is {cells['broad']}. Write yes or no.")
    synonyms = tuple(filter(None, map(str.strip, re.split("[|;,]", cells["synonyms"]))))
    return Concept(cells["concept"], cells["group"], synonyms, cells["description"], _ANSWERS[fold(cells["broad"])])

"""Reads TREC's files of judgements and runs."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from rushes.errors import InvalidArgumentError
from rushes.learn.xinfap import Judgement
from rushes.typed_files import GUESSED, CodePage, read_text

MAX_BYTES = 2**28


def read_judgements(path: Path, code_page: CodePage = GUESSED) -> dict[str, dict[str, Judgement]]:
    """Return the judgements by topic and document. With no stratum column, all are of one stratum."""
    topics: dict[str, dict[str, Judgement]] = {}
    layout = "topic 0 document [stratum] relevance"
    for place, (topic, _, document, *stratum, grade) in _rows(path, code_page, (4, 5), layout):
        relevance = _number(grade, place)
        judgement = Judgement("".join(stratum), None if relevance < 0 else relevance > 0)
        if topics.setdefault(topic, {}).setdefault(document, judgement) != judgement:
            raise InvalidArgumentError(f"{place}: {document} is judged twice for topic {topic}. Keep one line.")
    return topics


def read_run(path: Path, code_page: CodePage = GUESSED) -> dict[str, dict[str, float]]:
    """Return a run's scores by topic and document."""
    topics: dict[str, dict[str, float]] = {}
    for place, (topic, _, document, _, written, _) in _rows(path, code_page, (6,), "topic Q0 document rank score name"):
        score = _number(written, place)
        if topics.setdefault(topic, {}).setdefault(document, score) != score:
            raise InvalidArgumentError(f"{place}: {document} is scored twice for topic {topic}. Keep one line.")
    return topics


def _rows(path: Path, code_page: CodePage, widths: Collection[int], layout: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place and cells. A title, a header and comments are passed over, since they hold no number."""
    started = False
    for number, line in enumerate(read_text(path, MAX_BYTES, code_page).splitlines(), 1):
        parts = line.split() if len(line.split()) in widths else line.split(";" if ";" in line else ",")
        cells = [part.strip(' ",;') for part in parts]
        if not any(cells) or cells[0].startswith("#"):
            continue
        if len(cells) in widths and re.search(r"\d", cells[3]):
            started = True
            yield f"{path}, line {number}", cells
        elif started or sum(word.isdigit() for word in line.split()) > 1:
            raise InvalidArgumentError(f"{path}, line {number}: it should read `{layout}`.")
    if not started:
        raise InvalidArgumentError(f"{path} has no line that reads `{layout}`.")


def _number(text: str, place: str) -> float:
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    raise InvalidArgumentError(f"{place}: {text!r} is not a number. Write it with a decimal point and nothing else.")

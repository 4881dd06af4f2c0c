"""Formats log lines for people or for machines. Whatever is logged while working on a video carries its id."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from rushes.text import printable

_about: ContextVar[tuple[tuple[str, object], ...]] = ContextVar("about", default=())


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Add these fields to every line that is logged inside the block."""
    before = _about.set((*_about.get(), *fields.items()))
    try:
        yield
    finally:
        _about.reset(before)


def configure(form: str, level: str) -> None:
    handler = logging.StreamHandler()
    as_text = form == "text" or (form == "auto" and sys.stderr.isatty())
    handler.setFormatter(_Text() if as_text else _Json())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for ours in ("rushes", "rushes_services"):
        logging.getLogger(ours).setLevel(level.upper())


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "logger": record.name,
            **dict(_about.get()),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = "".join(f"  {name}={value}" for name, value in dict(_about.get()).items())
        line = printable(f"{self.formatTime(record, '%X')} {record.levelname:7} {record.getMessage()}{fields}")
        return f"{line}\n{self.formatException(record.exc_info)}" if record.exc_info else line

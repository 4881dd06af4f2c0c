"""Lays a report out as a table."""

from collections.abc import Iterator

from rushes.export.table import as_text, table
from rushes.v1.archive_pb2 import Report

HEADINGS = {
    "items": "Items",
    "hours": "Hours",
    "no_media": "No media",
    "no_transcript": "No transcript",
    "master_away": "Master away",
    "no_date": "No date",
    "failed_stage": "Failed stage",
}


def rows(report: Report) -> Iterator[tuple[str, list[float]]]:
    """Yield each group's name and figures, and then the total's."""
    for name, group in [*((group.name or "(none)", group) for group in report.groups), ("Total", report.total)]:
        yield name, [getattr(group, field) for field in HEADINGS]


def as_csv(report: Report, by: str) -> bytes:
    body = ([as_text(name), *(str(round(figure, 4)) for figure in figures)] for name, figures in rows(report))
    return table([[as_text(by) or "Group", *HEADINGS.values()], *body])

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.library import find_video, time_in

if TYPE_CHECKING:
    from rushes.client import Unit
    from rushes.v1.video_pb2 import Filter


@click.command()
@click.argument("video")
@click.option(
    "--start", metavar="TIME", help="Seconds, or the source's timecode. Alone, it means the scene at that time."
)
@click.option("--end", metavar="TIME")
@click.option("--no-context", is_flag=True, help="Leave out the chapter around it.")
@click.option(
    "--by",
    type=click.Choice(["story", "scene", "shot", "video"], case_sensitive=False),
    default="story",
    show_default=True,
    help="What a link leads to.",
)
@click.option("--limit", type=click.IntRange(1, 100), default=10, show_default=True, metavar="N")
@options.filters
@options.sheet
@options.as_json
@click.pass_obj
def links(
    invocation: Invocation,
    video: str,
    start: str | None,
    end: str | None,
    no_context: bool,
    by: 'Unit | Literal["story"]',
    limit: int,
    where: "Filter",
    sheet: Path | None,
    as_json: bool,
) -> None:
    """Find what other videos have on the story of VIDEO, or of part of it."""
    from rushes_services.cli import hits, output, sheets

    if sheet:
        sheets.check_target(sheet)
    with invocation.connect(Need.READ) as session:
        anchor = find_video(session.client, video)
        related = session.client.links(
            anchor.id,
            time_in(start, anchor, "--start"),
            time_in(end, anchor, "--end"),
            context=not no_context,
            by=by,
            where=where,
            limit=limit,
            on_warning=output.warn,
        )
        if as_json:
            for link in related:
                reasons = {"keywords": list(link.keywords), "likeness": link.likeness, "why": link.why}
                output.emit(output.hit_record(video, link.hit) | reasons)
        elif related:
            headings = [">Score", "Video", ">Timecode", ">Length", "Why", "Thumbnail"]
            output.table(headings, (hits.row(link.hit, link.why) for link in related))
        if not related:
            output.note("No other video has anything related.")
        elif sheet:
            sheets.save(session.client, [(link.why, link.hit) for link in related], sheet)

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.saved_searches_pb2 import SavedSearch
    from rushes.v1.search_pb2 import Match


@click.command()
@click.option("--after", type=click.IntRange(0, 2**63 - 1), default=0, metavar="NUMBER", help="Only later ones.")
@click.option("--follow", is_flag=True, help="Wait for more, until Ctrl-C. It needs a running server.")
@options.as_json
@click.pass_obj
def matches(invocation: Invocation, after: int, follow: bool, as_json: bool) -> None:
    """List what saved events, concepts and searches have found in new videos, oldest first."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session, suppress(*[KeyboardInterrupt] * follow):
        if follow and session.own:
            raise InvalidArgumentError("No server is running, so nothing would come. Start one with `rushes serve`.")
        rows = []
        for match in session.client.matches(after=after, follow=follow):
            hit, kind = match.hit, output.kind(match.kind)
            row = [match.number, f"{match.name} ({kind})", hit.path, hit.timecode, output.clock(hit.end - hit.start)]
            if as_json:
                output.emit(match_record(match))
            elif follow:
                output.results.print(output.text("  ".join(map(str, row))), soft_wrap=True)
            else:
                rows.append([*row, f"{hit.score:.3f}"])
        if rows:
            output.table([">Match", "Of", "Video", ">Timecode", ">Length", ">Score"], rows)
        elif not (as_json or follow):
            output.note(
                "No match has been raised. Saved events, concepts and searches are checked against each video that "
                "comes later."
            )
        for search in session.client.saved_searches():
            warn_of_gaps(search, has_server=not session.own)


def match_record(match: "Match") -> dict[str, Any]:
    """Return the JSON of a match. Its `query` is the name of the detector or the saved search."""
    from rushes_services.cli import output

    about = {"id": match.id, "number": match.number, "kind": output.kind(match.kind), "version": match.version}
    return about | {"saved_search": match.saved_search or None} | output.hit_record(match.name, match.hit)


def warn_of_gaps(search: "SavedSearch", *, has_server: bool) -> None:
    """Say what a saved search has not been able to look at, so that its count is not taken for the whole."""
    from rushes_services.cli import output

    if search.unchecked_videos:
        cause = f" The last try failed: {search.error}" if search.error else ""
        step = "The server goes on by itself." if has_server else "Run `rushes retry`."
        output.warn(f"{search.name!r} has yet to check {output.count(search.unchecked_videos, 'video')}.{cause} {step}")
    for warning in search.warnings:
        output.warn(f"{search.name!r}: {warning}")

from contextlib import suppress

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need


@click.command()
@click.option("--after", type=click.IntRange(0, 2**63 - 1), default=0, metavar="NUMBER", help="Only later ones.")
@click.option("--follow", is_flag=True, help="Wait for more, until Ctrl-C. It needs a running server.")
@options.as_json
@click.pass_obj
def matches(invocation: Invocation, after: int, follow: bool, as_json: bool) -> None:
    """List what saved events and concepts have found in new videos, oldest first."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session, suppress(*[KeyboardInterrupt] * follow):
        if follow and session.own:
            raise InvalidArgumentError("No server is running, so nothing would come. Start one with `rushes serve`.")
        rows = []
        for match in session.client.matches(after=after, follow=follow):
            hit, kind = match.hit, output.kind(match.kind)
            row = [match.number, f"{match.name} ({kind})", hit.path, hit.timecode, output.clock(hit.end - hit.start)]
            if as_json:
                about = {"id": match.id, "number": match.number, "kind": kind, "version": match.version}
                output.emit(about | output.hit_record(match.name, hit))
            elif follow:
                output.results.print(output.text("  ".join(map(str, row))), soft_wrap=True)
            else:
                rows.append([*row, f"{hit.score:.3f}"])
        if rows:
            output.table([">Match", "Of", "Video", ">Timecode", ">Length", ">Score"], rows)
        elif not (as_json or follow):
            output.note(
                "Nothing has matched. Saved events and concepts are checked against each video that comes later."
            )

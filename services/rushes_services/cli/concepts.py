"""The commands that show and extend the vocabulary."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.index import queue_reindex
from rushes_services.cli.invocation import Invocation, Need, Session

if TYPE_CHECKING:
    from rushes.v1.concepts_pb2 import Concept

no_retag = click.option("--no-retag", is_flag=True, help="Leave the shots' tags until the next `rushes reindex`.")


@click.group()
def concepts() -> None:
    """List and extend the concepts that shots are tagged with."""


@concepts.command("list")
@click.option("--group", help="Only this group, such as sport.")
@click.option("--own", is_flag=True, help="Only those that this library has added.")
@options.as_json
@click.pass_obj
def list_concepts(invocation: Invocation, group: str | None, own: bool, as_json: bool) -> None:
    """List the concepts."""
    from rushes.text import fold

    with invocation.connect(Need.READ) as session:
        listed = [one for one in session.client.concepts() if not (own and one.built_in)]
    _print([one for one in listed if group is None or fold(one.group) == fold(group)], as_json)


@concepts.command()
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@no_retag
@options.as_json
@click.pass_obj
def add(invocation: Invocation, table: Path, no_retag: bool, as_json: bool) -> int:
    """Add the concepts of a CSV file, and tag the library with them.

    Its columns are concept and, if you like, description (what the picture shows), synonyms and group.
    """
    from rushes.retrieve.concept import read_concepts
    from rushes.v1.concepts_pb2 import Concept
    from rushes_services.cli import output

    def ignored(heading: str) -> None:
        output.note(f"The column {heading!r} is not one that Rushes knows, and was passed over.", "yellow")

    new = [Concept(**vars(concept)) for concept in read_concepts(table, ignored)]
    if not new:
        raise InvalidArgumentError(f"{table} has a header and no concepts under it.")
    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        _print(session.client.add_concepts(new), as_json)
        return 0 if no_retag else _retag(session)


@concepts.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@no_retag
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, names: tuple[str, ...], no_retag: bool, as_json: bool) -> int:
    """Remove concepts that this library has added."""
    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        _print([session.client.delete_concept(name) for name in names], as_json)
        return 0 if no_retag else _retag(session)


def _print(listed: list["Concept"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for concept in listed:
            output.emit(output.fields(concept))
    else:
        rows = ([one.name, one.group, ", ".join(one.synonyms), one.description] for one in listed)
        output.table(["Concept", "Group", "Synonyms", "Description"], rows)


def _retag(session: Session) -> int:
    from rushes_services.cli.follow import Follower

    with Follower(session, as_json=False, quiet=True) as follower:
        queue_reindex(session.client, follower, ())
        return follower.finish()

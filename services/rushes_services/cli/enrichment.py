"""Defines the commands for vocabularies and look-ups."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import NotFoundError, RushesError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.editing_pb2 import Suggestion
    from rushes.v1.enrichment_pb2 import Provider


@click.group()
def vocabularies() -> None:
    """SKOS vocabularies, in which names are looked up."""


@vocabularies.command()
@click.argument("name")
@click.argument("file", type=options.FILE)
@options.as_json
@click.pass_obj
def add(invocation: Invocation, name: str, file: Path, as_json: bool) -> None:
    """Load a .ttl, .rdf or .nt file, gzipped or not, in the place of any vocabulary of that name."""
    with invocation.connect(Need.READ) as session:
        _print([session.client.load_vocabulary(name, file)], as_json)


@vocabularies.command("list")
@options.as_json
@click.pass_obj
def list_vocabularies(invocation: Invocation, as_json: bool) -> None:
    """List the vocabularies."""
    with invocation.connect(Need.READ) as session:
        _print([provider for provider in session.client.providers() if provider.id.startswith("vocabulary:")], as_json)


@vocabularies.command()
@click.argument("name")
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, name: str, as_json: bool) -> None:
    """Remove a vocabulary. Cards keep what they took from it."""
    with invocation.connect(Need.READ) as session:
        _print([session.client.delete_vocabulary(name)], as_json)


@click.command()
@click.argument("text")
@click.option(
    "--provider",
    "chosen",
    metavar="ID",
    multiple=True,
    help="wikidata, commons, europeana or vocabulary:NAME.  [default: all that are on]",
)
@click.option("--language", metavar="TAG", default="en", show_default=True, help="Of the labels.")
@click.option("--limit", type=click.IntRange(1, 50), default=10, show_default=True, metavar="N", help="From each.")
@options.as_json
@click.pass_obj
def lookup(invocation: Invocation, text: str, chosen: Sequence[str], language: str, limit: int, as_json: bool) -> int:
    """Look a name up in the vocabularies, and in the outside providers that are on."""
    from rushes_services.cli import output

    suggestions: list[Suggestion] = []
    failures: dict[str, None] = {}
    with invocation.connect(Need.READ) as session, ThreadPoolExecutor(8) as pool:
        if not (asked := chosen or [provider.id for provider in session.client.providers()]):
            raise NotFoundError("There is nowhere to look. Run `rushes vocabularies add`, or set providers.use.")
        look_up = session.client.look_up
        answers = [pool.submit(look_up, provider, text, language=language, limit=limit) for provider in asked]
        for answer in answers:
            try:
                suggestions += answer.result()
            except RushesError as error:
                failures[str(error)] = None
    failures |= dict.fromkeys(suggestion.warning for suggestion in suggestions if suggestion.warning)
    if as_json:
        for suggestion in suggestions:
            output.emit(output.fields(suggestion))
    elif suggestions:
        rows = (
            [suggestion.title, suggestion.description, suggestion.source, suggestion.uri] for suggestion in suggestions
        )
        output.table(["Title", "Description", "Source", "Address"], rows)
    for failure in failures:
        output.note(failure, "red")
    if not (suggestions or failures):
        output.note("Nothing was found.")
    return int(bool(failures))


def _print(listed: Sequence["Provider"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for vocabulary in listed:
            output.emit(output.fields(vocabulary))
    else:
        output.table(
            ["Vocabulary", ">Entries"], ([vocabulary.name, f"{vocabulary.entries:,}"] for vocabulary in listed)
        )

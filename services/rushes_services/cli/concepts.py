"""Defines the commands that show and extend the vocabulary, and train its concepts."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.cli import detectors, options
from rushes_services.cli.code_page import code_page
from rushes_services.cli.index import retag
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.concepts_pb2 import Concept


@click.group(commands=detectors.commands("concept"))
def concepts() -> None:
    """List, add and train the concepts that shots are tagged with."""


@concepts.command("list")
@click.option("--group", help="Only this group, such as sport.")
@click.option("--own", is_flag=True, help="Only those that this library has added or trained.")
@options.as_json
@click.pass_obj
def list_concepts(invocation: Invocation, group: str | None, own: bool, as_json: bool) -> None:
    """List the concepts."""
    from rushes.text import fold

    with invocation.connect(Need.READ) as session:
        listed = [concept for concept in session.client.concepts() if not (own and concept.built_in) or concept.version]
    _print([concept for concept in listed if group is None or fold(concept.group) == fold(group)], as_json)


@concepts.command()
@click.argument("table", type=options.FILE)
@options.no_retag
@options.as_json
@click.pass_obj
def add(invocation: Invocation, table: Path, no_retag: bool, as_json: bool) -> int:
    """Add the concepts of a CSV file, and tag the library with them.

    Its columns are concept and, if you like, description (what the picture shows), synonyms and group.
    """
    from rushes.concepts.tables import read_concepts
    from rushes.v1.concepts_pb2 import Concept
    from rushes_services.cli import output

    new = [Concept(**vars(concept)) for concept in read_concepts(table, output.ignored_column, code_page())]
    if not new:
        raise InvalidArgumentError(f"{table} has a header and no concepts under it.")
    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        _print(session.client.add_concepts(new), as_json)
        return 0 if no_retag else retag(session)


@concepts.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@options.no_retag
@options.as_json
@click.pass_obj
def remove(invocation: Invocation, names: tuple[str, ...], no_retag: bool, as_json: bool) -> int:
    """Remove concepts that this library has added or trained, with every version of their detectors."""
    from rushes.text import fold

    with invocation.connect(Need.READ if no_retag else Need.WORK) as session:
        client = session.client
        trained = {fold(detector.name) for detector in client.detectors(all_versions=True)}
        added = {fold(concept.name) for concept in client.concepts() if not concept.built_in}
        if unknown := next((name for name in names if fold(name) not in trained | added), None):
            raise NotFoundError(f"The library has no concept {unknown!r} of its own. Built-in concepts stay.")
        wanted = dict.fromkeys(map(fold, names))
        versions = [detector for name in wanted if name in trained for detector in client.delete_detector(name)]
        added = {fold(concept.name) for concept in client.concepts() if not concept.built_in}  # without the trained
        removed = [client.delete_concept(name) for name in wanted if name in added]
        if versions:
            detectors.print_detectors(versions, as_json)
        if removed:
            _print(removed, as_json)
        return retag(session) if removed and not no_retag else 0


@concepts.command()
@click.argument("labels", type=options.FILE)
@click.option("--exhaustive", is_flag=True, help="Whatever is listed only under other concepts is a negative.")
@click.option("--recipe", type=options.FILE, help="A TOML file that names the parts to use.")
@options.no_wait
@options.as_json
@click.pass_obj
def train(
    invocation: Invocation, labels: Path, exhaustive: bool, recipe: Path | None, no_wait: bool, as_json: bool
) -> None:
    """Learn concepts from labelled examples, and score the library with them.

    LABELS is a CSV file with the columns file and concept and, if you like, start, end and label (yes or no).
    Three examples of a concept are enough to start.
    """
    from rushes.detect.recipe import read_recipe
    from rushes.v1.detectors_pb2 import TrainingRecipe
    from rushes_services.cli import output

    parts = TrainingRecipe(**read_recipe(recipe, code_page()).model_dump(exclude_unset=True)) if recipe else None
    given = detectors.read(labels, "concept")
    with invocation.connect(Need.WORK) as session:
        job = session.client.train_concepts(given, exhaustive=exhaustive, recipe=parts)
        if (trained := detectors.outcome(session, job, no_wait, as_json)) and not as_json:
            report = trained[0].report
            command = f"`rushes concepts report {job.number} > report.html` saves the report."
            output.note(command if invocation.server or "://" in report else f"The report is in {report}")


@concepts.command()
@click.argument("version", type=detectors.NUMBER)
@click.pass_obj
def report(invocation: Invocation, version: int) -> None:
    """Print a training's report, as HTML."""
    with invocation.connect(Need.READ) as session:
        click.echo(session.client.training_report(version).encode())


def _print(listed: list["Concept"], as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        for concept in listed:
            output.emit(output.fields(concept))
    else:
        rows = (
            [concept.name, concept.version or "", concept.group, ", ".join(concept.synonyms), concept.description]
            for concept in listed
        )
        output.table(["Concept", ">Trained", "Group", "Synonyms", "Description"], rows)

"""Defines the commands that make event detectors."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes_services.cli import detectors, options
from rushes_services.cli.code_page import code_page
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.detectors_pb2 import Kit


def _choice(name: str, choices: str, explanation: str) -> Callable[[options.F], options.F]:
    kind = click.Choice(choices.split(), case_sensitive=False)
    return click.option(name, type=kind, default=choices.split()[0], show_default=True, help=explanation)


def _weights(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, float | None]:
    try:
        return {name: float(weight) if weight else None for name, _, weight in (pair.partition("=") for pair in given)}
    except ValueError:
        raise click.BadParameter("write NAME, or NAME=WEIGHT with a number such as 0.5.") from None


_feedback = click.option(
    "--feedback/--no-feedback", default=None, help="Learn from the first hits.  [default: if that passes a test]"
)


@click.group(commands=detectors.commands("event"))
def events() -> None:
    """Describe and train the activities that are found as ranges of time."""


@events.command()
@click.argument("labels", type=options.FILE)
@click.option("--exhaustive", is_flag=True, help="Whatever is listed only under other events is a negative.")
@click.option("--motion/--no-motion", default=None, help="Learn from motion.  [default: where it helps]")
@click.option("--names/--no-names", default=True, help="Whether an event's words count as evidence.  [default: yes]")
@options.no_wait
@options.as_json
@click.pass_obj
def train(invocation: Invocation, /, labels: Path, no_wait: bool, as_json: bool, **settings: Any) -> None:
    """Learn events from labelled clips, and find them in the library.

    LABELS is a CSV file with the columns file and event and, if you like, start, end and label (yes, no or near).
    Three clips of an event are enough to start.
    """
    given = detectors.read(labels, "event")
    with invocation.connect(Need.WORK) as session:
        detectors.outcome(session, session.client.train_events(given, **settings), no_wait, as_json)


@events.command()
@click.argument("name")
@click.option("--text", help="One sentence that says what happens.  [default: NAME]")
@click.option("--kit", type=options.FILE, help="A text file with a title, a description, and visual and audio cues.")
@click.option(
    "--documents",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of texts about concepts, each in CONCEPT.txt.",
)
@_choice("--weighting", "frequency tf-idf", "How a document's phrases are chosen.")
@_choice("--route", "fused concepts embedding", "What the words are matched through.")
@_choice("--cues", "all visual title", "Which are mapped to concepts.")
@_choice("--reduction", "hausdorff l2 frobenius l-inf max", "From the terms' similarities to a concept's.")
@_choice("--distance", "intersection cosine kullback chi2 euclidean", "Between the event's concepts and a clip's.")
@_feedback
@detectors.must_be_new
@options.no_wait
@options.as_json
@click.pass_obj
def describe(
    invocation: Invocation,
    /,
    name: str,
    text: str | None,
    kit: Path | None,
    documents: Path | None,
    weighting: Any,
    no_wait: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Make an event from words alone, and find it in the library."""
    if text is not None and kit:
        raise click.UsageError("Give --text or --kit, not both.")
    from rushes.events.language import document_terms
    from rushes.typed_files import read_text
    from rushes_services.cli import output

    files = sorted(path for path in documents.iterdir() if path.suffix.lower() in (".txt", ".md")) if documents else []
    if documents and not files:
        raise InvalidArgumentError(f"{documents} holds no document. Name each for its concept, as in bicycle.txt.")
    visible = [path for path in files if not path.name.startswith(".")]
    texts = {path.stem.replace("_", " "): read_text(path, code_page=code_page()) for path in visible}
    words, terms = _kit(kit) if kit else text, document_terms(texts, weighting)
    with invocation.connect(Need.WORK) as session:
        earlier = list(session.client.detectors(name, kind="event")) if name else []
        job = session.client.describe_event(name, words, terms=terms, **settings)
        for event in earlier:
            if event.positives or event.marks:
                undo = f"`rushes events rollback NAME --to {event.version}` brings it back."
                output.warn(f"This replaces version {event.version} of {event.name}, which has labels. {undo}")
        detectors.outcome(session, job, no_wait, as_json)


@events.command()
@click.argument("name")
@click.option("--add", metavar="CONCEPT[=WEIGHT]", multiple=True, callback=_weights, help="Or give it a new weight.")
@click.option("--drop", metavar="CONCEPT", multiple=True)
@_feedback
@options.no_wait
@options.as_json
@click.pass_obj
def edit(
    invocation: Invocation,
    name: str,
    add: dict[str, float | None],
    drop: tuple[str, ...],
    feedback: bool | None,
    no_wait: bool,
    as_json: bool,
) -> None:
    """Change the concepts that a described event was mapped to."""
    if not (add or drop):
        raise click.UsageError("Give --add or --drop. `rushes events list` shows the concepts.")
    from rushes.text import fold

    with invocation.connect(Need.WORK) as session:
        if not (event := next(session.client.detectors(name, kind="event"), None) if name else None):
            raise NotFoundError(f"There is no event {name!r}. `rushes events list` shows them.")
        if event.positives:
            raise InvalidArgumentError(f"{event.name} was learnt from examples. Change those, and train it again.")
        weights = {fold(concept.name): concept.score for concept in event.concepts}
        if unknown := next((concept for concept in drop if fold(concept) not in weights), None):
            raise NotFoundError(f"{event.name} has no concept {unknown!r}. It has: {', '.join(weights) or 'none'}.")
        weights = {concept: weight for concept, weight in weights.items() if concept not in map(fold, drop)}
        usual = max(weights.values(), default=1.0)
        weights |= {fold(concept): usual if weight is None else weight for concept, weight in add.items()}
        brief = event.brief
        routes = {"embedding": "fused"} if weights else {"fused": "embedding", "concepts": "embedding"}
        job = session.client.describe_event(
            event.name,
            brief.kit,
            concepts=weights,
            route=routes.get(brief.route, brief.route),
            distance=brief.distance,
            keep_labels=True,
            feedback=brief.feedback if feedback is None and brief.HasField("feedback") else feedback,
        )
        detectors.outcome(session, job, no_wait, as_json)


events.add_command(
    detectors.listing(
        "event",
        "List the events, and the concepts that stand for each.",
        'rushes events describe "a town hall meeting"',
    )
)
events.add_command(detectors.remove("event"))


def _kit(path: Path) -> "Kit":
    from rushes.events.kit import parse_kit
    from rushes.typed_files import read_text
    from rushes.types import events
    from rushes.v1.detectors_pb2 import Kit

    parsed = parse_kit(read_text(path, code_page=code_page()))
    if parsed == events.Kit():
        raise InvalidArgumentError(f"{path} says nothing of the event. Write a title, a description or some cues.")
    return Kit(**vars(parsed))

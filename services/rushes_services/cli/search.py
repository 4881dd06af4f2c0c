import io
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rushes.errors import BadMediaError, InvalidArgumentError, NotFoundError
from rushes.types.framing import MOVEMENT_CHOICES, SIZE_CHOICES
from rushes_services.cli import options
from rushes_services.cli.code_page import code_page
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.client import Client, Unit
    from rushes.client.search import Order
    from rushes.media.photo import Photo
    from rushes.v1.search_pb2 import FacetCounts
    from rushes.v1.video_pb2 import Filter

_DEFAULT_LIMIT = 10
_NEAR_MISSES = 3  # that are offered when nothing matches


@click.command()
@click.argument("words", metavar="[TEXT]...", nargs=-1)
@click.option("--image", type=options.FILE, help="Find pictures like this one. TEXT may say what else is wanted.")
@click.option("--concept", "concepts", metavar="NAME...", multiple=True, help="Rank by each of these concepts in turn.")
@click.option("--event", "events", metavar="NAME...", multiple=True, help="Find each of these events in turn.")
@click.option("--object", "saved", metavar="NAME...", multiple=True, help="Find each of these saved objects in turn.")
@click.option("--queries", type=options.FILE, help="Search for each line of this file.")
@click.option(
    "--by",
    type=click.Choice(["shot", "scene", "video"], case_sensitive=False),
    default="shot",
    show_default=True,
    help="What one hit stands for.",
)
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help="Hits for each query.  [default: 10; with --all, none]",
)
@click.option(
    "--in",
    "sources",
    metavar="picture|metadata|TRACK",
    type=str.lower,
    multiple=True,
    help="Look for TEXT only there. A TRACK is one such as subtitle, speech or screen.  "
    "[default: everywhere but furniture]",
)
@click.option("--all", "rank_all", is_flag=True, help="Rank everything, with no relevance cut-off.")
@click.option("--right", metavar="VIDEO[@TIME]", multiple=True, help="Rank anew, knowing that this hit is right.")
@click.option("--wrong", metavar="VIDEO[@TIME]", multiple=True, help="The same for one that is wrong.")
@click.option(
    "--input",
    "input_ids",
    metavar="ID",
    multiple=True,
    help="Use the picture or the marks that a web address names, as picture=ID or marks=ID.",
)
@click.option("--save", "save_as", metavar="NAME", help="Also save the search, so that it tells of new matches.")
@click.option("--save-event", metavar="NAME", help="Also train an event on the marks.")
@click.option("--save-concept", metavar="NAME", help="Also train a concept on the marks.")
@options.filters
@click.option(
    "--shot-size",
    "shot_sizes",
    type=click.Choice(list(SIZE_CHOICES), case_sensitive=False),
    multiple=True,
    help="Only shots of this size.",
)
@click.option(
    "--movement",
    "movements",
    type=click.Choice(sorted(MOVEMENT_CHOICES), case_sensitive=False),
    multiple=True,
    help="Only shots in which the camera does this.",
)
@click.option(
    "--person",
    "people",
    metavar="NAME",
    multiple=True,
    help="Only where this person speaks or is seen. It needs no TEXT, nor do --mention and --sound.",
)
@click.option("--speaking", is_flag=True, help="The person must be speaking.")
@click.option("--seen", is_flag=True, help="The person must be seen. With --speaking, they speak on camera.")
@click.option("--mention", "mentions", metavar="NAME", multiple=True, help="Only where this person is spoken of.")
@click.option("--sound", "sounds", metavar="NAME", multiple=True, help="Only where this is heard, such as applause.")
@click.option("--tag", "tags", metavar="CONCEPT", multiple=True, help="Only shots that are tagged with this concept.")
@click.option(
    "--sort",
    "order",
    type=click.Choice(["best", "newest", "oldest"], case_sensitive=False),
    default="best",
    show_default=True,
    help="Which hit comes first.",
)
@click.option(
    "--every-use",
    is_flag=True,
    help="List each use of the same footage as a hit of its own, as --all, --by video and --format trec do.",
)
@click.option(
    "--facets",
    "with_facets",
    is_flag=True,
    help="Count the matches by date, folder, field, language, person, sound and concept. With --json, print only that.",
)
@options.sheet
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "trec"], case_sensitive=False),
    default="table",
    help="trec prints a run file, with the queries numbered from 1.",
)
@options.as_json
@click.pass_obj
def search(
    invocation: Invocation,
    words: tuple[str, ...],
    image: Path | None,
    concepts: tuple[str, ...],
    events: tuple[str, ...],
    saved: tuple[str, ...],
    queries: Path | None,
    right: tuple[str, ...],
    wrong: tuple[str, ...],
    input_ids: tuple[str, ...],
    save_as: str | None,
    save_event: str | None,
    save_concept: str | None,
    sources: tuple[str, ...],
    by: "Unit",
    limit: int | None,
    rank_all: bool,
    where: "Filter",
    shot_sizes: tuple[str, ...],
    movements: tuple[str, ...],
    people: tuple[str, ...],
    speaking: bool,
    seen: bool,
    mentions: tuple[str, ...],
    sounds: tuple[str, ...],
    tags: tuple[str, ...],
    order: "Order",
    every_use: bool,
    with_facets: bool,
    sheet: Path | None,
    form: str,
    as_json: bool,
) -> int:
    """Find the moments in which TEXT is shown, said or written, in any language.

    A phrase in double quotes must be there word for word.
    TEXT may join its parts with AND, OR and NOT, or be "A then B within 30 s".
    With filters alone, each video that passes is a hit.
    """
    is_plain = image or (words and not (concepts or events or saved))
    kinds_of_query = sum(map(bool, (is_plain, concepts, events, saved, queries)))
    is_narrowed = bool(where.ByteSize() or people or mentions or sounds or tags or shot_sizes or movements)
    if kinds_of_query > 1 or not (kinds_of_query or input_ids or is_narrowed):
        raise click.UsageError(
            "Give TEXT, --image or both; or one of --concept, --event, --object and --queries; or a name or a filter."
        )
    if (save_event or save_concept) and not right:
        raise click.UsageError("To save a detector, mark some hits with --right.")
    if as_json and form == "trec":
        raise click.UsageError("Give --json or --format trec, not both.")
    if with_facets and form == "trec":
        raise click.UsageError("A TREC run has no place for --facets.")
    from rushes_services.cli import facets, hits, marks, output, sheets

    if sheet:
        sheets.check_target(sheet)
    asked = _asked(words, image, {"concept": concepts, "event": events, "saved_object": saved}, queries)
    if (right or wrong) and len(asked) > 1:
        raise click.UsageError("--right and --wrong go with one query.")
    if save_as is not None and len(asked) > 1:
        raise click.UsageError("--save goes with one query.")
    form = "json" if as_json else form
    report = hits.Report(form, by, headed=len(asked) > 1, dated=order != "best")
    group_copies = not (every_use or rank_all or by == "video" or form == "trec")
    failed = False
    with invocation.connect(Need.WORK if save_event or save_concept else Need.SEARCH) as session:
        inputs = [session.client.search_input(input_id) for input_id in input_ids]
        marked = [label for given in inputs for label in given.marks] + marks.labels(session.client, right, wrong)
        find = partial(
            session.client.search,
            image=next((given.image for given in inputs if given.image), None),
            marks=marked,
            sources=sources,
            by=by,
            where=where,
            shot_sizes=shot_sizes,
            movements=movements,
            people=people,
            speaking=speaking,
            seen=seen,
            mentions=mentions,
            sounds=sounds,
            tags=tags,
            rank_all=rank_all,
            limit=limit or (None if rank_all else _DEFAULT_LIMIT),
            on_warning=cache(output.warn),
        )
        why_none: Callable[[], str] = cache(lambda: _why_none(session.client, is_narrowed, rank_all))
        for number, (typed, query) in enumerate(asked, 1):
            counts: list[FacetCounts] = []
            on_facets = counts.append if with_facets else None
            records = hits.Records()
            try:
                ranked = find(
                    **query,
                    order=order,
                    group_copies=group_copies,
                    on_facets=on_facets,
                    on_records=records.keep,
                    save_as=save_as,
                )
            except (InvalidArgumentError, NotFoundError) as error:
                output.note(f"Error: {f'query {number}: ' if len(asked) > 1 else ''}{error}", "red")
                failed = True
                continue
            if not (with_facets and form == "json"):
                report.add(number, typed, ranked)
                report.add_records(typed, records)
            report.add_to_sheet(typed, ranked)
            for counted in counts:
                facets.show(typed, counted, as_json=form == "json")
            if not (ranked or records.best):
                nothing = "No shot passes." if shot_sizes or movements else "No video passes."
                nothing = "No match." if people or mentions or sounds else nothing
                output.note(f"No match for {typed!r}. {why_none()}" if typed else nothing)
            if typed and form == "table" and not (ranked or records.best or rank_all):
                hits.offer_near_misses(find(**query, rank_all=True, limit=_NEAR_MISSES))
        if save_as and not failed:
            output.note(f"Saved as {save_as!r}. `rushes searches list` shows how many new matches it has.")
        if sheet:
            report.save_sheet(session.client, sheet)
        if (save_event or save_concept) and not failed:
            taught = marks.as_found(marked, find(**asked[0][1], limit=1000))
            marks.save(session, taught, event=save_event, concept=save_concept)
    return int(failed)


def _asked(
    words: tuple[str, ...], image: Path | None, named: dict[str, tuple[str, ...]], queries: Path | None
) -> list[tuple[str, dict[str, Any]]]:
    """Return each query as it was typed, and as arguments for the client."""
    if image:
        return [(" ".join((str(image), *words)), {"image": _shrunk(image), "text": " ".join(words) or None})]
    for kind, names in named.items():
        if names:  # In `--concept dog cat`, Click takes "cat" for an argument.
            return [(name, {kind: name}) for name in (*names, *words)]
    if not queries:
        return [(" ".join(words), {"text": " ".join(words) if words else None})]
    from rushes.typed_files import read_lines

    if lines := read_lines(queries, code_page()):
        return [(line, {"text": line}) for line in lines]
    raise InvalidArgumentError(f"{queries} holds no queries. Write one on each line.")


def read_photo(path: Path) -> "Photo":
    from rushes.media.photo import open_photo

    try:
        with path.open("rb") as file:
            photo = open_photo(file)
    except BadMediaError as error:
        raise BadMediaError(f"{path}: {error}") from error
    if photo is None:
        raise BadMediaError(f"{path} is not a photo. Give a JPEG, PNG, WebP, HEIC or the like.")
    return photo


def _shrunk(path: Path) -> bytes:
    """Return a photo of any size as a PNG that is small enough to send."""
    small = io.BytesIO()
    read_photo(path).image(640).save(small, "PNG")
    return small.getvalue()


def _why_none(client: "Client", is_narrowed: bool, rank_all: bool) -> str:
    if client.is_empty():
        return "The library is empty. Try `rushes index FOLDER`."
    advice = [] if rank_all else ["Try other words, or --all to see the nearest."]
    return " ".join([*advice, "The filter may be too narrow."] if is_narrowed else advice)

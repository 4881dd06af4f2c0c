"""Defines the commands for saved searches."""

from typing import TYPE_CHECKING

import click

from rushes.errors import NotFoundError
from rushes.text import fold
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need
from rushes_services.cli.matches import match_record, warn_of_gaps

if TYPE_CHECKING:
    from rushes.client import Client
    from rushes.v1.saved_searches_pb2 import SavedSearch

_search_argument = click.argument("name", metavar="SEARCH")


@click.group()
def searches() -> None:
    """Saved searches, and their new matches.

    Save one with `rushes search --save NAME`. SEARCH is the name of one of yours, or an id or an address.
    """


@searches.command("list")
@click.option("--all", "all_owners", is_flag=True, help="Everybody's. It needs an admin.")
@options.as_json
@click.pass_obj
def list_searches(invocation: Invocation, all_owners: bool, as_json: bool) -> None:
    """List your saved searches, newest first, with how many new matches each has."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = list(session.client.saved_searches(all_owners=all_owners))
    if not listed:
        output.note("There are no saved searches. `rushes search TEXT --save NAME` makes one.")
    elif as_json:
        for search in listed:
            output.emit(output.fields(search) | {"seen_through": search.seen_through})
    else:
        rows = [[search.id, search.name, search.description, _news(search), search.author] for search in listed]
        output.table(["Id", "Name", "Searches for", ">New", "Saved by"], rows)
    for search in listed:
        warn_of_gaps(search, has_server=not session.own)


@searches.command()
@_search_argument
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="How many hits.")
@options.as_json
@click.pass_obj
def run(invocation: Invocation, name: str, limit: int, as_json: bool) -> None:
    """Search the whole library again."""
    from rushes_services.cli import hits, output

    with invocation.connect(Need.SEARCH) as session:
        search = _find(session.client, name)
        ranked = session.client.run_saved_search(search.id, limit=limit, on_warning=output.warn)
    hits.Report("json" if as_json else "table", "shot", headed=False).add(1, search.name, ranked)
    if not ranked:
        output.note(f"No match for {search.name!r}.")


@searches.command()
@_search_argument
@click.option("--all", "include_seen", is_flag=True, help="Also those that have been seen.")
@click.option("--mark-seen", is_flag=True, help="Then mark what was listed as seen.")
@options.as_json
@click.pass_obj
def matches(invocation: Invocation, name: str, include_seen: bool, mark_seen: bool, as_json: bool) -> None:
    """List a saved search's new matches, latest first."""
    from rushes_services.cli import hits, output

    with invocation.connect(Need.READ) as session:
        search = _find(session.client, name)
        listed = list(session.client.saved_search_matches(search.id, include_seen=include_seen))
        if as_json:
            for match in listed:
                output.emit(match_record(match))
        else:
            hits.Report("table", "shot", headed=False).add(1, search.name, [match.hit for match in listed])
        warn_of_gaps(search, has_server=not session.own)
        if not (listed or _has_gaps(search)):
            output.note(f"Nothing new has matched {search.name!r}.")
        if mark_seen:
            session.client.mark_matches_seen(search.id, through=listed[0].number if listed else 0)


@searches.command()
@_search_argument
@click.pass_obj
def seen(invocation: Invocation, name: str) -> None:
    """Mark all of a saved search's matches as seen."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        search = _find(session.client, name)
        session.client.mark_matches_seen(search.id)
    output.note(f"Marked the matches of {search.name!r} as seen.")


@searches.command()
@_search_argument
@click.argument("new_name")
@click.pass_obj
def rename(invocation: Invocation, name: str, new_name: str) -> None:
    """Give a saved search another name."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        search = _find(session.client, name)
        renamed = session.client.rename_saved_search(search.id, new_name)
    output.note(f"{search.name!r} is now {renamed.name!r}.")


@searches.command()
@_search_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def delete(invocation: Invocation, name: str, yes: bool) -> None:
    """Delete a saved search and its matches. The videos stay in the library."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        search = _find(session.client, name)
        if yes or click.confirm(f"Delete the saved search {search.name!r}?", err=True):
            session.client.delete_saved_search(search.id)
            output.note(f"Deleted {search.name!r}.")


def _find(client: "Client", name: str) -> "SavedSearch":
    """Return the one of the caller's saved searches that has this name, or else the one with this id or address."""
    from rushes.client import as_text

    wanted = fold(" ".join(as_text(name).split()))
    for search in client.saved_searches():
        if fold(search.name) == wanted:
            return search
    try:
        return client.saved_search(name.rpartition("/saved/")[2].partition("?")[0])
    except NotFoundError:
        raise NotFoundError(
            f"No saved search has the name, id or address {name}. `rushes searches list` shows yours."
        ) from None


def _has_gaps(search: "SavedSearch") -> bool:
    return bool(search.unchecked_videos or search.warnings)


def _news(search: "SavedSearch") -> str:
    return f"{search.new_matches:,}{' so far' if _has_gaps(search) else ''}"

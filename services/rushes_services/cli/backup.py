"""Defines backup and restore. They work on the stores that the settings name, and never through a server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.store.backups import Summary
    from rushes.store.blobs import Blobs
    from rushes_services.pipeline.context import AppContext

_place_argument = click.argument("place", metavar="DIR|s3://BUCKET/PREFIX")


@click.command()
@_place_argument
@options.as_json
@click.pass_obj
def backup(invocation: Invocation, place: str, as_json: bool) -> None:
    """Copy the library, as it is at one moment, into a new folder. It may go on working meanwhile.

    Uploads are in the backup. Masters that were indexed in place are not, nor are the settings.
    """
    from rushes.store.backups import back_up

    if not invocation.server:
        invocation.require_library()
    with _stores(invocation) as app:
        app.catalog.database.migrate()
        summary = back_up(app.catalog, app.blobs, _opened(app, place))
    _report(summary, f"Saved in {place}", as_json)


@click.command()
@_place_argument
@click.option("--check", is_flag=True, help="Only read all of the backup, and say whether it is whole.")
@options.as_json
@click.pass_obj
def restore(invocation: Invocation, place: str, check: bool, as_json: bool) -> None:
    """Fill an empty library from a backup, verify every file and table, and build the search index."""
    from rushes.store import backups
    from rushes_services.host.folder import DataFolder

    if "://" not in place and not Path(place).is_dir():
        raise InvalidArgumentError(f"{place} is not a folder. Name the one that `rushes backup` wrote.")
    with _stores(invocation) as app:
        if check:
            _report(backups.verify(_opened(app, place)), "The backup is whole", as_json)
            return
        folder = DataFolder(app.settings.data)
        with folder.try_to_work() as is_alone:
            if not is_alone or folder.server():
                raise InvalidArgumentError(f"Rushes is running on {folder.path}. Restore into a new --data folder.")
            app.catalog.database.migrate()
            summary = backups.restore(_opened(app, place), app.catalog, app.blobs)
    if summary.rows["runs"] and not invocation.settings.kafka.brokers:  # A cluster's indexer does this as it starts.
        with invocation.connect(Need.WORK):
            pass
    _report(summary, "Restored and verified", as_json)


@contextmanager
def _stores(invocation: Invocation) -> Iterator["AppContext"]:
    from rushes_services.host.folder import DataFolder
    from rushes_services.pipeline.context import AppContext

    invocation.require_no_server()
    DataFolder(invocation.settings.data).create()
    with closing(AppContext(invocation.settings)) as app:
        yield app


def _opened(app: "AppContext", place: str) -> "Blobs":
    from rushes.store.blobs import Blobs
    from rushes.store.s3 import SCHEME

    if "://" in place and not place.startswith(SCHEME):
        raise InvalidArgumentError(f"{place} is neither a folder nor {SCHEME}BUCKET/PREFIX.")
    location = place if "://" in place else str(Path(place).resolve())
    own = app.blobs.locate("")
    if f"{location}/".startswith(f"{own.rstrip('/') if '://' in own else Path(own).resolve()}/"):
        raise InvalidArgumentError(f"{place} lies among the library's own blobs. Name a place outside them.")
    if "://" not in place:
        Path(location).mkdir(mode=0o700, parents=True, exist_ok=True)
    return Blobs(location, app.s3)


def _report(summary: "Summary", outcome: str, as_json: bool) -> None:
    from rushes_services.cli import output

    if as_json:
        output.emit(asdict(summary))
    else:
        videos, files = output.count(summary.rows["videos"], "item"), output.count(summary.files, "file")
        output.note(f"{outcome}: {videos} in {files}, {summary.size / 1e6:,.1f} MB.")

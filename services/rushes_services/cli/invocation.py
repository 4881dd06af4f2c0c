"""Finds a server for a command: the one named, the one on the data folder, or one in this process."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rushes.errors import InvalidArgumentError
from rushes_services.cli import saved_sessions

if TYPE_CHECKING:
    from rushes.client import Client
    from rushes_services.platform.settings import Settings


class Need(Enum):
    """What a command asks of the services, when it has to start them itself."""

    READ = auto()
    SEARCH = auto()  # the model too
    EDIT = auto()  # taking in afterwards any corrections that it has made
    SWEEP = auto()  # clearing up afterwards, unless another command is at work and will do so
    WORK = auto()  # the model, and the pipeline, for which commands take turns


_WARMED_UP = {Need.SEARCH: ("mapper", "api")}  # so that the model loads while the index is opened


@dataclass(frozen=True)
class Session:
    client: "Client"
    own: bool  # whether the services are in this process, and stop with it


@dataclass(frozen=True)
class Invocation:
    flags: Mapping[str, object]
    server: str | None
    token: str
    tls: bool | str

    @cached_property
    def settings(self) -> "Settings":
        from rushes_services.platform.settings import load

        return load(self.flags)

    def require_no_server(self) -> None:
        """Refuse --server, for a command that opens the stores itself."""
        if self.server:
            raise InvalidArgumentError(
                "This works on the stores themselves. Run it with the server's settings, and no --server."
            )

    def require_library(self) -> None:
        """Refuse a data folder that has no library, for a command that would otherwise make an empty one."""
        settings = self.settings
        if not (settings.catalog or settings.local_catalog.exists()):
            raise InvalidArgumentError(f"There is no library in {settings.data}. Name its folder with --data.")

    def remote(self, token: str) -> "Client":
        """Return a client of the server that was named."""
        from rushes.client import Client

        if not self.server:
            raise click.UsageError("Name the server, with --server HOST:PORT or RUSHES_SERVER.")
        return Client(self.server, token=token, tls=Path(self.tls) if isinstance(self.tls, str) else self.tls)

    @contextmanager
    def connect(self, need: Need) -> Iterator[Session]:
        from rushes.client import Client
        from rushes_services.host.folder import DataFolder

        if self.server:
            with self.remote(self.token or saved_sessions.load(self.server)) as client:
                yield Session(client, own=False)
            return
        folder, waited = DataFolder(self.settings.data), False
        while not (endpoint := folder.server()):
            if self.settings.kafka.brokers:
                raise InvalidArgumentError("These settings are a cluster's. Name its api with --server HOST:PORT.")
            folder.create()
            with ExitStack() as stack:
                is_sole_worker = need in (Need.SWEEP, Need.WORK) and stack.enter_context(folder.try_to_work())
                if is_sole_worker or need is not Need.WORK:
                    yield from self._in_this_process(need, is_sole_worker)
                    return
            if not waited:
                click.echo(f"Waiting for another command that is indexing into {folder.path}.", err=True)
            waited = True
            time.sleep(0.5)
        with Client(endpoint.address, token=endpoint.token) as client:
            yield Session(client, own=False)

    def _in_this_process(self, need: Need, sole_worker: bool) -> Iterator[Session]:
        from rushes.client import Client
        from rushes_services.api import webhooks
        from rushes_services.api.reuse_tracer import ReuseTracer
        from rushes_services.api.saved.checker import SavedSearchChecker
        from rushes_services.cli.download import fetch_model
        from rushes_services.host.process import Host
        from rushes_services.pipeline.context import AppContext
        from rushes_services.pipeline.facets import update_facets
        from rushes_services.pipeline.refresh import REFRESHED
        from rushes_services.pipeline.stages import SERVICES, WORDS
        from rushes_services.platform import logs

        if self.settings.log_level == "debug":
            logs.configure(self.settings.log_format, "debug")
        else:  # The command itself says all that went wrong.
            logging.disable()
        app = AppContext(self.settings)
        if need in (Need.SEARCH, Need.WORK):
            fetch_model(app.settings.model)
        app.reserve.spend_on(app.catalog.database.migrate)
        webhooks.subscribe(app, only=False)
        if need is Need.WORK:
            app.reserve.fill()
        host, finished = Host(app, SERVICES, public=False), False
        for name in _WARMED_UP.get(need, ()):
            host.warm_up_meanwhile(name)
        try:
            host.start(work=need is Need.WORK, recover=need is Need.WORK)
            if need is Need.SEARCH:  # A process may have been killed just after it saved a correction.
                host.refresh([WORDS])
            with Client(host.rpc.private_address, token=app.owner_token) as client:
                yield Session(client, own=True)
            if need in (Need.EDIT, Need.WORK):
                host.refresh(REFRESHED.values())
                if need is Need.EDIT:  # A command that indexes does this as it winds up.
                    update_facets(app)
                ReuseTracer(app).poll()
                SavedSearchChecker(app).poll(at_once=True)
            if need is Need.EDIT and app.catalog.refreshes.pending():
                click.echo("It is saved, but search or chapters have yet to follow. Run `rushes retry`.", err=True)
            webhooks.send_before_ending(app)
            finished = True
        finally:
            host.stop(wind_up=finished and sole_worker)

import logging
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace

import click

from rushes.errors import InvalidArgumentError, UnavailableError
from rushes_services.cli.invocation import Invocation

_log = logging.getLogger(__name__)


@click.command()
@click.option("--target", "targets", metavar="NAME", multiple=True, help="Run only this service.  [default: all]")
@click.option("--grpc", metavar="HOST:PORT", help="Where the API listens.  [default: 127.0.0.1:50051]")
@click.option("--http", metavar="HOST:PORT", help="Where the web app and /metrics are.  [default: 127.0.0.1:8080]")
@click.pass_obj
def serve(invocation: Invocation, /, targets: tuple[str, ...], **addresses: str | None) -> None:
    """Run the services, the API and the web app until stopped."""
    from rushes_services.api.webhooks import subscribe
    from rushes_services.cli.download import fetch_model
    from rushes_services.host.folder import DataFolder, ServerEndpoint
    from rushes_services.host.http import HttpServer
    from rushes_services.host.process import Host
    from rushes_services.pipeline.context import AppContext
    from rushes_services.pipeline.stages import SERVICES
    from rushes_services.platform import logs
    from rushes_services.platform.outages import Stopping

    given = {name: address for name, address in addresses.items() if address}
    settings = replace(invocation, flags={**invocation.flags, **given}).settings
    chosen = set(SERVICES if not targets or "all" in targets else targets)
    if unknown := chosen - set(SERVICES):
        raise click.BadParameter(f"{min(unknown)} is not one of {', '.join(SERVICES)}.", param_hint="--target")
    if "api" in chosen and chosen != set(SERVICES) and not settings.kafka.brokers:
        raise InvalidArgumentError(
            "Services in separate processes need Kafka. Set kafka.brokers, or leave out --target."
        )
    logs.configure(settings.log_format, settings.log_level)

    with ExitStack() as stack, suppress(Stopping):
        folder = DataFolder(settings.data)
        folder.create()
        if not settings.kafka.brokers and not stack.enter_context(folder.try_to_work()):
            other = "A server" if folder.server() else "Another rushes command"
            raise UnavailableError(f"{other} is already running on {folder.path}. Stop it, or choose another --data.")
        app = AppContext(settings, services=chosen)
        host = Host(app, [name for name in SERVICES if name in chosen], public=True)
        stack.callback(host.stop)
        http = HttpServer(host)
        http.start()
        stack.callback(http.stop)
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, _stop)

        if chosen & {"dcnn", "mapper"}:
            fetch_model(app.settings.model)
        app.outages.wait_out(app.catalog.database.migrate)
        if "api" in chosen:
            app.outages.wait_out(lambda: subscribe(app, only=True))
        app.reserve.fill()
        host.start(work=True)
        if "api" in chosen:
            stack.enter_context(folder.advertise(ServerEndpoint(host.rpc.private_address, app.owner_token)))
        host.warm_up()
        _log.info("Serving %s: gRPC on %s, HTTP on %s", ", ".join(sorted(chosen)), host.rpc.address, http.url)
        if "api" in chosen and sys.stdout.isatty():
            click.echo(f"The web app is at {http.url}")
        threading.Event().wait()
    _log.info("Stopped.")


def _stop(*_: object) -> None:
    from rushes_services.platform.outages import Stopping

    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, signal.SIG_DFL)  # A second signal does not wait.
    raise Stopping

"""Defines the `rushes` program: its global options, its commands, and how it ends."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from rushes.errors import RushesError
from rushes.text import printable
from rushes_services.cli import (
    accounts,
    audit,
    backup,
    bins,
    catalogue,
    channels,
    concepts,
    describe,
    doctor,
    edits,
    enrichment,
    evaluate,
    events,
    export,
    index,
    library,
    links,
    matches,
    move_index,
    objects,
    people,
    prepare,
    programmes,
    proxy,
    retention,
    rights,
    saved_searches,
    search,
    serve,
    show,
    sounds,
    subtitles,
    webhooks,
)
from rushes_services.cli.invocation import Invocation
from rushes_services.cli.options import pairs


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--data", metavar="DIR", help="The library's folder.  [default: your user data folder]")
@click.option("--server", metavar="HOST:PORT", envvar="RUSHES_SERVER", help="Use this server, not a data folder.")
@click.option("--token", envvar="RUSHES_TOKEN", default="", help="For --server. RUSHES_TOKEN keeps it out of `ps`.")
@click.option("--tls", is_flag=True, envvar="RUSHES_SERVER_TLS", help="Reach --server over TLS.")
@click.option(
    "--ca-file",
    type=click.Path(exists=True, dir_okay=False),
    envvar="RUSHES_SERVER_CA_FILE",
    help="Reach --server over TLS, trusting this authority.",
)
@click.option("--model", metavar="NAME|DIR", help="The SigLIP model: its name on the hub, or a folder.")
@click.option("--config", metavar="FILE", help="A settings file.  [default: rushes.toml in the data folder]")
@click.option("--set", "others", metavar="NAME=VALUE", multiple=True, callback=pairs, help="Any other setting.")
@click.version_option(package_name="rushes")
@click.pass_context
def rushes(
    context: click.Context,
    /,
    server: str | None,
    token: str,
    tls: bool,
    ca_file: str | None,
    others: dict[str, str],
    **named: str | None,
) -> None:
    """Index video, and find the moment where...

    \b
      rushes index ~/footage
      rushes search "a man playing guitar outdoors"
    """
    flags = others | {name: value for name, value in named.items() if value is not None}
    context.obj = Invocation(flags, server, token, ca_file or tls)


for command in (
    index.index,
    channels.channels,
    catalogue.import_table,
    search.search,
    saved_searches.searches,
    library.list_videos,
    library.folders,
    catalogue.report,
    show.show,
    links.links,
    export.export,
    bins.bins,
    edits.edits,
    subtitles.subtitles,
    proxy.proxy,
    describe.edit,
    rights.rights_commands,
    library.delete,
    retention.trash,
    retention.hold,
    retention.retention,
    index.retry,
    index.reindex,
    concepts.concepts,
    events.events,
    objects.find,
    objects.reuse,
    objects.objects,
    people.people,
    sounds.sounds,
    programmes.programmes,
    enrichment.vocabularies,
    enrichment.lookup,
    matches.matches,
    webhooks.webhooks,
    accounts.login,
    accounts.logout,
    accounts.whoami,
    accounts.tokens,
    audit.audit,
    backup.backup,
    backup.restore,
    move_index.move_index,
    evaluate.evaluate,
    serve.serve,
    prepare.prepare,
    prepare.download_model,
    doctor.doctor,
):
    rushes.add_command(command)


def main() -> NoReturn:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # The arrays are small, and idle BLAS threads would spin on the cores that the model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Starting up makes a million objects, and little garbage.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A letter that the locale lacks is escaped, as on standard error.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = _run()
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # All is saved. Python's own exit would wait on, or abort in, the libraries' threads.


def _run() -> int:
    try:
        return rushes.main(prog_name="rushes", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Stopped. Nothing is lost: the next `rushes index` or `rushes retry` goes on from here.", err=True)
        return 128 + signal.SIGINT
    except SystemExit as end:  # Click's answer to a closed pipe
        return int(bool(end.code))
    except Exception as error:
        if os.environ.get("RUSHES_LOG_LEVEL") == "debug":
            raise
        click.echo(f"Error: {printable(_explain(error))}", err=True)
        return 1


def _explain(error: Exception) -> str:
    if isinstance(error, RushesError):
        return str(error)
    from rushes_services.platform.outages import as_outage

    if outage := as_outage(error):
        return str(outage)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    cause = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {cause}. Run it again with RUSHES_LOG_LEVEL=debug, and report what it prints."

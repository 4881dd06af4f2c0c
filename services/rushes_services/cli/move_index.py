"""Defines move-index. It works on the stores that the settings name, and never through a server."""

from dataclasses import asdict

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation

_EMBEDDED = "embedded"


@click.command("move-index")
@click.argument("target", metavar=f"URL[,URL...]|{_EMBEDDED}")
@options.as_json
@click.pass_obj
def move_index(invocation: Invocation, target: str, as_json: bool) -> int:
    """Fill OpenSearch, or the embedded index, from the stored features, while search goes on in the other.

    Run it with the library's own settings. If it is stopped, or more videos have come, run it again: it goes on from
    where it was. Then change the setting opensearch.hosts, and restart.
    """
    from tqdm import tqdm

    from rushes_services.cli import output
    from rushes_services.host.process import Host
    from rushes_services.indexer.moving import fill_index
    from rushes_services.pipeline.context import AppContext
    from rushes_services.pipeline.stages import SERVICES
    from rushes_services.platform import logs
    from rushes_services.platform.settings import load

    invocation.require_no_server()
    if not target.strip(" ,"):
        raise click.UsageError(f"Name OpenSearch's hosts, or write {_EMBEDDED}.")
    hosts = "" if target.strip().lower() == _EMBEDDED else target
    settings = load({**invocation.flags, "opensearch.hosts": hosts})
    invocation.require_library()
    logs.configure(settings.log_format, "debug" if settings.log_level == "debug" else "error")

    app = AppContext(settings)
    app.catalog.database.migrate()
    host = Host(app, [name for name in SERVICES if name != "api"], public=False)
    try:
        host.start(work=False)
        with tqdm(desc="Checked", unit=" videos", disable=None, leave=False) as bar:
            filled = fill_index(app, bar.update)
    finally:
        host.stop()

    if as_json:
        output.emit(asdict(filled))
    else:
        counts = f"{output.count(filled.keyframes, 'keyframe')} and {output.count(filled.passages, 'passage')}"
        output.note(f"There are {counts} in {filled.index}.")
        if settings.opensearch.hosts != invocation.settings.opensearch.hosts:
            step = f"set opensearch.hosts to {hosts}" if hosts else "remove the setting opensearch.hosts"
            output.note(f"To use it, {step}, and restart. It then takes in what has changed since now.")
    if filled.unreadable_videos:
        named = " ".join(filled.unreadable_videos[:20])
        output.note(f"Stored features are missing. Run `rushes reindex --from-scratch` on: {named}")
    return int(bool(filled.unreadable_videos))

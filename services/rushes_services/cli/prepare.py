"""Defines the commands that make a deployment ready: prepare and download-model."""

import filecmp
from collections.abc import Mapping
from pathlib import Path

import click

from rushes_services.cli import saving
from rushes_services.cli.invocation import Invocation


@click.command()
@click.pass_obj
def prepare(invocation: Invocation) -> None:
    """Bring the catalog's tables up to date, and create the topics.

    Every server does this as it starts. Doing it first shows a wrong setting at once.
    """
    from rushes_services.host.folder import DataFolder
    from rushes_services.pipeline.context import AppContext

    DataFolder(invocation.settings.data).create()
    app = AppContext(invocation.settings)
    app.catalog.database.migrate()
    app.bus.prepare()
    app.close()
    click.echo("The catalog and the topics are ready.", err=True)


@click.command("download-model")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.pass_obj
def download_model(invocation: Invocation, folder: Path | None) -> None:
    """Fetch the models now. With FOLDER, also copy them there, for machines with no internet.

    The models for sentences, speech, names and passages go in folders of their own inside it.
    """
    from rushes.features import checkpoint
    from rushes_services.cli.download import fetch_model, other_models
    from rushes_services.pipeline.model_choice import chosen_model

    encoder = chosen_model(invocation.settings)
    fetch_model(encoder)
    source = checkpoint.fetch(encoder)
    originals = {Path(name): source.folder / name for name in source.spec.files}
    for place, (model, files) in other_models(invocation.settings).items():
        fetched = checkpoint.download(model, files)
        originals |= {Path(place, name): fetched / name for name in files}
    if folder:
        _copy({folder / name: original for name, original in originals.items()})
    click.echo(folder or source.folder)


def _copy(originals: Mapping[Path, Path]) -> None:
    """Make the copies that are missing, or none if another file has the name of one. The keys are their paths."""
    missing = {}
    for target, original in originals.items():
        if not (target.is_file() and filecmp.cmp(original, target, shallow=False)):
            saving.check_target(target)
            missing[target] = original
    for target, original in missing.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with original.open("rb") as file:
            saving.save(saving.pieces_of(file), target)

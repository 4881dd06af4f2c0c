"""The first download of a model, with a progress bar."""

from rich import progress as bars

from rushes.features import checkpoint
from rushes_services.cli.output import messages, note


def fetch_model(model: str) -> None:
    if checkpoint.find(model):
        return
    note(f"Downloading the model {model}. This happens once.")
    columns = bars.BarColumn(), bars.DownloadColumn(), bars.TransferSpeedColumn(), bars.TimeRemainingColumn()
    with bars.Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as progress:
        bar = progress.add_task("", total=None)
        checkpoint.fetch(model, lambda done, total: progress.update(bar, completed=done, total=total or None))

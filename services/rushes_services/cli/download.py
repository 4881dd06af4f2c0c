"""Downloads a model for the first time, with a progress bar."""

from typing import TYPE_CHECKING

from rich import progress as bars

from rushes.features import checkpoint
from rushes_services.cli.output import messages, note

if TYPE_CHECKING:
    from rushes_services.platform.settings import Settings


def fetch_model(model: str) -> None:
    if checkpoint.find(model):
        return
    note(f"Downloading the model {model}. This happens once.")
    columns = bars.BarColumn(), bars.DownloadColumn(), bars.TransferSpeedColumn(), bars.TimeRemainingColumn()
    with bars.Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as progress:
        bar = progress.add_task("", total=None)
        checkpoint.fetch(model, lambda done, total: progress.update(bar, completed=done, total=total or None))


def other_models(settings: "Settings") -> dict[str, tuple[str, tuple[str, ...]]]:
    """Return the models that are fetched when first needed, with their files, by their `download-model` folder."""
    from rushes.features import sentences
    from rushes.sounds import encoder
    from rushes.words import entities, meaning
    from rushes.words.speech import models

    european = models.chosen_european(
        settings.european_speech_model, settings.speech_model, settings.device, settings.speech_languages
    )
    by_folder = {
        "sentences": (settings.sentence_model, sentences.FILES),
        "speech": (models.chosen(settings.speech_model, settings.device), models.FILES),
        "european-speech": (european, models.PARAKEET_FILES),
        "entities": (settings.entity_model, entities.FILES),
        "passages": (settings.passage_model, meaning.FILES),
        "sounds": (settings.sound_model, encoder.FILES),
    }
    return {folder: model for folder, model in by_folder.items() if model[0] != "none"}

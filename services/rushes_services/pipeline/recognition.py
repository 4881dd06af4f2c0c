"""Carries names between videos by their voices, and erases voices. It does nothing while recognition is off."""

from collections.abc import Collection, Iterator, Sequence

from rushes.store.catalog.records import Run
from rushes.store.catalog.voices import KeptVoice
from rushes.text import fold
from rushes.types.speakers import NameSource, Naming, Turn
from rushes.voices import overlay, recognition
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.results import whole
from rushes_services.pipeline.speakers import edited_turns
from rushes_services.pipeline.stages import SPEAKERS, VOICES

_LOCK = "voices"  # A new example is compared with every voice, and each new voice with every example, in turns.


def recognise_voices(app: AppContext, runs: Sequence[Run]) -> None:
    """Bring some videos' voices up to date, and queue the other videos whose names this may change."""
    by_folder = {run.folders[VOICES.name]: run for run in runs if VOICES.name in run.folders}
    if not (by_folder and app.catalog.voices.epoch()):
        return
    with app.catalog.database.exclusively(_LOCK):
        _take_in_names(app, by_folder)
        _recognise(app, [voice for voice in app.catalog.voices.of(by_folder) if voice.name is None])


def erase_person(app: AppContext, names: Collection[str]) -> int:
    """Erase every voice that has one of these names, and each unnamed one that may be theirs. Return their number."""
    with app.catalog.database.exclusively(_LOCK):
        return _erase(app, names, [*app.catalog.voices.of_person(names), *app.catalog.voices.mixed_with(names)])


def _erase(app: AppContext, names: Collection[str], named: Sequence[KeptVoice]) -> int:
    theirs = {*named, *_unnamed_like(app, named)}
    app.catalog.voices.erase(names, theirs)
    return len(theirs)


def _take_in_names(app: AppContext, runs_by_folder: dict[str, Run]) -> None:
    """Record what banners and editors say of some videos' voices. One that they give an erased name is erased."""
    voices = app.catalog.voices
    kept = voices.of(runs_by_folder)
    turns = {folder: _turns(app, runs_by_folder[folder]) for folder in {voice.folder for voice in kept}}
    known = {folder: overlay.known_voices(found, edited) for folder, (found, edited) in turns.items()}
    names = {voice: known[voice.folder].get(voice.number) for voice in kept}
    changed = {voice: name for voice, name in names.items() if name != voice.name}

    speakers = {folder: {fold(turn.name) for turn in edited if turn.name} for folder, (_, edited) in turns.items()}
    erased = voices.erased_among(set().union(*speakers.values()))
    theirs = [voice for voice, name in names.items() if name and fold(name) in erased]
    mixed = [voice for voice, name in names.items() if name == "" and speakers[voice.folder] & erased]
    if theirs or mixed:
        _erase(app, erased, [*theirs, *mixed])
    examples = [voice for voice, name in changed.items() if name or voice.name]  # the new, and the former
    if changed:
        voices.name(changed, {voice.video_id for voice in _unnamed_like(app, examples) if voice not in changed})


def _turns(app: AppContext, run: Run) -> tuple[Sequence[Turn], Sequence[Turn]]:
    """Return a run's turns as they were found, and as editors have left them."""
    try:
        found = whole(app, run, SPEAKERS)
    except (FileNotFoundError, ValueError):  # A lost or damaged blob is logged when the video's facets are read.
        return (), ()
    return (found.turns, edited_turns(app, run, found.turns)) if found else ((), ())


def _unnamed_like(app: AppContext, examples: Sequence[KeptVoice]) -> Iterator[KeptVoice]:
    for batch in app.catalog.voices.unnamed() if examples else ():
        is_alike = recognition.may_be_among(batch, examples)
        yield from (voice for voice, alike in zip(batch, is_alike, strict=True) if alike)


def _recognise(app: AppContext, unknown: Sequence[KeptVoice]) -> None:
    if not unknown:
        return
    examples = app.catalog.voices.examples()
    usual_names = app.catalog.people.usual_names()
    names = [example.name or "" for example in examples]
    people = [fold(usual_names.get(fold(name), name)) for name in names]
    matches: dict[KeptVoice, tuple[KeptVoice, Naming] | None] = {}
    for voice, place in zip(unknown, recognition.recognised(unknown, examples, people), strict=True):
        if place is not None:
            example = examples[place]
            matches[voice] = example, Naming(names[place], NameSource.VOICE, example.sample[0], example.video_id)
        elif voice.recognised:
            matches[voice] = None
    if matches:
        app.catalog.voices.recognise(matches)

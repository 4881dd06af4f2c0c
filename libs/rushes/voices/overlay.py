"""Lays editors' names and recognised voices over the turns that were found, and makes the speaker track of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rushes.text import fold
from rushes.types.annotations import Annotation
from rushes.types.ranges import shared_seconds
from rushes.types.speakers import SPEAKER, NameSource, Naming, Turn

_MIN_PURE_SHARE = 0.8  # of a voice's speech that must have one name, for the voice to be an example of that person
_MIN_REMNANT_SECONDS = 0.3  # of a turn, beside a range that an editor has given to somebody else


@dataclass(frozen=True)
class SpeakerEdit:
    """Says who speaks in a range. It is tied to times and not to a voice's number, so it outlasts any indexing."""

    start: float
    end: float
    name: str  # If it is empty, nobody knows.
    author: str
    only_this_range: bool  # If not, it names the voice that is heard most in the range, throughout the video.


def with_edits(turns: Sequence[Turn], edits: Sequence[SpeakerEdit]) -> list[Turn]:
    """Return the turns as editors have left them. The edits are in the order in which they were made."""
    edited = list(turns)
    voice_count = max((turn.voice for turn in turns), default=0)
    for edit in edits:
        naming = Naming(edit.name, NameSource.EDITOR, edit.start, author=edit.author)
        heard = _heard_most(edited, edit)
        if heard is not None and not edit.only_this_range:
            edited = [replace(turn, naming=naming) if _speaker(turn) == heard else turn for turn in edited]
        else:
            voice_count += 1
            edited = sorted(
                [*_outside(edited, edit), Turn(edit.start, edit.end, voice_count, naming)], key=lambda turn: turn.start
            )
    return edited


def known_voices(found: Sequence[Turn], edited: Sequence[Turn]) -> dict[int, str]:
    """Return the name of each voice that a banner or an editor has spoken for, by its number.

    The name is empty if the voice is of several people, or of somebody unknown. Such a voice is no example of anybody.
    """
    known = {}
    for voice in {turn.voice for turn in found}:
        all_seconds = sum(turn.seconds for turn in found if turn.voice == voice)
        kept = [turn for turn in edited if turn.voice == voice]
        is_pure = sum(turn.seconds for turn in kept) >= _MIN_PURE_SHARE * all_seconds
        names = {turn.name for turn in kept}
        if not is_pure or any(turn.naming for turn in kept):
            known[voice] = names.pop() if is_pure and len(names) == 1 else ""
    return known


def with_recognised(turns: Sequence[Turn], recognised: Mapping[int, Naming]) -> list[Turn]:
    """Return the turns with the names of recognised voices, where no banner or editor has said otherwise."""
    return [turn if turn.naming else replace(turn, naming=recognised.get(turn.voice)) for turn in turns]


def annotations(turns: Sequence[Turn], usual_names: Mapping[str, str]) -> Iterator[Annotation]:
    """Yield the speaker track. Voices with one name are one speaker. `usual_names` is by a person's folded names."""
    numbers: dict[str | int, int] = {}
    for turn in turns:
        name = usual_names.get(fold(turn.name), turn.name)
        number = numbers.setdefault(fold(name) or turn.voice, len(numbers) + 1)
        attributes = {SPEAKER: f"Speaker {number}"}
        if turn.naming and name:
            evidence = {
                "named_by": turn.naming.source.value,
                "named_at": f"{turn.naming.time:.3f}",
                "named_in": turn.naming.video_id,
                "author": turn.naming.author,
            }
            attributes |= {key: value for key, value in evidence.items() if value}
        yield Annotation(turn.start, turn.end, name, attributes=attributes)


def _speaker(turn: Turn) -> str | int:
    """Return what one speaker's turns share. A name may join two voices, or split one between two people."""
    return fold(turn.name) or turn.voice


def _heard_most(turns: Iterable[Turn], edit: SpeakerEdit) -> str | int | None:
    seconds: defaultdict[str | int, float] = defaultdict(float)
    for turn in turns:
        if shared := shared_seconds((turn.start, turn.end), (edit.start, edit.end)):
            seconds[_speaker(turn)] += shared
    return max(seconds, key=seconds.__getitem__, default=None)


def _outside(turns: Iterable[Turn], edit: SpeakerEdit) -> Iterator[Turn]:
    for turn in turns:
        if turn.end <= edit.start or edit.end <= turn.start:
            yield turn
            continue
        for remnant in (replace(turn, end=edit.start), replace(turn, start=edit.end)):
            if remnant.seconds >= _MIN_REMNANT_SECONDS:
                yield remnant

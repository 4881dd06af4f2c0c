"""Finds the tracks that corrections belong to, and returns them as the editors have left them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rushes.types.annotations import Annotation, Track, TrackSpec
from rushes.words.corrections.correction import Correction
from rushes.words.corrections.prose import ProseLines
from rushes.words.corrections.standalone import StandaloneLines

Lines = ProseLines | StandaloneLines


def correction_origin(spec: TrackSpec, track: Track) -> str:
    """Return the origin that a track's corrections carry. They need one where another track runs at the same time."""
    return track.origin if spec.has_alternatives or track.is_parallel else ""


def lines_for(spec: TrackSpec, tracks: Sequence[Track], origin: str) -> Lines:
    """Return the lines that a correction with this origin is made on, among a video's tracks."""
    return _lines(spec, _of_origin(spec, tracks, origin))


def with_corrections(spec: TrackSpec, tracks: Sequence[Track], corrections: Sequence[Correction]) -> list[Track]:
    """Return a video's tracks with the corrections of one track laid over them. Those left with no line are dropped.

    >>> speech = TrackSpec("speech", "Speech", is_prose=True)
    >>> heard = Annotation(0, 4, "Good evening. Miss her Smith", ((0, 0), (5, 0.5), (14, 2), (19, 2.5), (23, 3)))
    >>> correction = Correction("speech", 2, 4, "Mr Smith", heard="Missed a Smith", before="Good evening.")
    >>> (track,) = with_corrections(speech, [Track("speech", (heard,))], [correction])
    >>> [(line.start, line.text) for line in track.annotations]
    [(0, 'Good evening.'), (2, 'Mr Smith')]
    """
    origins = {correction.origin for correction in corrections}
    present_origins = {origin: _present_origin(spec, tracks, origin, corrections) for origin in origins}
    by_origin = defaultdict(list)
    for correction in corrections:
        by_origin[present_origins[correction.origin]].append(correction)
    lines_by_track: dict[int, list[Annotation]] = {}
    new_lines: list[Annotation] = []
    for origin, of_origin in by_origin.items():
        chosen = _of_origin(spec, tracks, origin)
        if origin and not chosen:  # Their subtitle file or sound track has gone, and they wait for its return.
            continue
        lines_by_track |= {id(track): [] for track in chosen}
        for track, line in _lines(spec, chosen).corrected(of_origin):
            (lines_by_track[id(track)] if track else new_lines).append(line)
    result = [replace(track, annotations=tuple(lines_by_track.get(id(track), track.annotations))) for track in tracks]
    return [track for track in (*result, Track(spec.name, tuple(new_lines))) if track.annotations]


def _lines(spec: TrackSpec, tracks: Sequence[Track]) -> Lines:
    return ProseLines(tracks) if spec.is_prose else StandaloneLines(tracks)


def _of_origin(spec: TrackSpec, tracks: Sequence[Track], origin: str) -> list[Track]:
    """Return the tracks that one correction may touch. The main speech is one transcript, in any language."""
    return [track for track in tracks if track.name == spec.name and correction_origin(spec, track) == origin]


def _present_origin(spec: TrackSpec, tracks: Sequence[Track], origin: str, corrections: Sequence[Correction]) -> str:
    """Return the name that a subtitle file now has. One that was renamed is known by a line that was corrected."""
    if not spec.has_alternatives or _of_origin(spec, tracks, origin):
        return origin
    corrected = {(correction.start, correction.heard) for correction in corrections if correction.origin == origin}
    for track in tracks:
        if track.name == spec.name and any((line.start, line.text) in corrected for line in track.annotations):
            return track.origin
    return origin

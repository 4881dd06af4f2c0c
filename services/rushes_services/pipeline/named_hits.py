"""Works out where each person and each sound is in a video, as the hits that a search will give."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from rushes.segment.shots import Shot
from rushes.store.catalog.facets import NamedHit
from rushes.store.catalog.records import Run
from rushes.structure.description.names import banner_mentions
from rushes.text import fold
from rushes.types.annotations import Annotation, Track, TrackName, main_tracks
from rushes.types.facets import BANNER, MENTION, RangeKind
from rushes.types.hits import Quote, SegmentHit, keyframe_key
from rushes.types.outline import Segment
from rushes.types.ranges import TimeRange, shared_seconds
from rushes.types.speakers import SOUND_TRACK, SPEAKER_NAME, SPEAKER_TRACK, NameSource
from rushes.types.words import ScreenRole, role_of
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.shots import nearest, shots_of
from rushes_services.pipeline.stages import DECODE
from rushes_services.platform import limits

_BANNER_EDGE_SECONDS = 0.5  # The screen is read twice a second, so a banner may seem to run this far over a cut.
_MAX_PAUSE_SECONDS = 3.0  # One person's turns that are closer than this are one hit.
_MIN_ON_CAMERA_SECONDS = 1.0
_QUOTED_CHARACTERS = 120
# These scores are set by judgement.
_SPEAKING_SCORE, _RECOGNISED_SCORE, _SEEN_SCORE, _MENTION_SCORE = 1.0, 0.95, 0.9, 0.9
_MIN_SOUND_SCORE = 0.52  # Whatever is on the track is a match.
_LENGTH_BONUS, _LONG_SECONDS = 0.01, 30.0  # Of equally sure ranges, the longer comes first.


class NamedHits:
    """Makes the hits of one run. `tracks` are its words, speakers and sounds, with the speakers on the lines."""

    def __init__(self, app: AppContext, run: Run, tracks: Sequence[Track], scenes: Sequence[Segment]) -> None:
        assert run.info is not None
        self._app, self._run, self._timecode = app, run, run.info.timecode
        self._tracks, self._scenes = tracks, scenes

    def all(self) -> list[NamedHit]:
        distinct: dict[tuple[RangeKind, str, float], NamedHit] = {}
        people = list(self._of_people())
        for named in (*people, *self._of_mentions(people), *self._of_sounds()):
            if len(named.name) <= limits.NAME:
                distinct.setdefault((named.kind, fold(named.name), named.hit.start), named)
        return list(distinct.values())

    def _of_people(self) -> Iterator[NamedHit]:
        speeches, sightings = self._speeches(), self._sightings()
        for speech in speeches:
            score = _RECOGNISED_SCORE if speech.attributes["named_by"] == NameSource.VOICE else _SPEAKING_SCORE
            for kind in (RangeKind.SPEAKING, RangeKind.PERSON):
                yield self._spoken(kind, speech.text, (speech.start, speech.end), score)
        for name, span, moment in sightings:
            yield self._named(RangeKind.SEEN, name, span, _SEEN_SCORE, BANNER, moment=moment)
            own = [(speech.start, speech.end) for speech in speeches if fold(speech.text) == fold(name)]
            on_camera = [other for other in own if shared_seconds(span, other) >= _MIN_ON_CAMERA_SECONDS]
            for start, end in on_camera:
                yield self._spoken(RangeKind.ON_CAMERA, name, (max(start, span[0]), min(end, span[1])), _SPEAKING_SCORE)
            if not on_camera:
                yield self._named(RangeKind.PERSON, name, span, _SEEN_SCORE, BANNER, moment=moment)

    def _speeches(self) -> list[Annotation]:
        """Return the turns of the named speakers, joined where one goes on after a pause."""
        speeches: list[Annotation] = []
        for turn in self._on(SPEAKER_TRACK):
            last = speeches[-1] if speeches else None
            if last and last.text == turn.text and turn.start - last.end <= _MAX_PAUSE_SECONDS:
                speeches[-1] = Annotation(last.start, turn.end, last.text, attributes=last.attributes)
            else:
                speeches.append(turn)
        return [speech for speech in speeches if speech.text]

    def _sightings(self) -> list[tuple[str, TimeRange, float]]:
        """Return each name on a banner, with the range of the banner's shots and a moment at which it is up."""
        banners = [line for line in self._on(TrackName.SCREEN) if role_of(line) is ScreenRole.NAME]
        sightings = []
        for banner in banners:
            edge = min(_BANNER_EDGE_SECONDS, (banner.end - banner.start) / 2)
            during = [
                shot for shot in self._shots if shot.start <= banner.end - edge and banner.start + edge < shot.end
            ]
            for mention in banner_mentions([banner], {}) if during else ():
                sightings.append((mention.entity.name, (during[0].start, during[-1].end), mention.time))
        usual = self._usual_names([name for name, _, _ in sightings])
        return [(name, span, moment) for name, (_, span, moment) in zip(usual, sightings, strict=True)]

    def _of_mentions(self, people: Sequence[NamedHit]) -> Iterator[NamedHit]:
        """Yield the scenes that name somebody who is not there. A scene's names include those on its banners."""
        mentions = [(each.name, scene) for scene in self._scenes for each in scene.entities if each.kind == "person"]
        usual = self._usual_names([name for name, _ in mentions])
        for name, (_, scene) in zip(usual, mentions, strict=True):
            span = scene.start, scene.end
            there = ((each.hit.start, each.hit.end) for each in people if fold(each.name) == fold(name))
            if not any(shared_seconds(span, other) for other in there):
                yield self._named(RangeKind.MENTION, name, span, _MENTION_SCORE, MENTION)

    def _of_sounds(self) -> Iterator[NamedHit]:
        for sound in self._on(SOUND_TRACK):
            score = max(sound.score or 0, _MIN_SOUND_SCORE)
            yield self._named(RangeKind.SOUND, sound.text, (sound.start, sound.end), score, SOUND_TRACK)

    def _spoken(self, kind: RangeKind, name: str, span: TimeRange, score: float) -> NamedHit:
        lines = self._lines_by_speaker.get(fold(name), ())
        words = " ".join(line.text for line in lines if shared_seconds(span, (line.start, line.end)) > 0)
        if len(words) > _QUOTED_CHARACTERS:
            words = words[:_QUOTED_CHARACTERS].rsplit(" ", 1)[0] + " …"
        return self._named(kind, name, span, score, SPEAKER_TRACK, suffix=words and f": {words}")

    def _named(
        self,
        kind: RangeKind,
        name: str,
        span: TimeRange,
        score: float,
        source: str,
        *,
        moment: float | None = None,
        suffix: str = "",
    ) -> NamedHit:
        """Return a hit that opens at `moment`, or else at its start, and quotes its name followed by `suffix`."""
        start, end = span
        opens = start if moment is None else moment
        still = self._keyframe_for(span, (start + end) / 2 if moment is None else moment)
        time = start if still is None else still
        hit = SegmentHit(
            run_id=self._run.id,
            video_id=self._run.video_id,
            keyframe="" if still is None else keyframe_key(self._run.folders[DECODE.name], still),
            time=time,
            timecode=self._timecode.at(time),
            start=start,
            end=end,
            start_timecode=self._timecode.at(start),
            words=(Quote(source, opens, end, self._timecode.at(opens), name + suffix, ((0, len(name)),)),),
            sources=(source,),
        )
        shortfall = _LENGTH_BONUS * _LONG_SECONDS / (_LONG_SECONDS + end - start)
        return NamedHit(kind, name, score - shortfall, hit)

    def _keyframe_for(self, span: TimeRange, moment: float) -> float | None:
        """Return a keyframe of the shot at a moment, or else the nearest that there is."""
        place = bisect_left(self._shots, moment, key=lambda shot: shot.end)
        of_shot = self._shots[place].keyframes if place < len(self._shots) else ()
        candidates = of_shot or [time for shot in self._shots for time in shot.keyframes]
        return nearest(candidates, moment, *span) if candidates else None

    def _usual_names(self, names: Sequence[str]) -> list[str]:
        usual = self._app.catalog.people.usual_names(set(names)) if names else {}
        return [usual.get(fold(name), name) for name in names]

    def _on(self, track_name: str) -> list[Annotation]:
        return [each for track in main_tracks(self._tracks) if track.name == track_name for each in track.annotations]

    @cached_property
    def _lines_by_speaker(self) -> dict[str, list[Annotation]]:
        lines: dict[str, list[Annotation]] = {}
        for line in sorted(self._on(TrackName.SPEECH), key=lambda line: line.start):
            lines.setdefault(fold(line.attributes.get(SPEAKER_NAME, "")), []).append(line)
        return lines

    @cached_property
    def _shots(self) -> list[Shot]:
        return list(shots_of(self._app, self._run))

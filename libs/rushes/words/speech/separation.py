"""Sorts a file's channels into the tracks that are transcribed, so that each thing that is said is heard once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rushes.types.arrays import Floats, Samples
from rushes.types.formats import SoundTrack
from rushes.words.speech.sameness import harmonics, is_same_speech

_MIN_OWN_STEPS = 24  # of speech that no earlier channel has. Any less is only the edges of what one does have.
_MIN_DUAL_STEPS = 48
_MIN_PARALLEL_SHARE = 0.5  # of a channel's speech, during which another says something else


@dataclass
class Channel:
    """Half a minute or so of one channel."""

    track: SoundTrack
    number: int
    samples: Samples
    probabilities: Samples  # for each step, that it holds speech
    speaks: NDArray[np.bool_]  # for each step

    @cached_property
    def harmonics(self) -> Floats:
        return harmonics(self.samples, len(self.samples) // len(self.speaks))

    def repeats(self, other: "Channel") -> NDArray[np.bool_]:
        """Return for each step whether the two carry the same speech."""
        return is_same_speech(self.harmonics, other.harmonics)


@dataclass
class Group:
    """Channels that make one transcript. Where they all speak, the clearest is heard."""

    track: SoundTrack
    channels: list[Channel]
    is_parallel: bool = False  # It mostly speaks while an earlier track does, as a translation would.

    @property
    def speaks(self) -> NDArray[np.bool_]:
        return np.asarray(np.any([channel.speaks for channel in self.channels], axis=0))


class Separator:
    """Is given the blocks of one file in turn, and remembers what it has learnt of the tracks."""

    def __init__(self) -> None:
        self._dual: set[SoundTrack] = set()  # pairs whose two channels are tracks of their own
        self._spoken_steps: Counter[SoundTrack] = Counter()
        self._overlapping_steps: Counter[SoundTrack] = Counter()

    def groups(self, channels: Sequence[Channel]) -> list[Group]:
        """Return the groups of a block's channels. A channel loses the speech that an earlier group has too."""
        self._dual |= {first.track for first, second in pairwise(channels) if _are_dual(first, second)}
        groups: dict[SoundTrack, Group] = {}
        for channel in channels:
            track = channel.track.only(channel.number) if channel.track in self._dual else channel.track
            track = _track_to_join(channel, [group for group in groups.values() if group.track != track]) or track
            groups.setdefault(track, Group(track, [])).channels.append(channel)
        self._mark_parallel(list(groups.values()))
        return list(groups.values())

    def _mark_parallel(self, groups: Sequence[Group]) -> None:
        for place, group in enumerate(groups):
            speaks = group.speaks
            earlier = np.any([np.zeros_like(speaks), *(other.speaks for other in groups[:place])], axis=0)
            self._spoken_steps[group.track] += int(speaks.sum())
            self._overlapping_steps[group.track] += int((speaks & earlier).sum())
            overlapping = self._overlapping_steps[group.track]
            group.is_parallel = overlapping > _MIN_PARALLEL_SHARE * self._spoken_steps[group.track]


def _are_dual(first: Channel, second: Channel) -> bool:
    """Return whether the two channels of a pair keep saying different things at once, and so are no stereo."""
    if first.track != second.track or len(first.track.channels) != 2:
        return False
    enough = max(_MIN_DUAL_STEPS, _MIN_PARALLEL_SHARE * max(first.speaks.sum(), second.speaks.sum()))
    both = first.speaks & second.speaks
    return bool(both.sum() >= enough and (both & ~first.repeats(second)).sum() >= enough)


def _track_to_join(channel: Channel, earlier: Sequence[Group]) -> SoundTrack | None:
    """Return the track of which a channel is just another microphone. If there is none, silence what it repeats."""
    if not (earlier and channel.speaks.any()):
        return None
    repeated = [np.any([channel.repeats(other) for other in group.channels], axis=0) for group in earlier]
    shared = [int((steps & channel.speaks).sum()) for steps in repeated]
    is_own = ~np.any(repeated, axis=0)
    if max(shared) and (channel.speaks & is_own).sum() < _MIN_OWN_STEPS:
        return earlier[int(np.argmax(shared))].track
    channel.probabilities = channel.probabilities * is_own
    channel.speaks = channel.speaks & is_own
    return None

"""Keeps a recording's shots up to date as the splitter reports, with the shot in progress among them."""

from dataclasses import replace

from rushes.segment.shots import Shot, Transition, TransitionKind

# After a restart, decoding goes back by the first of these, so that the splitter has seen enough by the second.
REWIND_SECONDS = 16.0
_UNDECIDED_SECONDS = 10.0
_MIN_KEYFRAME_GAP_SECONDS = 1.0  # between one from before a restart and one from after it


class ProvisionalShots:
    """Takes the splitter's keyframes and shots. It can take over from another, whose last shot is `in_progress`.

    The splitter then starts before `position`, which is how far the other had decoded. What it repeats is passed over.
    """

    def __init__(self, in_progress: Shot | None = None, position: float = 0.0) -> None:
        self._shot = in_progress or Shot(0.0, 0.0, None, ())
        self._known_until = position - _UNDECIDED_SECONDS if in_progress else -1.0
        self._known_keyframe = max((self._shot.start - 1e-4, *self._shot.keyframes))
        if self._shot.keyframes:
            self._known_keyframe += _MIN_KEYFRAME_GAP_SECONDS
        self._ended: list[Shot] = []

    def add_keyframe(self, time: float) -> bool:
        """Give the shot in progress a keyframe, and return whether that is new."""
        if self._shot.keyframes and time <= self._known_until:
            return False
        if time <= self._known_keyframe:
            return False
        self._shot = replace(self._shot, keyframes=(*self._shot.keyframes, time))
        return True

    def end_shot(self, shot: Shot) -> None:
        if shot.end <= max((self._known_until, self._shot.start + 1e-4, *self._shot.keyframes)):
            return
        is_same = abs(shot.start - self._shot.start) < 1e-4 and shot.transition
        transition = shot.transition if is_same else self._shot.transition
        self._ended.append(replace(self._shot, end=shot.end, transition=transition))
        # How a shot began is told only when it ends.
        self._shot = Shot(shot.end, shot.end, Transition(TransitionKind.CUT, shot.end, shot.end), ())
        self._known_keyframe = shot.end - 1e-4

    def take(self, position: float) -> list[Shot]:
        """Return the shots that have ended since the last call, and then the one in progress, as far as `position`."""
        ended, self._ended = self._ended, []
        return [*ended, replace(self._shot, end=position)] if position > self._shot.start + 1e-4 else ended

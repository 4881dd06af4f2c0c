"""Numbers the voices of a recording as it runs, so that a voice keeps its number from one stretch to the next."""

from dataclasses import replace

import numpy as np

from rushes.types.speakers import Turn, Voice
from rushes.voices.clustering import is_same_voice
from rushes.voices.diarization import Diarization
from rushes.voices.similarity import corrected, cosines

_MAX_VOICES = 100  # Those that have been silent for longest are forgotten.


class VoiceFollower:
    """Remembers the voices that have been heard. Their embeddings are biometric data, and never leave its memory."""

    def __init__(self, numbers_used: int = 0) -> None:
        self._count = numbers_used
        self._voices: dict[int, Voice] = {}  # by their numbers, with the last to speak last

    def numbered(self, stretch: Diarization) -> list[Turn]:
        """Return a stretch's turns, with the number of a known voice on each that is of one."""
        numbers = {voice.number: self._take_in(voice) for voice in stretch.voices}
        for number in list(self._voices)[:-_MAX_VOICES]:
            del self._voices[number]
        return [replace(turn, voice=numbers[turn.voice]) for turn in stretch.turns]

    def _take_in(self, voice: Voice) -> int:
        known = self._same_as(voice)
        if known is None:
            self._count += 1
            self._voices[self._count] = replace(voice, number=self._count)
            return self._count
        total = known.embedding * known.seconds + voice.embedding * voice.seconds
        del self._voices[known.number]
        embedding = (total / np.linalg.norm(total)).astype(np.float32)
        self._voices[known.number] = replace(known, seconds=known.seconds + voice.seconds, embedding=embedding)
        return known.number

    def _same_as(self, voice: Voice) -> Voice | None:
        known = list(self._voices.values())
        if not known:
            return None
        similarities = cosines(voice.embedding[None], np.array([other.embedding for other in known]))
        (row,) = corrected(similarities, np.array([voice.seconds]), np.array([other.seconds for other in known]))
        likest = known[row.argmax()]
        return likest if is_same_voice(row.max(), min(voice.seconds, likest.seconds)) else None

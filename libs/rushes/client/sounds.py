"""Holds the client's calls for sounds."""

from collections.abc import Callable, Iterable

from rushes.client.calls import Calls, as_text
from rushes.connection import Connection
from rushes.v1 import sounds_pb2 as pb
from rushes.v1.detectors_pb2 import Label
from rushes.v1.sounds_pb2_grpc import SoundsStub


class SoundCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._sounds = SoundsStub(connection.channel)

    def sounds(self) -> list[pb.Sound]:
        with self._calling():
            return list(self._sounds.ListSounds(pb.ListSoundsRequest()).sounds)

    def teach_sound(
        self, name: str, marks: Iterable[Label], *, on_warning: Callable[[str], None] = lambda warning: None
    ) -> pb.Sound:
        """Teach a new sound from ranges in which it is heard, or is `absent`; or add such marks to a taught one."""
        with self._calling():
            answer = self._sounds.TeachSound(pb.TeachSoundRequest(name=as_text(name), marks=marks))
        for warning in answer.warnings:
            on_warning(warning)
        return answer.sound

    def delete_sound(self, name: str) -> pb.Sound:
        with self._calling():
            return self._sounds.DeleteSound(pb.DeleteSoundRequest(name=as_text(name)))

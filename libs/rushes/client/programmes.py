"""Holds the client's calls for programme profiles."""

from rushes.client.calls import Calls, as_text
from rushes.connection import Connection
from rushes.v1 import programmes_pb2 as pb
from rushes.v1.detectors_pb2 import View
from rushes.v1.programmes_pb2_grpc import ProgrammesStub


class ProgrammeCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._programmes = ProgrammesStub(connection.channel)

    def save_programme(
        self, name: str, *, bumper: View | None = None, banner: View | None = None, cuts: bool = False
    ) -> pb.Programme:
        """Save a programme's profile. It applies to new videos, and to those that are indexed again."""
        profile = pb.Programme(name=as_text(name), bumper=bumper, banner=banner, cuts=cuts)
        with self._calling():
            return self._programmes.SaveProgramme(pb.SaveProgrammeRequest(programme=profile))

    def programmes(self) -> list[pb.Programme]:
        with self._calling():
            return list(self._programmes.ListProgrammes(pb.ListProgrammesRequest()).programmes)

    def delete_programme(self, name: str) -> pb.Programme:
        with self._calling():
            return self._programmes.DeleteProgramme(pb.DeleteProgrammeRequest(name=as_text(name)))

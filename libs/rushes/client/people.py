"""Holds the client's calls for the people who speak or are seen."""

from collections.abc import Callable, Iterator

from rushes.client.calls import PAGE_SIZE, Calls, as_text
from rushes.connection import Connection
from rushes.v1 import people_pb2 as pb
from rushes.v1.people_pb2_grpc import PeopleStub


class PeopleCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._people = PeopleStub(connection.channel)

    def people(
        self, name: str = "", *, on_warning: Callable[[str], None] = lambda warning: None
    ) -> Iterator[pb.Person]:
        """Yield everybody whose name has this text, in order of name."""
        request = pb.ListPeopleRequest(name=as_text(name), page_size=PAGE_SIZE)
        for page in self._pages(self._people.ListPeople, request):
            for warning in () if request.page_token else page.warnings:
                on_warning(warning)
            yield from page.people

    def person(self, name: str) -> pb.Person:
        with self._calling():
            return self._people.GetPerson(pb.GetPersonRequest(name=as_text(name)))

    def rename_person(self, name: str, new_name: str) -> pb.Person:
        """Give a person a new name throughout the library. If somebody has it, the two are merged."""
        with self._calling():
            return self._people.RenamePerson(pb.RenamePersonRequest(name=as_text(name), new_name=as_text(new_name)))

    def split_person(self, other_name: str) -> pb.Person:
        """Make one of a person's other names a person of its own again."""
        with self._calling():
            return self._people.SplitPerson(pb.SplitPersonRequest(name=as_text(other_name)))

    def erase_person(self, name: str) -> int:
        """Erase every embedding of a person's voice for good, and return their number."""
        with self._calling():
            return self._people.ErasePerson(pb.ErasePersonRequest(name=as_text(name))).voices

    def recognition(self) -> bool:
        """Return whether voices are recognised across the library."""
        with self._calling():
            return self._people.GetRecognition(pb.GetRecognitionRequest()).on

    def set_recognition(self, *, on: bool) -> None:
        """Turn recognition on for the videos that are indexed from now on; or off, which erases every embedding."""
        with self._calling():
            self._people.SetRecognition(pb.SetRecognitionRequest(on=on))

"""Answers the calls that list, rename and erase people, and that turn the recognition of voices on and off."""

from collections.abc import Iterator, Sequence

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.store.catalog.people import Person
from rushes.text import fold
from rushes.types.search import WHOLE_LIBRARY
from rushes.v1 import people_pb2 as pb
from rushes.v1 import people_pb2_grpc
from rushes_services.api import requests
from rushes_services.api.scopes import scope_for, visible_videos
from rushes_services.api.search.facets import catch_up
from rushes_services.api.training.specs import checked_name
from rushes_services.pipeline.context import AppContext
from rushes_services.pipeline.facets import update_facets
from rushes_services.pipeline.recognition import erase_person
from rushes_services.platform import limits, metrics

_MAX_EXAMPLES = 20


class People(people_pb2_grpc.PeopleServicer):
    def __init__(self, app: AppContext) -> None:
        self._app = app
        self._people = app.catalog.people
        self._voices = app.catalog.voices
        for operation in ("rename", "split", "erase"):
            metrics.PEOPLE_CHANGES.labels(operation)

    def ListPeople(self, request: pb.ListPeopleRequest, _: ServicerContext) -> pb.ListPeopleResponse:
        limits.at_most(limits.NAME, request.name, "The name")
        size, paging = limits.page_size(request.page_size, 100), requests.Paging(request)
        warnings = catch_up(self._app)
        people = self._people.page(scope_for(self._app), request.name, paging.position, size + 1)
        token = paging.token(paging.position + size) if len(people) > size else ""
        return pb.ListPeopleResponse(people=map(_summary, people[:size]), next_page_token=token, warnings=warnings)

    def GetPerson(self, request: pb.GetPersonRequest, _: ServicerContext) -> pb.Person:
        return self._described(self._find(request.name))

    def RenamePerson(self, request: pb.RenamePersonRequest, _: ServicerContext) -> pb.Person:
        new_name = checked_name(request.new_name, "person")
        person = self._find(request.name)
        owner = self._people.usual_names([new_name]).get(fold(new_name), new_name)
        if fold(owner) != fold(new_name) and self._is_hidden(owner):  # A merge would say who goes by that name.
            raise InvalidArgumentError(f"{new_name!r} cannot be given to this person. Choose another name.")
        self._check_merge(person.name, owner)
        usual_name = self._people.rename(person.name, new_name)
        names = [usual_name, *self._people.other_names(usual_name)]
        if self._voices.erased_among(names):  # An erasure is of the person, under whatever name.
            erase_person(self._app, names)
        metrics.PEOPLE_CHANGES.labels("rename").inc()
        return self._after_change(usual_name)

    def SplitPerson(self, request: pb.SplitPersonRequest, _: ServicerContext) -> pb.Person:
        person = self._find(request.name)
        if fold(person.name) == fold(request.name):
            raise InvalidArgumentError(f"{person.name} is the name that this person goes by. Give one of their others.")
        self._people.split(request.name)
        metrics.PEOPLE_CHANGES.labels("split").inc()
        return self._after_change(request.name)

    def ErasePerson(self, request: pb.ErasePersonRequest, _: ServicerContext) -> pb.ErasePersonResponse:
        update_facets(self._app)  # However long it takes, since a voice that has yet to get their name would be missed.
        person = self._find(request.name)
        count = erase_person(self._app, [person.name, *self._people.other_names(person.name)])
        metrics.PEOPLE_CHANGES.labels("erase").inc()
        catch_up(self._app)
        return pb.ErasePersonResponse(voices=count)

    def GetRecognition(self, request: pb.GetRecognitionRequest, _: ServicerContext) -> pb.Recognition:
        return pb.Recognition(on=bool(self._voices.epoch()))

    def SetRecognition(self, request: pb.SetRecognitionRequest, _: ServicerContext) -> pb.Recognition:
        self._voices.set_recognition(on=request.on)
        return pb.Recognition(on=request.on)

    def _is_hidden(self, name: str) -> bool:
        return not self._look_up(name) and bool(self._people.named([name], WHOLE_LIBRARY))

    def _check_merge(self, name: str, other: str) -> None:
        """Refuse a merge that would erase somebody, since only an admin may do that and no split undoes it."""
        erased = self._voices.erased_among([name, other])
        spared = [each for each in (name, other) if fold(each) not in erased]
        if erased and spared and self._people.named(spared, WHOLE_LIBRARY):
            raise InvalidArgumentError(
                "The voice of one of these two has been erased, and a merge would erase the other's for good. "
                "If they are one person, ask an admin to erase both first."
            )

    def _find(self, name: str) -> Person:
        limits.at_most(limits.NAME, name, "The name")
        catch_up(self._app)
        person = self._look_up(name)
        if person is None:
            raise NotFoundError(f"Nobody called {name!r} is known to speak or to be seen. Look in the list of people.")
        return person

    def _look_up(self, name: str) -> Person | None:
        usual_name = self._people.usual_names([name]).get(fold(name), name)
        return next(iter(self._people.named([usual_name], scope_for(self._app))), None)

    def _after_change(self, name: str) -> pb.Person:
        """Return a person whose videos have been queued. If those are many, the counts are not yet whole."""
        catch_up(self._app)
        return self._described(self._look_up(name) or Person(name))

    def _described(self, person: Person) -> pb.Person:
        message = _summary(person)
        message.other_names.extend(self._people.other_names(person.name))
        names = [person.name, *message.other_names]
        message.voice_examples.extend(self._examples(names))
        message.erased = bool(self._voices.erased_among(names))
        return message

    def _examples(self, names: Sequence[str]) -> Iterator[pb.Person.VoiceExample]:
        named = [voice for voice in self._voices.of_person(names) if voice.name]
        readable = self._app.catalog.videos.not_hidden([voice.video_id for voice in named], scope_for(self._app))
        longest = sorted((voice for voice in named if voice.video_id in readable), key=lambda voice: -voice.seconds)
        del longest[_MAX_EXAMPLES:]
        videos = {video.id: video for video in visible_videos(self._app, list({voice.video_id for voice in longest}))}
        for voice in longest:
            video = videos.get(voice.video_id)
            if video and video.serving and video.serving.info:
                start, end = voice.sample
                timecode = video.serving.info.timecode.at(start)
                yield pb.Person.VoiceExample(
                    video_id=video.id, video_name=video.name, start=start, end=end, timecode=timecode
                )


def _summary(person: Person) -> pb.Person:
    return pb.Person(name=person.name, videos=person.videos, speaking_seconds=person.speaking_seconds)

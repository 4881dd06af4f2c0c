"""Answers the calls that save, list and remove programme profiles."""

from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError
from rushes.v1 import programmes_pb2 as pb
from rushes.v1 import programmes_pb2_grpc
from rushes_services.api.training.specs import checked_name
from rushes_services.peers import objects
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits


class Programmes(programmes_pb2_grpc.ProgrammesServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self._programmes = app, app.catalog.programmes

    def SaveProgramme(self, request: pb.SaveProgrammeRequest, _: ServicerContext) -> pb.Programme:
        profile = request.programme
        profile.name = checked_name(profile.name, "programme")
        if not (views := [getattr(profile, part) for part in ("bumper", "banner") if profile.HasField(part)]):
            raise InvalidArgumentError("A profile needs a picture of the bumper, of the name banner, or of both.")
        objects.check(self._app, views)
        self._programmes.save(profile.name, profile.SerializeToString(deterministic=True))
        return _without_images(profile)

    def ListProgrammes(self, request: pb.ListProgrammesRequest, _: ServicerContext) -> pb.ListProgrammesResponse:
        return pb.ListProgrammesResponse(
            programmes=[_without_images(pb.Programme.FromString(stored)) for stored in self._programmes.all()]
        )

    def DeleteProgramme(self, request: pb.DeleteProgrammeRequest, _: ServicerContext) -> pb.Programme:
        limits.at_most(limits.NAME, request.name, "The name")
        if stored := self._programmes.remove(request.name):
            return _without_images(pb.Programme.FromString(stored))
        raise NotFoundError(f"There is no programme {request.name!r}. It may have been removed.")


def _without_images(profile: pb.Programme) -> pb.Programme:
    for view in (profile.bumper, profile.banner):
        if view.image:
            view.ClearField("image")
    return profile

import grpc
import pytest

from rushes import Client
from rushes.errors import PermissionDeniedError
from rushes.v1 import (
    access_pb2,
    archive_pb2,
    bins_pb2,
    concepts_pb2,
    detectors_pb2,
    editing_pb2,
    enrichment_pb2,
    exports_pb2,
    library_pb2,
    programmes_pb2,
    retention_pb2,
    search_pb2,
    stages_pb2,
    webhooks_pb2,
)
from tests.cluster.deployment import TOKENS
from tests.footage import CAR

EDITOR = {"IndexVideo", "UploadVideo", "UpdateVideo", "RetryVideo", "DetectShots", "CheckPlayback", "OutlineVideo"}
EDITOR |= {"ChangeSubtitles", "Transcribe", "ChangeEdits", "UndoChange", "CopyEdits", "SaveObject", "CancelJob"}
EDITOR |= {"TrainConcepts", "TrainEvents", "DescribeEvent", "TeachDetector", "RenameDetector", "RollBackDetectors"}
EDITOR |= {"ImportTable", "UpdateVideos"}
ADMIN = {
    "DeleteVideo",
    "ReindexVideo",
    "AddConcepts",
    "DeleteConcept",
    "SaveProgramme",
    "DeleteProgramme",
}
ADMIN |= {"DeleteDetector", "LoadVocabulary", "DeleteVocabulary"}
ADMIN |= {"ListWebhooks", "ListDeliveries", "Redeliver", "PingWebhook"}
ADMIN |= {"CreateToken", "ListTokens", "RevokeToken", "ListAuditEvents"}
ADMIN |= {"ListDeletedVideos", "RestoreVideo", "SetLegalHold", "PreviewRetention"}
SERVICE = {
    "DescribeKeyframes",
    "PrepareFeature",
    "RunCascades",
    "ReadFrames",
    "CutClip",
    "ProbeFormat",
    "FindEvents",
    "MatchObject",
    "MatchFootage",
}
METHODS = [
    method
    for module in (
        library_pb2,
        search_pb2,
        concepts_pb2,
        detectors_pb2,
        programmes_pb2,
        editing_pb2,
        enrichment_pb2,
        exports_pb2,
        bins_pb2,
        stages_pb2,
        archive_pb2,
        webhooks_pb2,
        access_pb2,
        retention_pb2,
    )
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if method.name not in ("GetSignInOptions", "BeginSignIn", "FinishSignIn")
]


def outcome(address, path, token):
    """The status of a call with an empty request. On the wire, every kind of call is a stream each way."""
    with grpc.insecure_channel(address) as channel:
        call = channel.stream_stream(path)(
            iter([b""]),
            metadata=[("authorization", f"Bearer {token}")] if token else [],
            timeout=2 if "/Watch" in path else None,  # Once let in, it never ends.
        )
        try:
            list(call)
        except grpc.RpcError as error:
            return (
                error.code().name
                if error.code().name in ("UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED")
                else "let in"
            )
        return "let in"


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_every_call_of_every_service_needs_a_token_that_is_strong_enough(deployment, method):
    service = method.containing_service
    address = deployment.address(service.name.lower() if service.file is stages_pb2.DESCRIPTOR else "api")

    def unless(refused):
        return "PERMISSION_DENIED" if method.name in refused else "let in"

    expected = {
        None: "UNAUTHENTICATED",
        TOKENS["admin"][:-1]: "UNAUTHENTICATED",
        TOKENS["reader"]: unless(SERVICE | EDITOR | ADMIN),
        TOKENS["service"]: unless(EDITOR | ADMIN),
        TOKENS["editor"]: unless(SERVICE | ADMIN),
        TOKENS["admin"]: "let in",
    }
    assert {token: outcome(address, f"/{service.full_name}/{method.name}", token) for token in expected} == expected


def test_reflection_needs_a_token_and_health_does_not(deployment):
    address = deployment.address("indexer")
    assert outcome(address, "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", None) == "UNAUTHENTICATED"
    assert outcome(address, "/grpc.health.v1.Health/Check", None) == "let in"


def test_not_even_an_admin_may_name_a_file_outside_the_media_folders(cluster):
    media, bucket = cluster.media, f"s3://{cluster.bucket}"
    (media / "link.mp4").symlink_to(CAR)
    outside = [
        CAR,
        media / "link.mp4",
        f"file://{media}/../a.mp4",
        f"file://{media}/%2e%2e/a.mp4",
        f"file://{media}-2/a.mp4",
    ]
    outside += [
        f"{bucket}/index/a.mp4",
        f"{bucket}/media/../a.mp4",
        f"{bucket}/media-2/a.mp4",
        "s3://other/media/a.mp4",
    ]
    outside += [f"{bucket}/media/rushes/blobs/uploads/1/original"]
    with Client(cluster.address("api"), token=TOKENS["admin"]) as admin:
        for uri in outside:
            with pytest.raises(PermissionDeniedError, match="outside the server's media folders"):
                admin.index(uri)

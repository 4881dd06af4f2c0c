"""Holds the client's calls about signing in, tokens, the audit trail and the trash."""

import time
from collections.abc import Callable, Iterable, Iterator

from rushes.client.calls import PAGE_SIZE, Calls, Name, as_text
from rushes.connection import Connection
from rushes.v1 import access_pb2 as pb
from rushes.v1 import access_pb2_grpc, retention_pb2
from rushes.v1.retention_pb2_grpc import RetentionStub
from rushes.v1.video_pb2 import Video


class AccessCalls(Calls):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._sign_in = access_pb2_grpc.SignInStub(connection.channel)
        self._tokens = access_pb2_grpc.TokensStub(connection.channel)
        self._audit = access_pb2_grpc.AuditStub(connection.channel)
        self._retention = RetentionStub(connection.channel)

    def sign_in(self, show: Callable[[str, str], object]) -> str:
        """Sign a person in by the device flow, and return their token. `show` gets where to go, and the code."""
        with self._calling():
            begun = self._sign_in.BeginSignIn(pb.BeginSignInRequest())
            show(begun.url, begun.user_code)
            interval = begun.interval
            while True:
                answer = self._sign_in.FinishSignIn(pb.FinishSignInRequest(device_code=begun.device_code))
                if answer.token:
                    return answer.token
                interval += 5 * answer.slow_down
                time.sleep(interval)

    def sign_out(self) -> None:
        with self._calling():
            self._sign_in.SignOut(pb.SignOutRequest())

    def create_token(self, name: str, role: str = "reader", *, groups: Iterable[str] = (), days: float = 0) -> pb.Token:
        """Make a token. Only this answer has its `secret`."""
        with self._calling():
            return self._tokens.CreateToken(pb.CreateTokenRequest(name=name, role=role, groups=groups, days=days))

    def tokens(self) -> list[pb.Token]:
        """Return the named tokens, and the sessions of the people who are signed in."""
        with self._calling():
            return list(self._tokens.ListTokens(pb.ListTokensRequest()).tokens)

    def revoke_token(self, token_id: str) -> pb.Token:
        with self._calling():
            return self._tokens.RevokeToken(pb.RevokeTokenRequest(token=token_id))

    def audit_events(self, where: pb.ListAuditEventsRequest | None = None) -> Iterator[pb.AuditEvent]:
        """Yield the events of the audit trail that pass a request's filters, newest first."""
        return (event for page in self._audit_pages(where, as_csv=False) for event in page.events)

    def audit_csv(self, where: pb.ListAuditEventsRequest | None = None) -> Iterator[bytes]:
        """Yield the same as one CSV file, in pieces."""
        return (page.csv for page in self._audit_pages(where, as_csv=True))

    def deleted_videos(self) -> Iterator[Video]:
        request = retention_pb2.ListDeletedVideosRequest(page_size=PAGE_SIZE)
        return (video for page in self._pages(self._retention.ListDeletedVideos, request) for video in page.videos)

    def restore(self, video_id: str) -> Video:
        with self._calling():
            return self._retention.RestoreVideo(retention_pb2.RestoreVideoRequest(video=video_id))

    def set_legal_hold(self, video: Name, *, hold: bool = True) -> Video:
        with self._calling():
            return self._retention.SetLegalHold(retention_pb2.SetLegalHoldRequest(video=as_text(video), hold=hold))

    def preview_retention(self, limit: int = 20) -> list[retention_pb2.PreviewRetentionResponse.Rule]:
        """Return each retention rule with what it would delete now, of which up to `limit` videos are listed."""
        with self._calling():
            return list(self._retention.PreviewRetention(retention_pb2.PreviewRetentionRequest(limit=limit)).rules)

    def _audit_pages(
        self, where: pb.ListAuditEventsRequest | None, *, as_csv: bool
    ) -> Iterator[pb.ListAuditEventsResponse]:
        request = pb.ListAuditEventsRequest(page_size=PAGE_SIZE, as_csv=as_csv)
        request.MergeFrom(where or pb.ListAuditEventsRequest())
        return self._pages(self._audit.ListAuditEvents, request)

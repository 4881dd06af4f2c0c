"""Answers the calls that sign people in and out, and that manage tokens."""

from dataclasses import replace

from google.protobuf.empty_pb2 import Empty
from grpc import ServicerContext

from rushes.errors import InvalidArgumentError, NotFoundError, UnauthenticatedError
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.credentials import Credential, CredentialKind
from rushes.v1 import access_pb2 as pb
from rushes.v1 import access_pb2_grpc
from rushes_services.api import requests
from rushes_services.pipeline.context import AppContext
from rushes_services.platform import limits
from rushes_services.platform.callers import Role, identity, signature
from rushes_services.wire import messages

_ROLES = {role.name.lower(): role for role in (Role.READER, Role.EDITOR, Role.ADMIN)}
_MAX_DAYS = 36_500


class SignIn(access_pb2_grpc.SignInServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self._accounts = app, app.accounts

    def GetSignInOptions(self, request: pb.GetSignInOptionsRequest, _: ServicerContext) -> pb.SignInOptions:
        return pb.SignInOptions(company_sign_on=bool(self._app.settings.oidc.issuer))

    def BeginSignIn(self, request: pb.BeginSignInRequest, _: ServicerContext) -> pb.BeginSignInResponse:
        limits.at_most(limits.PATH, request.redirect_uri, "The redirect_uri")
        if request.redirect_uri:
            away = self._accounts.provider.redirection(request.redirect_uri, again=request.ask_again)
            return pb.BeginSignInResponse(url=away.url, state=away.state, nonce=away.nonce, code_verifier=away.verifier)
        answer = self._accounts.provider.begin_device_flow()
        return pb.BeginSignInResponse(
            url=answer.get("verification_uri_complete") or answer["verification_uri"],
            user_code=answer["user_code"],
            device_code=answer["device_code"],
            interval=float(answer.get("interval", 5)),
        )

    def FinishSignIn(self, request: pb.FinishSignInRequest, _: ServicerContext) -> pb.FinishSignInResponse:
        from rushes_services.platform.oidc import StillWaitingError

        provider = self._accounts.provider
        flow = request.code, request.redirect_uri, request.code_verifier, request.nonce
        if not (request.device_code or all(flow)):
            raise InvalidArgumentError("Give a device_code, or a code with its redirect_uri, code_verifier and nonce.")
        try:
            person = provider.poll_device(request.device_code) if request.device_code else provider.exchange(*flow)
        except StillWaitingError as waiting:
            return pb.FinishSignInResponse(slow_down=waiting.args[0])
        except UnauthenticatedError as error:
            self._app.audit_trail.record_refusal("somebody who was signing in", str(error))
            raise
        way = "on the command line" if request.device_code else "in a browser"
        return pb.FinishSignInResponse(token=self._accounts.begin_session(person, way))

    def SignOut(self, request: pb.SignOutRequest, context: ServicerContext) -> Empty:
        authorization = str(dict(context.invocation_metadata()).get("authorization", ""))
        self._accounts.end_session(identity.get().session_id, authorization.removeprefix("Bearer "))
        return Empty()


class Tokens(access_pb2_grpc.TokensServicer):
    def __init__(self, app: AppContext) -> None:
        self._app, self._credentials = app, app.catalog.credentials

    def CreateToken(self, request: pb.CreateTokenRequest, _: ServicerContext) -> pb.Token:
        name, role = request.name.strip(), _ROLES.get(request.role.lower() or "reader")
        if not (0 < len(name) <= 60 and name.isprintable()) or set(name) & set(",;"):
            raise InvalidArgumentError("A token needs a name of at most 60 characters, with no comma or semicolon.")
        if role is None:
            raise InvalidArgumentError(f"{request.role[:40]!r} is not a role. Choose among {', '.join(_ROLES)}.")
        if not 0 <= request.days <= _MAX_DAYS:
            raise InvalidArgumentError(f"A token may work for up to {_MAX_DAYS:,} days, or until it is revoked.")
        expires = self._app.catalog.database.now() + 86_400 * request.days if request.days else None
        groups = requests.groups(request.groups)
        token, secret = self._app.accounts.create_token(name, role, groups, expires, signature.get().author)
        message = self._message(token)
        message.secret = secret
        return message

    def ListTokens(self, request: pb.ListTokensRequest, _: ServicerContext) -> pb.ListTokensResponse:
        tokens, sessions = (map(self._message, self._credentials.of_kind(kind)) for kind in CredentialKind)
        return pb.ListTokensResponse(tokens=[*tokens, *(session for session in sessions if session.state == "active")])

    def RevokeToken(self, request: pb.RevokeTokenRequest, _: ServicerContext) -> pb.Token:
        token = self._credentials.get(request.token) if request.token.isalnum() else None
        if token is None:
            unknown = f"No token has the id {request.token[:40]!r}."
            raise NotFoundError(f"{unknown} `rushes tokens list` shows those that do.", in_app=unknown)
        detail = f"Revoked the {token.kind} of {token.name} ({token.id})"
        self._credentials.revoke(token.id, AuditEvent(signature.get().author, Action.MANAGED, detail=detail))
        return self._message(replace(token, is_revoked=True))

    def _message(self, token: Credential) -> pb.Token:
        has_expired = token.expires and token.expires <= self._app.catalog.database.now()
        return pb.Token(
            id=token.id,
            name=token.name,
            role=self._app.accounts.role_of(token).name.lower(),
            groups=token.groups,
            kind=token.kind,
            state="revoked" if token.is_revoked else "expired" if has_expired else "active",
            create_time=messages.timestamp(token.created),
            expire_time=messages.timestamp(token.expires) if token.expires else None,
            use_time=messages.timestamp(token.used) if token.used else None,
        )

"""Issues named tokens and people's sessions, and says whose a token is. Every process reads them from the catalog."""

import base64
import hmac
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from rushes.errors import InvalidArgumentError, PermissionDeniedError, UnauthenticatedError
from rushes.store.catalog import Catalog
from rushes.store.catalog.audit import Action, AuditEvent
from rushes.store.catalog.credentials import Credential, CredentialKind
from rushes_services.platform.access_settings import Oidc
from rushes_services.platform.callers import Identity, Role, digest_of, viewing_token

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

    from rushes_services.platform.oidc import Person, Provider

_PREFIX = "rushes_"  # by which a scanner for leaked secrets knows one
_NOTE_USE_SECONDS = 300
_ACCOUNT_PREFIXES = ("user:", "name:", "token:")  # No group of the provider's may pass for somebody's account.


class Accounts:
    def __init__(self, catalog: Catalog, settings: Oidc) -> None:
        self._catalog, self._credentials, self._settings = catalog, catalog.credentials, settings

    @cached_property
    def provider(self) -> "Provider":
        from rushes_services.platform.oidc import Provider  # slow to import, and a laptop has none

        if not self._settings.issuer:
            raise InvalidArgumentError("This server has no company sign-on. Ask its admin for a token.")
        return Provider(self._settings)

    def look_up(self, token: str) -> Identity | None:
        """Return whose a token is, if it is good now. Raise UnavailableError if that cannot be told."""
        if self._settings.issuer and token.count(".") == 2:
            with suppress(UnauthenticatedError):
                person = self.provider.bearer_of(token)
                return self._identity_of_person(f"user:{person.subject}", person.name, person.groups)
            return None
        # A credential is stored under its viewing token, which is all that a request for a picture has.
        credential = self._credentials.with_digest([digest_of(viewing_token(token)), digest_of(token)])
        if credential is None:
            return None
        is_viewing = credential.digest == digest_of(token)
        current = self._current(credential, token if is_viewing else viewing_token(token))
        known = self._identity_of(current) if current else None
        return known and replace(known, is_viewing=is_viewing)

    def create_token(
        self, name: str, role: Role, groups: Sequence[str], expires: float | None, who: str
    ) -> tuple[Credential, str]:
        """Return a new token with its secret, which is never known again."""
        token, secret = self._new(CredentialKind.TOKEN, name, f"name:{name}", groups, expires)
        token = replace(token, role=role.name.lower())
        detail = f"Made the {token.role} token {name} ({token.id}), for the groups: {'; '.join(groups) or 'none'}"
        self._credentials.add(token, AuditEvent(who, Action.MANAGED, detail=detail))
        return token, secret

    def begin_session(self, person: "Person", way: str) -> str:
        """Return the token of a new session. Raise PermissionDeniedError if none of the person's groups has a role."""
        account, now = f"user:{person.subject}", self._catalog.database.now()
        known = self._identity_of_person(account, person.name, person.groups)
        if known is None:
            self._catalog.audit.add([AuditEvent(person.name, Action.REFUSED, detail="Signed in, and has no role")])
            raise PermissionDeniedError(f"{person.name} is in no group that may use Rushes. Ask whoever runs it.")
        expires = now + 3600 * self._settings.session_hours
        expires = expires if person.refresh_token else min(expires, person.expires)
        session, secret = self._new(CredentialKind.SESSION, person.name, account, person.groups, expires)
        event = AuditEvent(person.name, Action.SIGNED_IN, detail=f"As {known.role.name.lower()}, {way}")
        self._credentials.add(self._renewed(session, person, viewing_token(secret)), event)
        return secret

    def end_session(self, session_id: str, token: str) -> None:
        if session := self._credentials.get(session_id):
            self._credentials.revoke(session.id, AuditEvent(session.name, Action.SIGNED_OUT))
            if session.sealed:
                self.provider.revoke(_cipher(viewing_token(token)).decrypt(session.sealed).decode())

    def role_of(self, credential: Credential) -> Role:
        known = self._identity_of(credential)
        return known.role if known else Role.NOBODY

    def _new(
        self, kind: CredentialKind, name: str, account: str, groups: Sequence[str], expires: float | None
    ) -> tuple[Credential, str]:
        secret, now = _PREFIX + secrets.token_hex(24), self._catalog.database.now()
        digest = digest_of(viewing_token(secret))
        return Credential(secrets.token_hex(6), digest, kind, name, account, "", list(groups), now, expires), secret

    def _current(self, credential: Credential, viewing: str) -> Credential | None:
        """Return a credential as it now stands, or None if it has ended."""
        now = self._catalog.database.now()
        if credential.is_revoked or (credential.expires and credential.expires <= now):
            return None
        if credential.renew_at and credential.renew_at <= now:
            return self._ask_the_provider(credential.id, viewing)
        if now - (credential.used or 0) > _NOTE_USE_SECONDS:
            with suppress(Exception):  # A full disk must not lock anybody out.
                self._credentials.note_used(credential.id)
        return credential

    def _ask_the_provider(self, session_id: str, viewing: str) -> Credential | None:
        # A provider may take a refresh token only once, and end the session if it comes twice.
        with self._catalog.database.exclusively(f"sessions-{session_id[0]}"):
            session = self._credentials.get(session_id)
            if session is None or session.is_revoked or not self._settings.issuer:
                return None
            if (session.renew_at or 0) > self._catalog.database.now():
                return session
            try:
                person = self.provider.refresh(_cipher(viewing).decrypt(session.sealed).decode())
                if f"user:{person.subject}" != session.account:
                    raise UnauthenticatedError("The sign-on provider has described somebody else.")
            except UnauthenticatedError as error:
                self._credentials.revoke(session.id, AuditEvent(session.name, Action.SIGNED_OUT, detail=str(error)))
                return None
            session = self._renewed(session, person, viewing)
            self._credentials.renew(session)
            return session

    def _renewed(self, session: Credential, person: "Person", viewing: str) -> Credential:
        now = self._catalog.database.now()
        session = replace(session, groups=list(person.groups), used=now)
        if not person.refresh_token:
            return session
        sealed = _cipher(viewing).encrypt(person.refresh_token.encode()).decode()
        return replace(session, renew_at=min(now + self._settings.recheck_seconds, person.expires), sealed=sealed)

    def _identity_of(self, credential: Credential) -> Identity | None:
        if credential.kind == CredentialKind.TOKEN:
            role = Role[credential.role.upper()]
            return Identity(role, credential.account, credential.name, frozenset(credential.groups))
        known = self._identity_of_person(credential.account, credential.name, credential.groups)
        return known and replace(known, session_id=credential.id)

    def _identity_of_person(self, account: str, name: str, groups: Sequence[str]) -> Identity | None:
        theirs = frozenset(group.casefold() for group in groups if not group.casefold().startswith(_ACCOUNT_PREFIXES))
        settings = self._settings
        granted = {Role.ADMIN: settings.admins, Role.EDITOR: settings.editors, Role.READER: settings.readers}
        for role, names in granted.items():
            if any(group == "*" or group.casefold() in theirs for group in names):
                return Identity(role, account, name, theirs, is_person=True)
        return None


def _cipher(viewing: str) -> "Fernet":
    """Return what seals a session's refresh token. The catalog has only a digest of what the key is made from."""
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hmac.digest(viewing.encode(), b"refresh token", "sha256")))

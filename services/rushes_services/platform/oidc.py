"""Talks to the company's OpenID Connect provider, and checks the tokens that it has signed."""

import secrets
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import httpx2
from authlib.integrations.base_client import OAuthError
from authlib.integrations.httpx_client import OAuth2Client
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from rushes.errors import UnauthenticatedError, UnavailableError
from rushes.text import printable
from rushes_services.platform.access_settings import Oidc

_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"]
_TIMEOUT_SECONDS = 10
_KEYS_SECONDS = 300  # after which a key that the provider has withdrawn is refused
_MIN_REFETCH_SECONDS = 1  # so that made-up tokens cannot make us flood the provider
_LEEWAY_SECONDS = 30  # for a provider whose clock is ahead
_WAITING = ("authorization_pending", "slow_down")
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"

Claims = Mapping[str, Any]


@dataclass(frozen=True)
class Person:
    subject: str
    name: str
    groups: tuple[str, ...]
    expires: float  # of the token that says so
    refresh_token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Redirection:
    """Begins the code flow. The browser keeps the rest while it is away at `url`."""

    url: str
    state: str
    nonce: str
    verifier: str


class StillWaitingError(Exception):
    """The person has yet to approve a device. The argument says whether it asks too often."""


class Provider:
    """Each method raises UnauthenticatedError if the provider says no, and UnavailableError if it cannot be asked."""

    def __init__(self, settings: Oidc) -> None:
        self._settings = settings
        self._trust = ssl.create_default_context(cafile=settings.ca_file)
        self._lock = threading.Lock()
        self._published: tuple[Claims, KeySet] | None = None
        self._fetched = 0.0

    def redirection(self, redirect_uri: str, *, again: bool) -> Redirection:
        """With `again`, the provider asks who it is even if it remembers somebody."""
        nonce, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(48)
        more = {"prompt": "login"} if again else {}
        with self._client(scope=self._scope(), redirect_uri=redirect_uri, code_challenge_method="S256") as client:
            endpoint = self._endpoint("authorization")
            url, state = client.create_authorization_url(endpoint, code_verifier=verifier, nonce=nonce, **more)
        return Redirection(url, state, nonce, verifier)

    def exchange(self, code: str, redirect_uri: str, verifier: str, nonce: str) -> Person:
        with self._client(redirect_uri=redirect_uri) as client:
            answer = client.fetch_token(self._endpoint("token"), code=code, code_verifier=verifier)
            return self._person(client, answer, nonce={"essential": True, "value": nonce})

    def begin_device_flow(self) -> Claims:
        """Return the provider's answer, as RFC 8628 lays it down."""
        with self._client() as client:
            body = {"client_id": self._settings.client_id, "scope": self._scope()}
            auth = client.client_auth(client.token_endpoint_auth_method) if client.client_secret else None
            endpoint = self._endpoint("device_authorization")
            answer = client.request("POST", endpoint, data=body, auth=auth, withhold_token=True)
            return dict(client.parse_response_token(answer))

    def poll_device(self, device_code: str) -> Person:
        with self._client() as client:
            answer = client.fetch_token(self._endpoint("token"), grant_type=_DEVICE_GRANT, device_code=device_code)
            return self._person(client, answer)

    def refresh(self, refresh_token: str) -> Person:
        with self._client() as client:
            answer = client.refresh_token(self._endpoint("token"), refresh_token)
            return self._person(client, {"refresh_token": refresh_token, **answer}, is_refresh=True)

    def revoke(self, refresh_token: str) -> None:
        """Tell the provider that a session has ended, if it will listen."""
        with suppress(UnauthenticatedError, UnavailableError), self._client() as client:
            client.revoke_token(self._endpoint("revocation"), refresh_token, "refresh_token")

    def bearer_of(self, token: str) -> Person:
        claims = self._verified(token, self._settings.audience or self._settings.client_id)
        return self._described(claims, claims["exp"])

    def _person(self, client: OAuth2Client, answer: Claims, *, is_refresh: bool = False, **expected: Any) -> Person:
        """Some providers keep the groups out of the ID token, and some give no ID token when they refresh."""
        claims: Claims = {}
        if "id_token" in answer or not is_refresh:
            claims = self._verified(answer.get("id_token", ""), self._settings.client_id, **expected)
        if self._groups(claims) is None and (not claims or "userinfo_endpoint" in self._documents()[0]):
            described = client.get(self._endpoint("userinfo"))
            if described.status_code in (401, 403):
                raise UnauthenticatedError("The sign-on provider no longer knows who you are.")
            more = described.raise_for_status().json()
            if more["sub"] != claims.get("sub", more["sub"]):
                raise UnauthenticatedError("The sign-on provider has described two different people.")
            claims = {**more, **claims}
        expires = claims.get("exp") or answer.get("expires_at") or time.time() + self._settings.recheck_seconds
        return self._described(claims, expires, answer.get("refresh_token", ""))

    def _described(self, claims: Claims, expires: float, refresh_token: str = "") -> Person:
        login = str(claims.get("email") or claims.get("preferred_username") or claims["sub"])
        name = f"{claims['name']} ({login})" if claims.get("name") else login
        groups = self._groups(claims) or []
        names = tuple(map(str, groups)) if isinstance(groups, list) else (str(groups),)
        return Person(claims["sub"], printable(name)[:200], names, expires, refresh_token)

    def _groups(self, claims: Claims) -> Any:
        """Return the claim that has the groups. Its name may be a path, such as realm_access.roles."""
        value: Any = claims
        for step in self._settings.groups_claim.split("."):
            value = value.get(step) if isinstance(value, Mapping) else None
        return claims.get(self._settings.groups_claim, value)

    def _verified(self, token: str, audience: str, **expected: Any) -> Claims:
        registry = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
        try:
            try:
                claims = jwt.decode(token, self._documents()[1], registry=registry).claims
            except InvalidKeyIdError:  # The provider may have rotated its keys.
                claims = jwt.decode(token, self._documents(_MIN_REFETCH_SECONDS)[1], registry=registry).claims
            jwt.JWTClaimsRegistry(
                leeway=_LEEWAY_SECONDS,
                iss={"essential": True, "value": self._documents()[0]["issuer"]},
                aud={"essential": True, "value": audience},
                sub={"essential": True},
                exp={"essential": True},
                **expected,
            ).validate(claims)
        except (JoseError, ValueError, TypeError) as error:
            cause = error.description or error.error if isinstance(error, JoseError) else "it is damaged"
            raise UnauthenticatedError(f"The sign-on provider's token was refused: {cause}.") from None
        if claims["exp"] <= time.time():
            raise UnauthenticatedError("The sign-on provider's token has expired.")
        return claims

    def _scope(self) -> str:
        offered = self._documents()[0].get("scopes_supported", ())
        usual = [scope for scope in ("profile", "email", "groups", "offline_access") if scope in offered]
        return " ".join(dict.fromkeys(["openid", *(self._settings.scopes or usual)]))

    def _endpoint(self, name: str) -> str:
        if url := self._documents()[0].get(f"{name}_endpoint"):
            return str(url)
        raise UnavailableError(f"The sign-on provider has no {name.replace('_', ' ')} endpoint.")

    def _documents(self, max_age: float = _KEYS_SECONDS) -> tuple[Claims, KeySet]:
        """Return what the provider says of itself, and its keys."""
        issuer = str(self._settings.issuer).rstrip("/")
        with self._lock:
            if self._published is None or time.monotonic() - self._fetched > max_age:
                with _explained(), httpx2.Client(verify=self._trust, timeout=_TIMEOUT_SECONDS) as client:
                    described = client.get(f"{issuer}/.well-known/openid-configuration").raise_for_status().json()
                    if described["issuer"].rstrip("/") != issuer:
                        raise UnavailableError(
                            f"The sign-on provider calls itself {described['issuer']}. Set oidc.issuer to that."
                        )
                    keys = KeySet.import_key_set(client.get(described["jwks_uri"]).raise_for_status().json())
                self._published, self._fetched = (described, keys), time.monotonic()
            return self._published

    @contextmanager
    def _client(self, **options: Any) -> Iterator[OAuth2Client]:
        client_id, secret = self._settings.client_id, self._settings.client_secret.get_secret_value() or None
        options |= {"verify": self._trust, "timeout": _TIMEOUT_SECONDS, "leeway": 0}
        with _explained(), OAuth2Client(client_id, secret, **options) as client:
            yield client


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OAuthError as error:
        if error.error in _WAITING:
            raise StillWaitingError(error.error == "slow_down") from None
        is_passing = error.error in ("server_error", "temporarily_unavailable", "invalid_client")
        kind = UnavailableError if is_passing else UnauthenticatedError
        raise kind(f"The sign-on provider refused: {str(error.description or error.error)[:200]}.") from None
    except (httpx2.HTTPError, JoseError, ValueError, KeyError) as error:
        raise UnavailableError(
            f"The sign-on provider cannot be asked who you are ({type(error).__name__}). Try again shortly."
        ) from None

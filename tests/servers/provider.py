"""An OpenID Connect provider that others wrote: npm's oidc-provider, with its own sign-in pages."""

import json
import socket
from pathlib import Path

import httpx2
from joserfc.jwk import RSAKey

from tests.servers.processes import Daemon, tool

AUDIENCE = "https://rushes.example"
CLIENT_SECRET = "the secret of the client"


class Provider(Daemon):
    """`people` has each one's groups. Call `save` after changing that, or the `keys`, of which the first signs."""

    def __init__(self, folder, people):
        super().__init__(folder)
        self.issuer = f"http://127.0.0.1:{self.port}"
        self.people, self.keys, self.redirect_uris = people, [self.new_key()], [f"{self.issuer}/unused"]
        self.env = {
            "RUSHES_OIDC_ISSUER": self.issuer,
            "RUSHES_OIDC_CLIENT_ID": "rushes",
            "RUSHES_OIDC_CLIENT_SECRET": CLIENT_SECRET,
            "RUSHES_OIDC_AUDIENCE": AUDIENCE,
        }
        self.save()

    def command(self):
        return [tool("node"), Path(__file__).with_suffix(".mjs"), str(self.port)]

    def answers(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        return True

    @staticmethod
    def new_key():
        return RSAKey.generate_key(2048, auto_kid=True)

    def save(self):
        grants = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"]
        machine = {"grant_types": ["client_credentials"], "redirect_uris": [], "response_types": []}
        clients = [
            {"client_id": "rushes", "grant_types": grants, "redirect_uris": self.redirect_uris},
            {"client_id": "playout"} | machine,
        ]
        settings = {
            "people": self.people,
            "keys": [key.as_dict(private=True) for key in self.keys],
            "clients": [client | {"client_secret": CLIENT_SECRET} for client in clients],
        }
        (self.folder / "new.json").write_text(json.dumps(settings))
        (self.folder / "new.json").replace(self.folder / "provider.json")

    def machines_token(self, audience=AUDIENCE):
        """Returns an access token of the client "playout", whose groups are among the `people`."""
        request = {"grant_type": "client_credentials", "resource": audience}
        answer = httpx2.post(f"{self.issuer}/token", data=request, auth=("playout", CLIENT_SECRET))
        return answer.raise_for_status().json()["access_token"]

import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from rushes import Client, Metadata
from tests.footage import scene, write
from tests.pipeline.rig import Rig
from tests.programs import RUSHES, environment, serving
from tests.servers.provider import Provider
from tests.web.browsing import chromium

expect.set_options(timeout=20_000)

ADMIN_TOKEN = "admin:0123456789abcdef"
PEOPLE = {
    "reporter": ["Staff"],
    "investigator": ["staff", "Investigations"],
    "producer": ["editors"],
    "chief": ["admins"],
    "cleaner": ["facilities"],
    "playout": ["staff", "investigations"],
}


class Company:
    """A server, its provider, and the people who sign in there."""

    def __init__(self, server, provider, browser, folder):
        self.server, self.provider, self.browser, self.folder = server, provider, browser, folder
        self.admin = Client(server.grpc, token=ADMIN_TOKEN)
        embargoed = Metadata(title="The witness", embargo_until="2099-01-01", embargo_except=["investigations"])
        self.open = self.add("rabbit.mp4", scene("bunny", 10), Metadata(title="A rabbit"))
        self.embargoed = self.add("witness.mp4", scene("car", 10), embargoed)

    def add(self, name, pictures, metadata=None):
        video = self.admin.upload(write(self.folder / name, pictures), metadata=metadata).video
        self.admin.wait(video.id)
        return video.id

    @contextmanager
    def page(self):
        """The provider's pages ask for a font from the internet, which they do not get."""
        with self.browser.new_context(base_url=self.server.http) as context:
            context.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
            context.set_default_timeout(20_000)
            yield context.new_page()

    @contextmanager
    def page_of(self, person, path="/library"):
        with self.page() as page:
            page.goto(path)
            page.get_by_role("button", name="Use your company account").click()
            sign_in_at_the_provider(page, person)
            yield page

    def approve(self, person, url):
        with self.page() as page:
            page.goto(url)
            page.get_by_role("button", name="Continue").click()
            sign_in_at_the_provider(page, person)
            expect(page.get_by_text("Sign-in Success")).to_be_visible()

    def token_of(self, person):
        with Client(self.server.grpc) as client:
            return client.sign_in(lambda url, code: self.approve(person, url))

    def client_of(self, person):
        return Client(self.server.grpc, token=self.token_of(person))

    def terminal_of(self, person):
        """Returns the variables of a shell in which the person has run `rushes login`."""
        env = {"RUSHES_SERVER": self.server.grpc, "XDG_CONFIG_HOME": str(self.folder / person)}
        with subprocess.Popen([RUSHES, "login"], stderr=subprocess.PIPE, text=True, env=environment(**env)) as login:
            self.approve(person, re.search(r"Open (\S+)", login.stderr.readline())[1])
            assert f"Signed in as {person}@example.org" in login.stderr.read()
        return env


def sign_in_at_the_provider(page, person):
    page.get_by_placeholder("Enter any login").fill(person)
    page.get_by_placeholder("and password").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()


@pytest.fixture(scope="package")
def company(tmp_path_factory, checkpoint):
    folder = tmp_path_factory.mktemp("company")
    env = {
        "RUSHES_TOKENS_ADMIN": ADMIN_TOKEN,
        "RUSHES_SPEECH_MODEL": "none",
        "RUSHES_OIDC_READERS": "staff",
        "RUSHES_OIDC_EDITORS": "editors",
        "RUSHES_OIDC_ADMINS": "admins",
        "RUSHES_OIDC_RECHECK_SECONDS": "1",
    }
    with (
        Provider(folder / "provider", dict(PEOPLE)) as provider,
        serving(folder / "data", env=env | provider.env) as server,
        sync_playwright() as playwright,
    ):
        provider.redirect_uris = [f"{server.http}/signed-in"]
        provider.save()
        company = Company(server, provider, chromium(playwright), folder)
        with company.admin:
            yield company


class Archive(Rig):
    """A library with its media folder, in which deleted videos go to the trash."""

    def __init__(self, folder, **settings):
        self.media = folder / "media"
        self.media.mkdir(exist_ok=True)
        usual = {"speech_model": "none", "proxies": "none", "trash_days": 30, "media_folders": [str(self.media)]}
        super().__init__(folder / "data", **usual | settings)
        self._added = 0

    def file(self, name):
        """Returns a new file, which is like no other."""
        self._added += 1
        return write(self.media / name, scene("bunny", 2 + self._added))

    def add(self, name, **metadata):
        video = self.client.index(self.file(name), profile="fast", metadata=Metadata(**metadata)).video
        self.drain()
        return video.id


def ids(client):
    return [video.id for video in client.videos()]


@pytest.fixture
def archive(tmp_path, checkpoint):
    with Archive(tmp_path) as archive:
        yield archive

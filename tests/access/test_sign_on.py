"""People and machines sign in at a real provider."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from playwright.sync_api import expect

from rushes import Client, Metadata
from rushes.errors import NotFoundError, PermissionDeniedError, UnauthenticatedError, UnavailableError
from rushes.v1.access_pb2 import ListAuditEventsRequest
from rushes_services.platform.access_settings import Oidc
from rushes_services.platform.callers import viewing_token
from rushes_services.platform.oidc import Provider
from rushes_services.web.gateway import COOKIE
from tests.access.conftest import PEOPLE, ids, sign_in_at_the_provider
from tests.programs import eventually, rushes
from tests.servers.processes import free_port
from tests.servers.provider import AUDIENCE

pytestmark = pytest.mark.slow


def is_refused(client):
    try:
        client.session()
    except UnauthenticatedError:
        return True
    return False


def still_of(company, video, token):
    cookies = {"cookie": f"{COOKIE}={viewing_token(token)}"}
    return httpx2.get(f"{company.server.http}/media/videos/{video}/0.0", headers=cookies).status_code


@pytest.fixture
def regroup(company):
    def regroup(person, groups):
        company.provider.people[person] = groups
        company.provider.save()

    yield regroup
    company.provider.people = dict(PEOPLE)
    company.provider.save()


def test_two_people_see_different_libraries_on_the_command_line_and_over_grpc(company):
    reporter, investigator = company.terminal_of("reporter"), company.terminal_of("investigator")
    assert [video["id"] for video in rushes("list", "--json", env=reporter).lines] == [company.open]
    assert {video["id"] for video in rushes("list", "--json", env=investigator).lines} == {
        company.open,
        company.embargoed,
    }
    assert rushes("whoami", "--json", env=investigator).lines[0]["groups"] == ["investigations", "staff"]

    (saved,) = (company.folder / "reporter/rushes/sessions").iterdir()
    assert saved.stat().st_mode & 0o077 == 0
    with Client(company.server.grpc, token=saved.read_text()) as client:
        assert {hit.video_id for hit in client.search("a man in a car", rank_all=True)} == {company.open}
        rushes("logout", env=reporter)
        assert is_refused(client)
    assert not saved.exists()


def test_two_people_see_different_libraries_in_the_web_app(company):
    with company.page_of("investigator") as page:
        expect(page.get_by_role("link", name="The witness").first).to_be_visible()
    with company.page_of("reporter") as page:
        expect(page.get_by_role("link", name="A rabbit").first).to_be_visible()
        assert "witness" not in page.content()
        page.goto(f"/videos/{company.embargoed}")
        expect(page.get_by_text(re.compile("not in the library|No video has")).first).to_be_visible()


def test_the_next_person_at_a_browser_is_not_let_in_as_the_last(company):
    with company.page_of("investigator") as page:
        page.get_by_role("button", name=re.compile("Account|investigator")).click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Use your company account").click()
        expect(page.get_by_placeholder("Enter any login")).to_be_visible()


def test_a_sign_in_that_was_begun_in_another_browser_is_not_taken_up(company):
    with company.page() as page, company.page() as other:
        returns = []
        page.route("**/api/SignIn/FinishSignIn", lambda route: route.abort())
        page.on("request", lambda request: "/signed-in?" in request.url and returns.append(request.url))
        page.goto("/")
        page.get_by_role("button", name="Use your company account").click()
        sign_in_at_the_provider(page, "chief")
        expect(page.get_by_role("alert")).to_be_visible()
        other.goto(returns[0])
        expect(other.get_by_role("alert")).to_contain_text("not begun here")


def test_somebody_in_no_group_with_a_role_is_told_so(company):
    with company.page_of("cleaner") as page:
        expect(page.get_by_role("alert")).to_contain_text("cleaner@example.org is in no group that may use Rushes")
    (event,) = company.admin.audit_events(ListAuditEventsRequest(who="cleaner"))
    assert event.action == "refused"


def test_groups_give_roles_and_an_edit_bears_its_editors_name(company):
    with company.client_of("producer") as producer:
        producer.update(company.open, Metadata(house_id="R-1"))
        with pytest.raises(PermissionDeniedError, match="needs the admin role"):
            producer.delete(company.open)
        assert next(iter(producer.changes(company.open))).author == "producer@example.org"


def test_removal_from_a_group_ends_access_to_its_videos_and_then_to_all(company, regroup):
    token = company.token_of("investigator")
    with Client(company.server.grpc, token=token) as client, ThreadPoolExecutor() as pool:
        stream = pool.submit(lambda: list(client.matches()))
        assert still_of(company, company.embargoed, token) == 200
        regroup("investigator", ["staff"])
        eventually(lambda: still_of(company, company.embargoed, token) == 404, 20)
        with pytest.raises(NotFoundError):
            client.video(company.embargoed)
        assert not stream.done()

        regroup("investigator", [])
        assert isinstance(stream.exception(20), UnauthenticatedError)
        assert still_of(company, company.open, token) == 401


def test_an_account_that_is_closed_at_the_provider_loses_its_session_for_good(company, regroup):
    with company.client_of("reporter") as client:
        regroup("reporter", None)
        eventually(lambda: is_refused(client), 20)
        regroup("reporter", ["staff"])
        assert is_refused(client)


def test_signing_out_ends_open_streams_and_media_links(company):
    token = company.token_of("reporter")
    with Client(company.server.grpc, token=token) as client, ThreadPoolExecutor() as pool:
        stream = pool.submit(lambda: list(client.matches()))
        assert list(pool.map(lambda _: still_of(company, company.open, token), range(6))) == [200] * 6
        client.sign_out()
        assert isinstance(stream.exception(20), UnauthenticatedError)
    assert still_of(company, company.open, token) == 401
    assert token.encode() not in b"".join(path.read_bytes() for path in company.server.data.glob("catalog.sqlite*"))


def test_a_bearer_token_works_until_its_key_is_withdrawn(company):
    provider = company.provider
    with Client(company.server.grpc, token=provider.machines_token()) as old:
        assert company.embargoed in ids(old)
        provider.keys = [provider.new_key()]
        provider.save()
        with Client(company.server.grpc, token=provider.machines_token()) as new:
            eventually(lambda: not is_refused(new), 20)
        assert is_refused(old)


def test_a_bearer_token_is_refused_unless_all_is_right_with_it(company):
    provider = company.provider
    (key,), now = provider.keys, int(time.time())
    good = {"iss": provider.issuer, "aud": AUDIENCE, "sub": "reporter", "exp": now + 600, "groups": ["staff"]}

    def signed(key=key, algorithm="RS256", **changed):
        return jwt.encode({"alg": algorithm, "kid": provider.keys[0].kid}, good | changed, key)

    tokens = {
        "good": signed(),
        "for another audience": provider.machines_token("https://payroll.example"),
        "of another issuer": signed(iss="https://elsewhere.example"),
        "expired": signed(exp=now - 5),
        "not yet valid": signed(nbf=now + 300),
        "signed by a stranger": signed(provider.new_key()),
        "signed with a shared secret": signed(OctKey.generate_key(), "HS256"),
        "unsigned": "eyJhbGciOiJub25lIn0." + signed().split(".")[1] + ".",
        "damaged": "a.b.c",
    }
    admitted = []
    for name, token in tokens.items():
        with Client(company.server.grpc, token=token) as client:
            admitted += [] if is_refused(client) else [name]
    assert admitted == ["good"]


def test_a_provider_that_cannot_be_asked_lets_nobody_in_and_is_not_taken_for_a_no(company):
    token = company.provider.machines_token()
    with pytest.raises(UnavailableError, match="cannot be asked"):
        Provider(Oidc(issuer=f"http://127.0.0.1:{free_port()}", client_id="rushes", readers="*")).bearer_of(token)
    misnamed = company.provider.issuer.replace("127.0.0.1", "localhost")
    with pytest.raises(UnavailableError, match="calls itself"):
        Provider(Oidc(issuer=misnamed, client_id="rushes", readers="*")).bearer_of(token)

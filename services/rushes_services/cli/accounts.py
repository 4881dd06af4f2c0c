"""Defines the commands that sign in and out, and that manage tokens."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from rushes.errors import UnauthenticatedError
from rushes_services.cli import options, saved_sessions
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.access_pb2 import Token


@click.command()
@click.pass_obj
def login(invocation: Invocation) -> None:
    """Sign in to --server with your company account. Later commands to that server use the session."""
    from rushes_services.cli import output

    def show(url: str, code: str) -> None:
        output.messages.print(output.text(f"Open {url} and confirm the code {code}"), soft_wrap=True)

    with invocation.remote("") as client:
        token = client.sign_in(show)
    saved_sessions.save(str(invocation.server), token)
    with invocation.remote(token) as client:
        session = client.session()
    output.note(f"Signed in as {session.author}, with the role {session.role}.")
    if invocation.token:
        output.warn("RUSHES_TOKEN or --token is set, and is used in place of this session.")


@click.command()
@click.pass_obj
def logout(invocation: Invocation) -> None:
    """End your session with --server."""
    from rushes_services.cli import output

    with invocation.remote(saved_sessions.load(invocation.server or "")) as client, suppress(UnauthenticatedError):
        client.sign_out()
    saved_sessions.forget(str(invocation.server))
    output.note("Signed out.")


@click.command()
@options.as_json
@click.pass_obj
def whoami(invocation: Invocation, as_json: bool) -> None:
    """Say who the server takes you for, with your role and your groups."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        me = session.client.session()
    if as_json:
        output.emit({"name": me.author, "role": me.role, "groups": list(me.groups), "account": me.account})
    else:
        output.table(["Name", "Role", "Groups"], [[me.author, me.role, "; ".join(me.groups)]])


@click.group()
def tokens() -> None:
    """Make, list and revoke tokens for machines, and end people's sessions."""


@tokens.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["reader", "editor", "admin"], case_sensitive=False),
    default="reader",
    show_default=True,
)
@click.option("--group", "groups", multiple=True, help="Let it know of the videos that this group may.")
@click.option(
    "--days", type=click.FloatRange(0, min_open=True), help="For how long it works.  [default: until revoked]"
)
@options.as_json
@click.pass_obj
def create(
    invocation: Invocation, name: str, role: str, groups: tuple[str, ...], days: float | None, as_json: bool
) -> None:
    """Make a token, and print its secret, which is shown only this once."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        token = session.client.create_token(name, role, groups=groups, days=days or 0)
    if as_json:
        output.emit(output.fields(token))
    else:
        print(token.secret)
        output.note(f"Its id is {token.id}. Every call to this library's server now needs a token.")


@tokens.command("list")
@options.as_json
@click.pass_obj
def list_tokens(invocation: Invocation, as_json: bool) -> None:
    """List the tokens, and the people who are signed in. Tokens in the settings are not listed."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = session.client.tokens()
    if as_json:
        for token in listed:
            output.emit({name: value for name, value in output.fields(token).items() if name != "secret"})
    elif listed:
        output.table([">ID", "Name", "Kind", "Role", "Groups", "State", "Expires", "Last used"], map(_row, listed))
    else:
        output.note("There is no token, and nobody is signed in. `rushes tokens create NAME` makes one.")


@tokens.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.pass_obj
def revoke(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """End tokens or sessions now."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        for token in map(session.client.revoke_token, ids):
            output.note(f"Revoked the {token.kind} of {token.name}.")


def _row(token: "Token") -> list[object]:
    from rushes_services.cli import output

    times = (output.moment(time) if time.seconds else "" for time in (token.expire_time, token.use_time))
    return [token.id, token.name, token.kind, token.role, "; ".join(token.groups), token.state, *times]

"""Defines the commands that show what webhooks have been sent, and send it again."""

from itertools import islice
from typing import TYPE_CHECKING

import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation, Need

if TYPE_CHECKING:
    from rushes.v1.webhooks_pb2 import Delivery


@click.group()
def webhooks() -> None:
    """See what has been sent to the addresses in the setting `webhooks`."""


@webhooks.command("list")
@options.as_json
@click.pass_obj
def list_webhooks(invocation: Invocation, as_json: bool) -> None:
    """List the webhooks, and how much has not reached each."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = session.client.webhooks()
    if as_json:
        for hook in listed:
            output.emit(output.fields(hook))
    elif listed:
        rows = [[hook.name, hook.origin, hook.waiting, hook.failed, ", ".join(hook.events)] for hook in listed]
        output.table(["Name", "Server", ">Waiting", ">Failed", "Events"], rows)
    else:
        output.note("There are no webhooks. Set webhooks.NAME.url and webhooks.NAME.secret.")


@webhooks.command()
@click.argument("name", default="")
@click.option("--state", type=click.Choice(["waiting", "delivered", "failed", "dropped"], case_sensitive=False))
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, metavar="N")
@options.as_json
@click.pass_obj
def log(invocation: Invocation, name: str, state: str | None, limit: int, as_json: bool) -> None:
    """List deliveries, newest first."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        listed = list(islice(session.client.deliveries(name, state=state or ""), limit))
    if as_json:
        for delivery in listed:
            output.emit(output.fields(delivery) | {"number": delivery.number})
    elif listed:
        output.table([">Number", ">Time", "Webhook", "Event", "Video", "State", ">Tries", "Result"], map(_row, listed))
    else:
        output.note("There is no such delivery.")


@webhooks.command()
@click.argument("name")
@click.argument("numbers", metavar="[NUMBER]...", type=click.IntRange(1, 2**63 - 1), nargs=-1)
@click.pass_obj
def redeliver(invocation: Invocation, name: str, numbers: tuple[int, ...]) -> None:
    """Send deliveries again now: those with these numbers, or else all that have not got through."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        count = session.client.redeliver(name, numbers)
    output.note(f"Queued {output.count(count, 'event')}. `rushes webhooks log` shows what becomes of them.")


@webhooks.command()
@click.argument("name")
@click.pass_obj
def ping(invocation: Invocation, name: str) -> int:
    """Send a signed test event, and say how it was answered."""
    from rushes_services.cli import output

    with invocation.connect(Need.READ) as session:
        delivery = session.client.ping_webhook(name)
    output.results.print(output.text(f"{delivery.state}: {delivery.result}"), soft_wrap=True)
    return int(delivery.state != "delivered")


def _row(delivery: "Delivery") -> list[object]:
    from rushes_services.cli import output

    event = [delivery.number, output.moment(delivery.create_time), delivery.webhook, delivery.type, delivery.video_id]
    return [*event, delivery.state, delivery.attempts, delivery.result]

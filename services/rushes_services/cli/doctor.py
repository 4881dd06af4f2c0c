import click

from rushes_services.cli import options
from rushes_services.cli.invocation import Invocation


@click.command()
@options.as_json
@click.pass_obj
def doctor(invocation: Invocation, as_json: bool) -> int:
    """Check the model, the hardware and the servers, and say how to mend them."""
    from rushes_services.cli import checks, output

    healthy = True
    for finding in checks.run(invocation):
        healthy &= finding.status != "failed"
        if as_json:
            output.emit(vars(finding))
        else:
            style = {"ok": "green", "note": "yellow", "failed": "red"}[finding.status]
            line = output.text(f"{finding.status:7}", style) + output.text(f"{finding.check:10}{finding.detail}")
            output.results.print(line, soft_wrap=True)
    return int(not healthy)

"""Chooses the code page in which commands read the tables and lists that are not Unicode."""

from typing import TYPE_CHECKING

import click

from rushes_services.cli.invocation import Invocation

if TYPE_CHECKING:
    from rushes.typed_files import CodePage


def code_page() -> "CodePage":
    """Return the running command's setting `text_encoding`. Without one, each guess is shown as a warning."""
    from rushes.typed_files import CodePage
    from rushes_services.cli import output

    invocation: Invocation = click.get_current_context().obj
    return CodePage(invocation.settings.text_encoding, output.warn)

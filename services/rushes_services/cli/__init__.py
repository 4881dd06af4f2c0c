"""The command line. Its modules import what is slow only when a command runs, so that help comes at once."""

from rushes_services.cli.program import main

__all__ = ["main"]

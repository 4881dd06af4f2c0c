"""Implements the command line. Slow imports wait until a command runs, so that help comes at once."""

from rushes_services.cli.program import main

__all__ = ["main"]

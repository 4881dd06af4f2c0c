"""Reads the sound of recordings, in a process that does not give way to queries."""

from rushes_services.platform.child_processes import serve
from rushes_services.speech.child import answer

if __name__ == "__main__":
    serve(answer, is_live=True)

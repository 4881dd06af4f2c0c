"""Runs the decoder for recordings, in a process that does not give way to queries."""

from rushes_services.decode.child import decode
from rushes_services.platform.child_processes import serve

if __name__ == "__main__":
    serve(decode, is_live=True)

"""Holds one class for each gRPC service of the public API."""

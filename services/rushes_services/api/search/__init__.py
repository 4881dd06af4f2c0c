"""Connects `rushes.search` to this installation: its stores, its other services and its messages."""

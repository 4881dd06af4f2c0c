"""Wraps the calls that one service makes to another."""

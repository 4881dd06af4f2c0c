"""The calls that one service makes to another."""

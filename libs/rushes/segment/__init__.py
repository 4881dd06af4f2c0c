"""Splits a reel into shots, and picks the keyframes that stand for them."""

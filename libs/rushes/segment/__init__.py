"""Splits a video into shots, and picks the keyframes that stand for them."""

"""Describes keyframes by their local patterns, for the cascades that want them."""

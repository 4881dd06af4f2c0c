"""The public API, and every way by which a video comes in."""

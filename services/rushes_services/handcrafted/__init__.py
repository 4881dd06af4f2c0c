"""Stores keypoints, finds objects and reused footage by them, and describes keyframes for the cascades."""

"""Finds the very same object again: keypoints, a shortlist, geometry, and a track from first frame to last."""

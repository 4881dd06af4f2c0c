"""Describes how things move, by improved dense trajectories (Wang and Schmid, 2013) as Fisher vectors."""

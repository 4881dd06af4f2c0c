"""Makes event detectors, finds events in each video, and checks it against all that is saved."""

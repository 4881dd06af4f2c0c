"""Events: activities that last, found as ranges of time from a few clips or from a description."""

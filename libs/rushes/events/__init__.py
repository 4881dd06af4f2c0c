"""Finds events, which are activities that last, as ranges of time. They are learnt from clips or described."""

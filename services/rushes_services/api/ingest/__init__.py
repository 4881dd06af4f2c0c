"""Every way by which a video comes into the library."""

"""Makes each video playable in a browser, once it is indexed."""

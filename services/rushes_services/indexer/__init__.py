"""The one writer of the search index, and so also the home of the reconciler."""

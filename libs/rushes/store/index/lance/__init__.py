"""The embedded search index: LanceDB's files, in a folder or a bucket."""

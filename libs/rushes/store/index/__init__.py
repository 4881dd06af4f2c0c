"""The search index. Each kind of row has a module here, which works on the `Tables` of LanceDB or of OpenSearch."""

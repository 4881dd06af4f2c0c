"""Maps text to an embedding and to related concepts."""

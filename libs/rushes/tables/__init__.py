"""Reads an archive's catalogue, as people save it from a spreadsheet or a database."""

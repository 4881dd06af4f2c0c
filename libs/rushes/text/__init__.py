"""Compares users' text, makes it safe to show, and splits it into the terms and passages that are indexed."""

import unicodedata


def fold(text: str) -> str:
    """Return the text with the differences of letter case, Unicode form and spacing removed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def printable(text: str) -> str:
    """Return the text escaped, so that it cannot move the cursor, start a new line or otherwise command a terminal."""
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)

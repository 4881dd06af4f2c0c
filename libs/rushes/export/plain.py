"""Makes any text fit to be written to a file. Each format then escapes its own markup."""

import re
from urllib.parse import quote

_CONTROLS = re.compile(r"\r\n|[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NOT_CHARACTERS = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


def line(text: str) -> str:
    """Return the text on one line, with only the characters that UTF-8 and XML allow."""
    return _NOT_CHARACTERS.sub("\ufffd", _CONTROLS.sub(" ", text)).strip()


def lines(text: str) -> str:
    """Clean each line of the text as `line` does, and drop those that are blank."""
    return "\n".join(filter(None, map(line, text.splitlines())))


def file_name(text: str) -> str:
    """Return a name that a file can have on any system."""
    return re.sub(r"[^\w ,()-]+", "_", text)[:60].strip(" _-") or "export"


def percent_encoded(text: str) -> str:
    """Return the text as it is written in a URL. A file name that is not UTF-8 keeps its bytes."""
    try:
        return quote(text, errors="surrogateescape")
    except UnicodeEncodeError:
        return quote(text, errors="replace")

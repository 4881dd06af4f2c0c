"""Puts words in an Indian language into that language's own script.

The smaller Whisper models spell these languages by ear in a neighbour's script: Malayalam in Tamil letters, for one.
Unicode gives the same sound the same place in each of these scripts' blocks, so a letter is moved by an offset.
"""

import unicodedata

_BLOCK_SIZE = 0x80
_BLOCKS = {
    "hi": 0x900,
    "mr": 0x900,
    "ne": 0x900,
    "as": 0x980,
    "bn": 0x980,
    "pa": 0xA00,
    "gu": 0xA80,
    "ta": 0xB80,
    "te": 0xC00,
    "kn": 0xC80,
    "ml": 0xD00,
}
_TAMIL_NNNA, _TAMIL_NA = "\u0ba9", "\u0ba8"  # Tamil has two letters for the n that its neighbours write with one.


def in_own_script(text: str, language: str) -> str:
    """Return the text with its Indian letters in the language's script, where that script has them.

    >>> in_own_script("கடல் KSEB", "ml")
    'കടല് KSEB'
    """
    if language not in _BLOCKS:
        return text
    if language != "ta":
        text = text.replace(_TAMIL_NNNA, _TAMIL_NA)
    return "".join(_moved(letter, _BLOCKS[language]) for letter in text)


def _moved(letter: str, block: int) -> str:
    if not min(_BLOCKS.values()) <= ord(letter) < max(_BLOCKS.values()) + _BLOCK_SIZE:
        return letter
    counterpart = chr(block + ord(letter) % _BLOCK_SIZE)
    return counterpart if unicodedata.category(counterpart) != "Cn" else letter

"""Lists the capitalised words that may stand before a surname and are no given name.

A dictionary cannot tell them apart, since Bill, Mark and Rose are ordinary words too.
"""

_TITLES = """
    mr mrs ms miss dr doctor prof professor sir dame lord lady baroness president premier minister chancellor secretary
    senator congressman congresswoman representative governor mayor ambassador commissioner councillor speaker chairman
    chairwoman director leader candidate general admiral colonel major captain lieutenant sergeant officer inspector
    judge justice coach pope cardinal archbishop bishop father reverend rabbi imam ayatollah sheikh
    herr frau kanzler kanzlerin prasident prasidentin m mme monsieur madame ministre sr sra senor senora presidente
"""
_SENTENCE_OPENERS = """
    and but or so yet if when while after before since because although though as for with without from to in on at by
    about under unlike the that what why how where is was has had did does now then today tonight yesterday earlier
    later meanwhile however here even only
"""

BEFORE_A_SURNAME = frozenset((_TITLES + _SENTENCE_OPENERS).split())

"""Shows an entry of a vocabulary as the result of a look-up."""

from rushes.enrich.results import Result, listed
from rushes.types.vocabulary import Entry

_MAX_TEXTS = 10  # of one role


def entry_result(entry: Entry, source: str, language: str) -> Result:
    """Return an entry as a result, in the nearest language that it has."""
    title, *others = _texts(entry, language, "preferred") + _texts(entry, language, "alternative")
    about = _texts(entry, language, "definition") or _texts(entry, language, "note")
    facts = ("Also called", listed(others)), ("Broader", listed(_texts(entry, language, "broader")))
    return Result(source, title, " ".join(about), entry.uri, facts=facts).tidied()


def _texts(entry: Entry, language: str, role: str) -> list[str]:
    """Return an entry's texts of one role, in the nearest language that has any."""
    texts = [text for text in entry.texts if text.role == role]
    wanted = [language.partition("-")[0], "", "en"]

    def distance(tag: str) -> tuple[int, bool, str]:
        main = tag.partition("-")[0]
        return wanted.index(main) if main in wanted else len(wanted), tag != language.lower(), tag

    nearest = min((text.language for text in texts), key=distance, default="")
    return [text.value for text in texts if text.language == nearest][:_MAX_TEXTS]

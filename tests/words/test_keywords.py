import pytest

from rushes.words.keywords import distinct, scored_keywords
from rushes.words.tagging import tag

pytestmark = pytest.mark.slow  # Each language loads its dictionary.


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Well, I think that you know what we want to do.", []),
        ("en", "Interest rates may plummet, since the interest rate is absurdly high.", ["interest rates"]),
        ("en", "Write to info@harbour.org or @harbourmaster by 10:45, or see www.harbour.org/tides.", []),
        ("de", "Wir haben über das Hochwasser gesprochen, das Hochwasser in Passau.", ["Hochwasser", "Passau"]),
        ("fr", "Les pêcheurs bloquent une usine chimique.", ["pêcheurs", "usine chimique"]),
        ("ru", "Снегопад начался утром, и снегопад парализовал город.", ["снегопад"]),
        ("so", "Roobab culus ayaa ka da'ay magaalada, roobab badan.", []),
    ],
    ids=["no subject", "a plural", "addresses", "German", "French", "no tagger", "no word list"],
)
def test_keywords_are_the_rare_nouns_of_the_language(language, text, expected):
    keywords = distinct(scored_keywords([tag(text, language)]), limit=8)
    assert sorted(keyword.text for keyword in keywords) == expected

"""Holds teletext's alphabets (ETSI EN 300 706, section 15). A page chooses one by its region and its option."""

from functools import cache

_NATIONAL_PLACES = (0x23, 0x24, 0x40, 0x5B, 0x5C, 0x5D, 0x5E, 0x5F, 0x60, 0x7B, 0x7C, 0x7D, 0x7E)

# The Latin alphabets differ in thirteen places.
_ENGLISH = "£$@←½→↑#—¼‖¾÷"
_GERMAN = "#$§ÄÖÜ^_°äöüß"
_SWEDISH = "#¤ÉÄÖÅÜ_éäöåü"  # also Finnish and Hungarian
_ITALIAN = "£$é°ç→↑#ùàòèì"
_FRENCH = "éïàëêùî#èâôûç"
_SPANISH = "ç$¡áéíóú¿üñèà"  # also Portuguese
_CZECH = "#ůčťžýířéáěúš"
_POLISH = "#ńąŻŚŁćóężśłź"
_TURKISH = "₺ğİŞÖÇÜĞışöçü"
_CROATIAN = "#ËČĆŽĐŠëčćžđš"
_ROMANIAN = "#¤ȚÂȘĂÎıțâșăî"
_ESTONIAN = "#õŠÄÖŽÜÕšäöžü"
_LATVIAN = "#$ŠėęŽčūšąųžį"  # also Lithuanian

# The others have their letters from 0x40 on.
_SERBIAN = "ЧАБЦДЕФГХИЈКЛМНОПЌРСТУВЃЉЊЗЋЖЂШЏчабцдефгхијклмнопќрстувѓљњзћжђш"
_RUSSIAN = "ЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬЪЗШЭЩЧЫюабцдефгхийклмнопярстужвьъзшэщч"
_UKRAINIAN = "ЮАБЦДЕФГХИЙКЛМНОПЯРСТУЖВЬІЗШЄЩЧЇюабцдефгхийклмнопярстужвьізшєщч"
_GREEK = "ΐΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡʹΣΤΥΦΧΨΩΪΫάέήίΰαβγδεζηθικλμνξοπρςστυφχψωϊϋόύώ"
_AT_AMPERSAND = {_RUSSIAN: "ы", _UKRAINIAN: "ї"}

_WESTERN = dict(enumerate((_ENGLISH, _GERMAN, _SWEDISH, _ITALIAN, _FRENCH, _SPANISH, _CZECH, _ENGLISH)))
_REGIONS = {
    1: {0: _POLISH},
    2: {6: _TURKISH},
    3: {5: _CROATIAN, 7: _ROMANIAN},
    4: {0: _SERBIAN, 2: _ESTONIAN, 3: _LATVIAN, 4: _RUSSIAN, 5: _UKRAINIAN},
    6: {6: _TURKISH, 7: _GREEK},
}
_LANGUAGES = {1: "pl", 2: "tr", 3: "bs hr ro sl sr", 4: "bg et lt lv mk ru uk", 6: "el"}

# The signs and letters that a page may add to its alphabet, from 0x20 on; and the accents that it may put on a letter.
SUPPLEMENT = " ¡¢£$¥#§¤‘“«←↑→↓°±²³×µ¶·÷’”»¼½¾¿ `´ˆ˜¯˘˙¨.˚¸_˝˛ˇ—¹®©™♪€‰α   ⅛⅜⅝⅞ΩÆĐªĦ ĲĿŁØŒºÞŦŊŉĸæđðħıĳŀłøœßþŧŋ "
ACCENTS = ("", *"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0323\u030a\u0327\u0332\u030b\u0328\u030c")


def region_of(language: str) -> int:
    """Return the region that a receiver would be set to where a language is spoken."""
    return next((region for region, languages in _LANGUAGES.items() if language in languages.split()), 0)


@cache
def alphabet(region: int, option: int) -> str:
    """Return the character for each of the 128 codes."""
    chosen = _REGIONS.get(region, {}).get(option, _WESTERN[option])
    characters = [*map(chr, range(0x7F)), " "]
    is_latin = len(chosen) == len(_NATIONAL_PLACES)
    for code, character in zip(_NATIONAL_PLACES if is_latin else range(0x40, 0x7F), chosen, strict=True):
        characters[code] = character
    characters[ord("&")] = _AT_AMPERSAND.get(chosen, "&")
    return "".join(characters)

"""The ways in which people and programs write "no value"."""

import re

_ERRORS = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR! #NV #WERT! #BEZUG! #VALEUR!"

ALWAYS = frozenset(
    ["", "?", "N/A", "n/a", "NULL", "null", "(null)", "NaN", "nan", "NaT", "<NA>", "\\N", *_ERRORS.split()]
)
"""Missing in any column. Case counts here: Nan and Null are names."""

MAYBE_LEVELS = frozenset(["NA", "na", "N.A.", "n.a.", "None", "none", "NONE", "-", "--", "–", "—", ".", ".."])
"""Among levels these may be real: North America, no discount, a minus sign."""

INFINITIES = frozenset(sign + word for sign in ("", "+", "-", "−") for word in ("inf", "infinity", "∞"))

_WORDS = "missing,unknown,nil,blank,(blank),no data,not available,not applicable,undefined,n.a,n/d,n.d.,nd,k.a.,tbd"
_AMONG_VALUES = {
    *(mark.lower() for mark in ALWAYS | MAYBE_LEVELS),
    *INFINITIES,
    *_WORDS.split(","),
    *("-nan", "0000-00-00", "0000-00-00 00:00:00"),
}
_FLAGGED = re.compile(r": ?(?:[a-z]{1,3}|@[A-Z])")
"""As statistics offices write ": c" for a confidential figure."""


def is_missing_marker(text: str) -> bool:
    """Whether `text` means "no value" where it stands among numbers or dates."""
    return text.lower() in _AMONG_VALUES or not text.strip("-.?*#_:…") or bool(_FLAGGED.fullmatch(text))

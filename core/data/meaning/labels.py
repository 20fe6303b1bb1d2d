"""Labels as they are compared with a vocabulary."""

import re
import unicodedata

_NON_ANSWER = re.compile(
    r"(i )?(do ?n[o']?t know|can ?[no']*t (say|choose|remember)|(would |'d )?(prefer|rather) not( to)?( \w+)?)"
    r"( ?(/|or) ?.*)?|not (sure|applicable|stated|given|specified|answered|known|available|reported|rated)"
    r"|no (answer|opinion|response|reply)|unsure|unknown|unspecified|undisclosed|refused|declined?( to \w+)?"
    r"|other|missing|n/?a|dk|does ?n[o']?t apply|-+|\?|weiss nicht|keine angabe|ne sai[st] pas|no sabe"
)


def folded(label: object) -> str:
    """In lower case, without accents or a final full stop, and with single spaces between its words."""
    text = unicodedata.normalize("NFKD", str(label).casefold().replace("’", "'").replace("_", " "))
    return " ".join("".join(c for c in text if not unicodedata.combining(c)).split()).rstrip(".")


def is_non_answer(label: object) -> bool:
    """Whether it is like "Don't know", which stands beside any scale."""
    return bool(_NON_ANSWER.fullmatch(folded(label)))

"""A text file's bytes as UTF-8, which Arrow works on."""

import codecs

import charset_normalizer

from core.data.reading.formats.containers import UTF_16_MARKS, refuse_binary
from core.data.reading.log import Log
from core.data.reading.options import ENCODINGS, Options
from core.errors import InputError

_TRIED = ["utf_8", "utf_16", "cp1252"]
_MOST_MESS = 0.3
"""By the library's measure. Cyrillic or Greek that is read as Western usually has more; Western text has less."""


class EncodingError(InputError):
    """The file seems to be text, but its encoding must be picked by the user."""


def as_utf8(raw: bytes, options: Options, log: Log) -> bytes:
    encoding = log.chosen["encoding"] = options.encoding or _found(raw, options, log)
    if encoding == "utf_8" and not options.encoding:
        return raw.removeprefix(codecs.BOM_UTF8)
    try:
        return raw.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        name = ENCODINGS.get(encoding, encoding)
        raise EncodingError(f"Its text is not {name}. Pick another encoding.") from error


def _found(raw: bytes, options: Options, log: Log) -> str:
    refuse_binary(raw)
    if raw.count(0, 0, 20_000) > len(raw[:20_000]) / 3 and not raw.startswith(UTF_16_MARKS):
        raise EncodingError("Its text is in an encoding that the file does not state. Pick the encoding.")
    matches = charset_normalizer.from_bytes(raw, cp_isolation=_TRIED, threshold=1, preemptive_behaviour=False)
    # In our order: the library's own can rank Western above valid UTF-8, and so garble a minus sign.
    match = min(matches, key=lambda match: _TRIED.index(match.encoding), default=None)
    is_western = match is not None and match.encoding == "cp1252"
    if match is None or (is_western and match.chaos > _MOST_MESS and options.edition > 1):
        raise EncodingError(
            "Its text does not seem to be in a Unicode or Western encoding. Pick the encoding."
        )
    if is_western:
        # The bytes cannot tell Western from Central European.
        note = "The text was read as Western (Windows). If letters look wrong, pick another encoding."
        log.note(note, "Read it as Central European", encoding="cp1250")
    return match.encoding

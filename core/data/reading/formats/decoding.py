"""A text file's bytes as UTF-8, which Arrow works on."""

import codecs

import charset_normalizer

from core.data.reading.log import Log
from core.data.reading.options import ENCODINGS, Options
from core.errors import InputError

_TRIED = ["utf_8", "utf_16", "cp1252"]


class EncodingError(InputError):
    """The file may be text, but its encoding must be picked by the user."""


def as_utf8(raw: bytes, options: Options, log: Log) -> bytes:
    encoding = log.chosen["encoding"] = options.encoding or _detected(raw, log)
    if encoding == "utf_8" and not options.encoding:
        return raw.removeprefix(codecs.BOM_UTF8)
    try:
        return raw.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        name = ENCODINGS.get(encoding, encoding)
        raise EncodingError(f"Its text is not {name}. Pick another encoding.") from error


def _detected(raw: bytes, log: Log) -> str:
    matches = charset_normalizer.from_bytes(raw, cp_isolation=_TRIED, threshold=1, preemptive_behaviour=False)
    # In our order: the library's own can rank Western above valid UTF-8, and so garble a minus sign.
    encoding = min((match.encoding for match in matches), key=_TRIED.index, default=None)
    if encoding is None:
        raise EncodingError("Its text is not in a Unicode or Western encoding. Pick the encoding.")
    if encoding == "cp1252":
        note = "The text was read as Western (Windows). If letters look wrong, pick another encoding."
        log.note(note, "Read it as Central European", encoding="cp1250")
    return encoding

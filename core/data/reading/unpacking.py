"""What kind of file some bytes are, and the text in them. The content decides, not the file's name."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any, Literal

import charset_normalizer

from core.data.reading import limits
from core.data.reading.log import Log, quoted
from core.data.reading.options import ENCODINGS
from core.errors import InputError

Format = Literal["text", "workbook", "parquet"]
ZIP = b"PK\x03\x04"
ARCHIVE_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)

_WAY_OUT = "Splitwood reads CSV and other delimited text, Excel workbooks and Parquet."
_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format": "an SQLite database",
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive of a kind that is not unpacked",
    rb"\{\\rtf": "a formatted text document",
    rb"(?i)\s*<(!doctype|html|table|\?xml)[\s>]": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[': "JSON",
    rb"version https://git-lfs": "a Git LFS pointer that stands in for the data",
}
_TRIED = ["utf_8", "utf_16", "cp1252"]
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c\x1d]")


class EncodingError(InputError):
    """The file seems to be text, but its encoding must be picked by the user."""


def unpack(raw: bytes, log: Log) -> tuple[bytes, Format]:
    """The file without its compression, and its format."""
    limits.check_file(len(raw))
    try:
        for signature, opener in _STREAMS.items():
            if re.match(signature, raw):
                raw = _read_within_limit(opener(io.BytesIO(raw)))
        if raw.startswith(ZIP):
            raw = _from_archive(raw, log)
    except InputError:
        raise
    except ARCHIVE_ERRORS as error:
        raise InputError(
            "The file cannot be unpacked: it is damaged, cut short or has a password."
        ) from error
    if raw.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
        return raw, "workbook"
    if re.match(rb"PAR1[\0-\x1f]", raw) and raw[4:5] not in b"\t\r\n":
        return raw, "parquet"
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, raw[:1000].removeprefix(codecs.BOM_UTF8)):
            raise InputError(f"The file is {what}, not a table. {_WAY_OUT}")
    return raw, "text"


def _read_within_limit(stream: IO[bytes]) -> bytes:
    unpacked = io.BytesIO()
    while part := stream.read(16 * limits.MEGABYTE):
        limits.check_unpacked(unpacked.tell() + len(part))
        unpacked.write(part)
    return unpacked.getvalue()


def _from_archive(raw: bytes, log: Log) -> bytes:
    """A workbook as it is; from any other zip archive, its largest file."""
    archive = zipfile.ZipFile(io.BytesIO(raw))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    names = archive.namelist()
    if "content.xml" in names or any(name.startswith("xl/") for name in names):
        return raw
    if "[Content_Types].xml" in names:
        raise InputError(f"The file is a document or a presentation, not a table. {_WAY_OUT}")
    files = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX")]
    if not files:
        raise InputError("The archive is empty.")
    largest = max(files, key=lambda member: member.file_size)
    if others := [member.filename for member in files if member is not largest]:
        log.note(f"Read {quoted([largest.filename])}, the archive's largest file, and not {quoted(others)}.")
    return _read_within_limit(archive.open(largest))


def as_utf8(raw: bytes, encoding: str | None, log: Log) -> bytes:
    """The text of `raw`, in the encoding that Arrow works on."""
    if not re.search(rb'[^\s,;|"]', raw):
        raise InputError("The file is empty.")
    is_asked = encoding is not None
    if encoding is None:
        _refuse_binary(raw[:20_000])
        matches = charset_normalizer.from_bytes(
            raw, cp_isolation=_TRIED, threshold=1, preemptive_behaviour=False
        )
        # In our order: the library's own can rank Western above valid UTF-8, and so garble a minus sign.
        encoding = min((match.encoding for match in matches), key=_TRIED.index, default=None)
        if encoding is None:
            raise EncodingError("Its text is not in a Unicode or Western encoding. Pick the encoding.")
        if encoding == "cp1252":
            log.note("The text was read as Western (Windows). If letters look wrong, pick another encoding.")
    log.chosen["encoding"] = encoding
    if encoding == "utf_8" and not is_asked:
        return raw.removeprefix(codecs.BOM_UTF8)
    try:
        return raw.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        name = ENCODINGS.get(encoding, encoding)
        raise EncodingError(f"Its text is not {name}. Pick another encoding.") from error


def _refuse_binary(start: bytes) -> None:
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return
    if len(_CONTROLS.findall(start)) > len(start) / 40 or start.count(0) > 0.9 * len(start):
        raise InputError(f"The file holds binary data, not a table. {_WAY_OUT}")
    if start.count(0) > len(start) / 3:
        raise EncodingError("Its text is in an encoding that the file does not state. Pick the encoding.")

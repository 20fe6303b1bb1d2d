"""What kind of file some bytes are. The content decides, not the file's name."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import IO, Any

from core.data.reading import limits
from core.data.reading.formats.decoding import EncodingError
from core.data.reading.log import Log, quoted
from core.errors import InputError

ZIP = b"PK\x03\x04"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_FAULTS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_WAY_OUT = "Splitwood reads CSV and other text tables, Excel, Parquet, JSON, SPSS, Stata and SAS files."
_STREAMS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1(?![\t\r\n])[\0-\x1f]": "Parquet",
    rb"\$FL[23]@": "SPSS",
    rb"(?s:.{0,200})SPSS PORT FILE": "SPSS portable",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0": "Stata",
    rb"\0{12}\xc2\xea\x81\x60": "SAS",
    rb"HEADER RECORD\*{7}LIB": "SAS transport",
}
_OTHER_FILES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format": "an SQLite database",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar[\0 ]": "an archive of a kind that is not unpacked",
    rb"\{\\rtf": "a formatted text document",
    rb"(?i)\s*<(!doctype|html|table|\?xml)[\s>]": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer that stands in for the data",
}
_SYSTEM_FILE = re.compile(r"(^|/)(\.[^./]|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19\x1c\x1d]")


def unpack(raw: bytes, log: Log, *, is_text: bool = False) -> tuple[bytes, str]:
    """The file without its compression, and its format: "text" or one of `_FORMATS`.

    `is_text`: the user has picked an encoding.
    """
    limits.check_file(len(raw))
    try:
        for signature, opener in _STREAMS.items():
            if re.match(signature, raw):
                raw = _read_within_limit(opener(io.BytesIO(raw)))
        if raw.startswith(ZIP):
            raw = _from_archive(raw, log)
    except InputError:
        raise
    except _FAULTS as error:
        raise InputError(
            "The file cannot be unpacked: it is damaged, cut short or has a password."
        ) from error
    magic = raw[:1000].removeprefix(codecs.BOM_UTF8)
    for signature, form in _FORMATS.items():
        if re.match(signature, magic):
            return raw, form
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, magic):
            raise InputError(f"The file is {what}, not a table. {_WAY_OUT}")
    if not re.search(rb'[^\s,;|"]', raw):
        raise InputError("The file is empty.")
    start = raw[:20_000]
    is_binary = len(_CONTROLS.findall(start)) > len(start) / 40 or start.count(0) > len(start) / 3
    if is_binary and not is_text and not raw.startswith(_UTF_16_MARKS):
        raise EncodingError(f"The file holds binary data, or text whose encoding you must pick. {_WAY_OUT}")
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
    files = [m for m in archive.infolist() if not m.is_dir() and not _SYSTEM_FILE.search(m.filename)]
    if not files:
        raise InputError("The archive is empty.")
    largest = max(files, key=lambda member: member.file_size)
    if others := [member.filename for member in files if member is not largest]:
        log.note(f"Read {quoted([largest.filename])}, the archive's largest file, and not {quoted(others)}.")
    return _read_within_limit(archive.open(largest))

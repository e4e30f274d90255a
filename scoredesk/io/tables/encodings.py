"""From a text file's bytes to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import limits
from scoredesk.io.tables.cells import Opener, Watch
from scoredesk.project.read_options import Misread, ReadOptions

_BLOCK = 1 << 17
# A few short cells score much alike in many code pages, and most such files are Western.
_PRIOR_ODDS = {"cp1252": 3}
# A word in these alphabets is a run of bytes beyond ASCII. A lone byte is an accent or a sign.
_OTHER_ALPHABETS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "tis-620", "koi8-r", "koi8-u")


def find_encoding(source: Opener, options: ReadOptions) -> tuple[str, tuple[str, ...]]:
    """The encoding and, where it is a guess, a notice with a sample to check it by."""
    import chardet

    if options.encoding:
        return known(options.encoding), ()
    cells = _telling_cells(source)
    telling = b"".join(cells)
    candidates = chardet.detect_all(
        telling,
        exclude_encodings=None if re.search(rb"[\x80-\xff]{2}", telling) else _OTHER_ALPHABETS,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        compat_names=False,
        prefer_superset=True,
    )
    best = max(
        candidates, key=lambda one: one["confidence"] * _PRIOR_ODDS.get(one["encoding"] or "", 1)
    )
    encoding = best["encoding"]
    if encoding is None:
        raise ScoreDeskError("It is not a table in a format that ScoreDesk reads.")
    if encoding.startswith("utf"):
        return encoding, ()
    sample = listed((cell.decode(encoding, "replace").strip('" ')[:40] for cell in cells[:4]), 4)
    notice = f"Guessed the encoding {encoding}, which gives {sample}. If that is garbled, set it."
    return encoding, (notice,)


def known(encoding: str) -> str:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text
    except (LookupError, ValueError):
        raise Misread(f"There is no encoding {encoding!r}.", "encoding") from None
    return encoding


@contextmanager
def decoding(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise Misread(f"It is not all {encoding} text.", "encoding") from error


def _telling_cells(source: Opener) -> list[bytes]:
    """The first cells beyond ASCII. They may come late, and among numbers chardet misses them."""
    with io.BufferedReader(source()) as file:
        # Whole lines, so that no character is cut in two.
        while block := file.read(_BLOCK) + file.readline():
            if b"\0" in block:
                return [block]  # UTF-16 or binary, which cannot be split by the byte
            if not block.isascii():
                cells = dict.fromkeys(re.split(rb"[,;\t\r\n]", block))
                return [cell + b" " for cell in cells if not cell.isascii()]
    return []  # which chardet calls UTF-8


def open_text(source: Opener, encoding: str = "utf-8-sig") -> io.TextIOWrapper:
    return io.TextIOWrapper(source(), encoding, newline="")


def as_utf8(source: Opener, encoding: str, watch: Watch) -> Opener:
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        return source
    converted = bytearray()
    with source() as file:
        limits.check_memory(2 * file.size())
    with open_text(source, encoding) as text:
        while block := text.read(_BLOCK):
            converted += block.encode()
            watch(0)
    return partial(pa.BufferReader, converted)

"""Unpacking in memory, so that no copy of the data is left on disk."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.io.tables import limits
from scoredesk.io.tables.cells import Opener, Watch
from scoredesk.project.read_options import AmbiguousFile

STREAMS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

# Beside a table, these are its read-me or some program's own file.
_SIDE_FILES = (".txt", ".dat", ".data")

# Real tables pack 3 to 30 times.
MOST_GROWTH = 200
ALWAYS_ALLOWED = 100_000_000


def is_workbook(source: Opener) -> bool:
    """Whether a zip file is a workbook. One that unpacks to far too much is refused."""
    with source() as file, zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        _check_growth(unpacked, file.size())
        workbook = not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())
    if workbook:
        limits.check_memory(3 * unpacked)  # calamine cannot survive a lack of memory
    return workbook


def unzip(
    source: Opener, wanted: str | None, suffixes: tuple[str, ...], watch: Watch
) -> tuple[Opener, str, tuple[str, ...]]:
    """The data file in a zip archive, its name, and the names of all such files there."""
    with source() as file, zipfile.ZipFile(file) as archive:
        names = tuple(
            name
            for name in archive.namelist()
            if name.lower().endswith(suffixes) and not PurePosixPath(name).name.startswith(".")
        )
        likely = [name for name in names if not name.lower().endswith(_SIDE_FILES)] or names
        if not names:
            raise ScoreDeskError("The archive holds no data file.")
        if len(names) > 1 and wanted is not None:
            if wanted not in names:
                raise not_found("file in the archive named", wanted, names)
            likely = [wanted]
        if len(likely) > 1:
            choices = {PurePosixPath(name).as_posix(): name for name in likely}
            raise AmbiguousFile("Which file in the archive holds the data?", "sheet", choices)
        try:
            member = archive.open(likely[0])
        except RuntimeError as error:
            raise ScoreDeskError("It needs a password or another unzip program.") from error
        with member:
            return _in_memory(member, file, watch), likely[0], names


def expand(source: Opener, suffix: str, watch: Watch) -> Opener:
    with source() as file, STREAMS[suffix](file) as stream:
        return _in_memory(stream, file, watch)


def _in_memory(stream: IO[bytes], packed: Any, watch: Watch) -> Opener:
    unpacked = bytearray()
    while block := stream.read(1 << 22):
        unpacked += block
        _check_growth(len(unpacked), packed.size())
        share = packed.tell() / packed.size()
        # The text, and the table made from it.
        limits.check_memory(2 * len(unpacked) / share, len(unpacked))
        watch(share)
    return partial(pa.BufferReader, unpacked)


def _check_growth(unpacked: int, packed: int) -> None:
    if unpacked > max(ALWAYS_ALLOWED, MOST_GROWTH * packed):
        raise ScoreDeskError(
            f"It unpacks to over {MOST_GROWTH} times its size. If you trust it, unpack it yourself."
        )

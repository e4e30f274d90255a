"""From a path to its cells: tell the format, and call its reader."""

import csv
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io import DATA_SUFFIXES
from scoredesk.io.tables import archives, arff, columnar, statistical
from scoredesk.io.tables.cells import Cells, Opener, Watch, opener, unwatched, within
from scoredesk.io.tables.delimited import read_delimited
from scoredesk.io.tables.limits import TooLarge
from scoredesk.io.tables.workbooks import read_workbook
from scoredesk.project.read_options import AmbiguousFile, Misread, ReadOptions

# The bytes that tell a format. ARFF may open with pages of comments.
START = 1 << 16

_DAMAGE = (pa.ArrowException, OSError, EOFError, csv.Error, UnicodeError)
_ARCHIVE_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)


def read_cells(origin: Path | bytes, options: ReadOptions, watch: Watch = unwatched) -> Cells:
    """`origin` is a file, or text such as the clipboard's."""
    if isinstance(origin, bytes):
        return read_delimited(partial(pa.BufferReader, origin), options, watch)
    path = origin
    if path.is_dir():
        return columnar.read_parquet(columnar.parts_in(path), options, watch)
    if not path.is_file():
        raise ScoreDeskError("There is no such file.")
    return _read(opener(path), path.name, options, watch, unpack=True)


@contextmanager
def naming_faults(path: object) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that names it."""
    try:
        yield
    except AmbiguousFile:
        raise
    except (ScoreDeskError, MemoryError, *_DAMAGE, *_ARCHIVE_DAMAGE) as error:
        cause = _cause(error)
        message = " ".join(f"Cannot read {path}: {cause[0].lower()}{cause[1:]}".splitlines())
        if isinstance(error, Misread):
            raise Misread(message, error.option) from error
        if isinstance(error, TooLarge | MemoryError):
            raise TooLarge(message) from error
        raise ScoreDeskError(message) from error


def _cause(error: Exception) -> str:
    if isinstance(error, PermissionError):
        return "Permission is denied, or another program has locked it."
    if isinstance(error, MemoryError):
        return "It does not fit in memory."
    if isinstance(error, Misread):
        return error.cause
    if isinstance(error, ScoreDeskError):
        return str(error)
    return f"It is damaged or cut short ({error})."


def _read(source: Opener, name: str, options: ReadOptions, watch: Watch, *, unpack: bool) -> Cells:
    # The first bytes outrank the suffix: many an ".xls" export is text.
    with source() as file:
        start = file.read(START)
    suffix = PurePath(name).suffix.lower()
    if not start:
        raise ScoreDeskError("The file is empty.")
    zipped = start.startswith(b"PK\x03\x04")
    if start.startswith(b"\xd0\xcf\x11\xe0") or (zipped and archives.is_workbook(source)):
        return read_workbook(source, options, watch)
    if zipped or suffix in archives.STREAMS:
        if not unpack:
            raise ScoreDeskError("It holds another archive: unpack it first.")
        unpacking, watch = within(watch, 0, 0.5), within(watch, 0.5, 1)
        if zipped:
            inner, name, members = archives.unzip(source, options.sheet, DATA_SUFFIXES, unpacking)
        else:
            inner = archives.expand(source, suffix, unpacking)
            name, members = PurePath(name).stem, ()
        if len(members) < 2:
            return _read(inner, name, options, watch, unpack=False)
        cells = _read(inner, name, replace(options, sheet=None), watch, unpack=False)
        return replace(cells, options=replace(cells.options, sheet=name), sheets=members)
    if suffix in statistical.READERS:
        return statistical.read_statistical(source, suffix, options, watch)
    if start.startswith(b"PAR1") or suffix == ".parquet":
        return columnar.read_parquet([columnar.Part(source)], options, watch)
    if start.startswith((b"ARROW1", b"FEA1")) or suffix in (".feather", ".arrow"):
        return columnar.read_feather(source, options, watch)
    if suffix == ".arff" or arff.START.match(start):
        return arff.read_arff(source, options, watch)
    if suffix in (".xlsx", ".xlsm", ".xlsb", ".ods", ".zip"):
        raise ScoreDeskError(f"It is damaged, or not a {suffix} file.")
    return read_delimited(source, options, watch)

"""Refusing a table that is too large, before it has used up the machine."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.tables.cells import Arrow, Watch

MOST_ROWS = 20_000_000
MOST_COLUMNS = 25_000
MOST_CELLS = 1_000_000_000

# The cells as read, and the table made from them.
_COPIES = 2
# A container's allowance, in version 2 and version 1 of Linux's control groups.
_ALLOWANCES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class TooLarge(ScoreDeskError):
    """The rows would not fit in memory, though an engine may count them where they lie."""


def check_size(rows: float, columns: int) -> None:
    for count, most, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise (ScoreDeskError if what == "columns" else TooLarge)(
                f"It has over {most:,} {what}, which is the limit. Use a part of it."
            )


def check_memory(needed: float, held: float = 0) -> None:
    """Refuse a job that needs so many bytes in all, and has taken `held` of them already."""
    room = free_memory() + held
    if needed > room:
        raise TooLarge(
            f"It needs about {needed / 1e9:.1f} GB of memory, and {room / 1e9:.1f} GB is free. "
            "Close other programs, or use fewer rows or columns."
        )


def free_memory() -> int:
    """The bytes that this process can still take."""
    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    if sys.platform == "linux":
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            free.append(cap - used.vms)
        for allowance in _ALLOWANCES:
            with suppress(OSError, ValueError):
                free.append(int(Path(allowance).read_text()) - used.rss)
    return max(min(free), 0)


def _bytes_in_full(table: pa.Table) -> int:
    """With each level written out in every row that has it, as the finished table holds it."""
    size = table.get_total_buffer_size()
    for at, kind in enumerate(table.schema.types):
        if pa.types.is_dictionary(kind):
            for chunk in table.column(at).chunks:
                size += len(chunk) * chunk.dictionary.nbytes // max(len(chunk.dictionary), 1)
    return int(size)


def gathered(parts: Iterable[tuple[pa.Table, float]], watch: Watch) -> list[Arrow]:
    """The columns of a table that comes in parts, each with the share read so far."""
    tables, rows, held = [], 0, 0
    at_start = pa.total_allocated_bytes()
    for table, share in parts:
        tables.append(table)
        rows, held = rows + len(table), held + _bytes_in_full(table)
        check_size(rows, table.num_columns)
        if held > 1 << 25:  # less is too little to go by
            check_memory(_COPIES * held / share, pa.total_allocated_bytes() - at_start)
        watch(share)
    return list(pa.concat_tables(tables).columns) if tables else []

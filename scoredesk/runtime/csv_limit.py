"""Letting the `csv` module read a cell of any length. By default it refuses one over 128 KiB."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager

from scoredesk.runtime.shared_setting import SharedSetting


@contextmanager
def _lifted() -> Iterator[None]:
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


long_csv_cells = SharedSetting(_lifted).held

"""`read_table` on a clean CSV of 410 MB, against `pandas.read_csv` with its defaults.

The target is to take at most 1.3 times as long. pandas 3.1 parses as quickly as pyarrow does, and
the rest of our time goes on checking each column for codes, blanks and stray words.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from scoredesk.io.tables import read_table
from tests.benchmarks.timing import best_time

ROWS = 1_000_000
LEVELS = pa.array(["rent", "own", "mortgage", "family", "other"])
MOST_PEAK = 3

# In a process of its own: the memory that reading adds at its peak, over the table's size.
PEAK = """
import sys, threading, time, psutil
from scoredesk.io.tables import read_table
process, seen = psutil.Process(), []
def watch():
    while True:
        seen.append(process.memory_info().rss)
        time.sleep(0.002)
before = process.memory_info().rss
threading.Thread(target=watch, daemon=True).start()
size = read_table(sys.argv[1]).memory_usage(deep=True).sum()
print((max(seen) - before) / size)
"""


def make_table(rows):
    """Amounts with blanks, ratios at full precision, counts and categories."""
    random = np.random.default_rng(0)
    columns = {}
    for at in range(20):
        amounts = random.lognormal(8, 1, rows).round(2)
        columns[f"amount_{at}"] = pa.array(amounts, mask=random.random(rows) < 0.05)
    for at in range(10):
        columns[f"ratio_{at}"] = random.random(rows)
    for at in range(15):
        columns[f"count_{at}"] = random.poisson(3 ** (at % 5), rows)
    for at in range(5):
        columns[f"kind_{at}"] = LEVELS.take(random.integers(len(LEVELS), size=rows))
    return pa.table(columns)


def run():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        table = make_table(ROWS)
        pa.csv.write_csv(table, path, pa.csv.WriteOptions(quoting_style="none"))
        pd.testing.assert_frame_equal(read_table(path), table.to_pandas(), check_exact=True)
        del table
        peak = float(subprocess.check_output([sys.executable, "-c", PEAK, path]))
        ours, theirs = best_time(lambda: read_table(path)), best_time(lambda: pd.read_csv(path))
        peer = {"peer": "pandas.read_csv", "peer_seconds": theirs}
        yield {"job": f"Read {ROWS:,} rows by 50", "ours": ours, **peer, "target": 0.77}
        yield {"job": "pyarrow's parse alone", "ours": best_time(lambda: pa.csv.read_csv(path))}
        yield {"job": "Peak memory over the table's size", "multiple": peak, "limit": MOST_PEAK}

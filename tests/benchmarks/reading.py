"""`read_table` beside `pandas.read_csv` on a clean 1,000,000 by 50 CSV, and its peak memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from scoredesk.storage.tables import read_table
from tests.benchmarks.timing import best_time

ROWS = 1_000_000
LEVELS = pa.array(["rent", "own", "mortgage", "family", "other"])
MOST_PEAK = 3

# In a process of its own: the memory that reading adds at its peak, over the table's size.
PEAK = """
import sys, threading, time, psutil
from scoredesk.storage.tables import read_table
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


def run() -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        table = make_table(ROWS)
        pa.csv.write_csv(table, path, pa.csv.WriteOptions(quoting_style="none"))
        pd.testing.assert_frame_equal(read_table(path), table.to_pandas(), check_exact=True)
        del table
        peak = float(subprocess.check_output([sys.executable, "-c", PEAK, path]))
        assert peak < MOST_PEAK, f"reading peaked at {peak:.1f} times the table's size"
        return [
            {
                "job": f"read a {ROWS:,} by 50 CSV (peak memory {peak:.1f} times the table)",
                "ours": best_time(lambda: read_table(path)),
                "peer": "pandas.read_csv",
                "peer_seconds": best_time(lambda: pd.read_csv(path)),
                "target": 2.0,
            }
        ]

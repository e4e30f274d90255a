"""Time `read_table` beside `pandas.read_csv` on a clean 1,000,000 by 50 CSV.

Run with `python tests/benchmarks/reading.py`.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import best_time

from scoredesk.storage.tables import read_table

ROWS = 1_000_000
LEVELS = pa.array(["rent", "own", "mortgage", "family", "other"])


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
        return [
            {
                "job": f"read a {ROWS:,} by 50 CSV",
                "ours": best_time(lambda: read_table(path)),
                "peer": "pandas.read_csv",
                "peer_seconds": best_time(lambda: pd.read_csv(path)),
                "target": 2.0,
            }
        ]


if __name__ == "__main__":
    for row in run():
        ratio = row["peer_seconds"] / row["ours"]
        print(
            f"{row['job']}: {row['ours']:.2f} s against {row['peer_seconds']:.2f} s, {ratio:.1f}x"
        )

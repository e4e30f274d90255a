"""A folder of Parquet files with an account number, 20 made-up variables and a target, on DuckDB.
Eight variables are counted on a grid. Each size is run once, in a process of its own, whose peak
memory is given. Binning takes in opening the files and drawing the sample. optbinning's
`BinningProcessSketch` is given 100,000 of the rows from memory, and its time is scaled up in two
ways: all of it, and only the part that counts, since its solving does not grow with the rows. The
second is the fairer to it.
"""

import multiprocessing
import os
import resource
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import scoredesk as sd

PART_ROWS, PARTS, PEER_ROWS = 1_000_000, 20, 100_000


def part(number):
    random = np.random.default_rng(number)
    columns = {"account_id": number * PART_ROWS + np.arange(PART_ROWS)}
    risk = np.full(PART_ROWS, -2.6)
    forms = (
        lambda z: np.exp(1.2 * z + 8).round(2),
        lambda z: z,
        lambda z: (10 * z + 45).round().astype(np.int32),
        lambda z: np.where(random.random(len(z)) < 0.1, np.nan, (1 / (1 + np.exp(-z))).round(4)),
        lambda z: pd.Categorical.from_codes((2 * z + 5).astype(int).clip(0, 9), list("ABCDEFGHIJ")),
    )
    for at in range(20):
        z = random.normal(size=PART_ROWS)
        risk += z * (0.4 if at < 8 else 0.2 if at < 14 else 0)
        columns[f"x{at}"] = forms[at % 5](z)
    return pd.DataFrame(columns).assign(bad=(random.logistic(size=PART_ROWS) < risk).astype("int8"))


def whole_job(folder):
    warnings.simplefilter("ignore")
    sd.new_project(next(folder.iterdir()), "bad", engine="duckdb").fit().evaluate()  # compiles
    times = [time.perf_counter()]
    project = sd.new_project(folder, "bad", engine="duckdb")
    times.append(time.perf_counter())
    project = project.fit()
    times.append(time.perf_counter())
    project.evaluate()
    times.append(time.perf_counter())
    assert len(project.project.model.terms) == 14
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return *np.diff(times).tolist(), peak


def peer_seconds(file):
    from optbinning import BinningProcessSketch

    rows = pd.read_parquet(file)[:PEER_ROWS]
    x = rows.drop(columns=["account_id", "bad"])
    levels = list(x.select_dtypes("category"))
    x, start = x.astype(dict.fromkeys(levels, object)), time.perf_counter()
    sketch = BinningProcessSketch(list(x), categorical_variables=levels)
    sketch.add(x, rows["bad"].to_numpy())
    counting = time.perf_counter() - start
    sketch.solve()
    return counting, time.perf_counter() - start - counting


def write(folder, number):
    part(number).to_parquet(folder / f"{number}.parquet", row_group_size=125_000)


def apart(job, *given):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(job, *given).result()


def run():
    with tempfile.TemporaryDirectory() as home:
        folder, found, written = Path(home), {}, 0
        for parts in (PARTS, 5 * PARTS):
            with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as writers:
                list(writers.map(partial(write, folder), range(written, parts)))
            os.sync()  # or writing them out would go on while the job is timed
            found[parts], written = apart(whole_job, folder), parts
        counting, solving = apart(peer_seconds, folder / "0.parquet")
    scale = PARTS * PART_ROWS / PEER_ROWS
    scaled = {"whole time": (counting + solving) * scale, "counting": counting * scale + solving}
    for what, seconds in scaled.items():
        yield {
            "job": "Bin 20,000,000 rows by 20",
            "ours": found[20][0],
            "peer": f"optbinning BinningProcessSketch, its {what} scaled up",
            "peer_seconds": seconds,
            "target": 100,
        }
    for millions, (*times, memory) in found.items():
        steps = zip(("Bin", "Fit", "Evaluate", "In all"), (*times, sum(times)), strict=True)
        yield {
            "Rows": f"{millions},000,000",
            **{step: f"{seconds:.1f} s" for step, seconds in steps},
            "Peak memory": f"{memory:.2f} GB",
        }

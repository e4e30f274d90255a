"""16,000 rows by 6,000 variables through `bin_frame`, with the default limits. The peer gets
the same max bins and min bin size. Memory is the process's peak, the frame included.
"""

import threading

import numpy as np
import pandas as pd
import psutil
from fastbinning import NumericalBinning

import scoredesk as sd
from tests.benchmarks.timing import best_time

ROWS, VARIABLES = 16_000, 6_000


def wide_frame(variables=VARIABLES):
    """Half plain, then skewed, tied and mostly blank columns; from noise to fairly strong."""
    random = np.random.default_rng(0)
    bad = (random.random(ROWS) < 0.15).astype(np.int32)
    table = random.standard_normal((variables, ROWS))
    for at, column in enumerate(table):
        column += bad * 0.6 * random.random() ** 3
        if at % 6 == 3:
            column[:] = np.exp(8 + column).round(2)
        elif at % 6 == 4:
            column[:] = np.floor(np.exp(1 + column / 2))
        elif at % 6 == 5:
            column[random.random(ROWS) < 0.6] = np.nan
    return pd.DataFrame(table.T, copy=False).add_prefix("x").assign(bad=bad)


def added_memory(job):
    process, done = psutil.Process(), threading.Event()
    seen = [process.memory_info().rss]

    def watch():
        while not done.wait(0.02):
            seen.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    job()
    done.set()
    return max(seen) - seen[0]


def run():
    frame = wide_frame()
    bad, size = frame["bad"].to_numpy(), frame.memory_usage().sum()
    job = f"`bin_frame`, {ROWS:,} rows by {VARIABLES:,}"
    sd.bin_frame(frame[["x0", "bad"]], "bad")
    peak = 1 + added_memory(lambda: sd.bin_frame(frame, "bad")) / size

    def loop():
        for name in frame.columns[:-1]:
            NumericalBinning(8, 40 / bad.sum(), 1.0).fit(frame[name].to_numpy(), bad)

    ours = best_time(lambda: sd.bin_frame(frame, "bad"), least=2)
    greedy = best_time(lambda: sd.bin_frame(frame, "bad", binner="best-ks"), least=1)
    peer = best_time(loop, least=2)
    yield {
        "job": job,
        "ours": ours,
        "peer": "a loop of fastbinning",
        "peer_seconds": peer,
        "target": 2,
    }
    yield {"job": job, "ours": ours, "peer": "our `best-ks`", "peer_seconds": greedy, "target": 0.5}
    yield {"job": f"{job}: peak memory over the data's", "multiple": peak, "limit": 2}

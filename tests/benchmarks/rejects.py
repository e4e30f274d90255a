"""Inferring rejects and fitting again, on 700,000 accepts and 300,000 rejects by 20 variables."""

import warnings

import numpy as np

import scoredesk as sd
from tests.benchmarks.scorecard import portfolio
from tests.benchmarks.timing import best_time


def run():
    x, y = portfolio()
    declined = np.random.default_rng(1).random(len(y)) < np.where(y, 0.55, 0.27)
    project = sd.new_project(x.assign(bad=y)[~declined], "bad")
    rejects = x[declined]
    warnings.simplefilter("ignore", UserWarning)
    for method in ("fuzzy", "parcelling", "cutoff"):
        seconds = best_time(lambda method=method: project.infer_rejects(rejects, method=method))
        yield {"Method": method, "Infer, bin and fit": f"{seconds:.1f} s"}

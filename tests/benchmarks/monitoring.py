"""A card built on 1,000,000 rows by 20 variables, on as many later rows with outcomes. Ours
is opened from its project file, which has the training figures and a sealed test sample to look
for. optbinning's `ScorecardMonitoring.fit` is given its training rows, as it must be. By month, it
is given one month at a time. Ours also finds intervals, and tests every band and bin.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from optbinning import BinningProcess, Scorecard
from optbinning.scorecard import ScorecardMonitoring
from sklearn.linear_model import LogisticRegression

import scoredesk as sd
from tests.benchmarks.scorecard import VARIABLES, portfolio
from tests.benchmarks.timing import best_time

_PEER_LEARNS_FROM = 50_000  # which spares minutes, and gives a card of the same size


def run():
    x, y = portfolio()
    random = np.random.default_rng(1)
    later = x.apply(lambda column: np.roll(column.to_numpy(), random.integers(len(x))))
    later = later.astype(x.dtypes.to_dict())
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "card.scoredesk"
        sd.new_project(x.assign(bad=y), "bad").fit().save(path)
        ours = sd.open_project(path)
    assert len(ours.project.model.terms) == VARIABLES
    card = Scorecard(
        BinningProcess(list(x), categorical_variables=list(x.select_dtypes("str"))),
        LogisticRegression(),
        "pdo_odds",
        {"pdo": 20, "odds": 50, "scorecard_points": 600},
    ).fit(x[:_PEER_LEARNS_FROM], y[:_PEER_LEARNS_FROM])

    def peer(periods):
        start = time.perf_counter()  # once, since it takes so long
        for rows in periods:
            monitoring = ScorecardMonitoring(card, psi_method="quantile", psi_n_bins=10)
            monitoring.fit(later.iloc[rows], y[rows], x, y)
        return time.perf_counter() - start

    months = random.integers(12, size=len(x))
    whole = later.assign(bad=y)
    dated = whole.assign(month=(np.datetime64("2025-01") + months).astype("datetime64[s]"))
    jobs = {
        "Monitor 1,000,000 rows by 20": (lambda: ours.monitor(whole).metrics, [slice(None)]),
        "The same, in 12 months": (
            lambda: ours.monitor(dated, date="month", by="month").periods,
            [np.flatnonzero(months == month) for month in range(12)],
        ),
    }
    for job, (monitor, periods) in jobs.items():
        yield {
            "job": job,
            "ours": best_time(monitor),
            "peer": "optbinning ScorecardMonitoring.fit",
            "peer_seconds": peer(periods),
            "target": 10,
        }

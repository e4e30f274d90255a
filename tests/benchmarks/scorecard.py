"""Fitting and scoring a scorecard at 1,000,000 rows by 20 variables, beside optbinning."""

import time

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

from scoredesk.api.project import Project
from tests.benchmarks.timing import best_time
from tests.modelling import fitted

ROWS, VARIABLES = 1_000_000, 20


def portfolio():
    """Amounts, counts and categories, some with blanks; all predict, so all enter the model."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(VARIABLES, ROWS)) + 0.4 * random.normal(size=ROWS)
    risk = np.linspace(0.1, 0.35, VARIABLES) @ causes - 2.8
    columns = {}
    for at, cause in enumerate(causes):
        if at % 10 == 9:
            columns[f"x{at}"] = pd.cut(cause, 8, labels=list("ABCDEFGH")).astype("str")
        elif at % 5 == 3:
            columns[f"x{at}"] = np.exp(1 + cause / 2).astype(int)
        else:
            blank = random.random(ROWS) < 0.05 * (at % 2)
            columns[f"x{at}"] = np.where(blank, np.nan, np.exp(7 + cause).round(2))
    return pd.DataFrame(columns), (random.logistic(size=ROWS) < risk).astype(int)


def run():
    x, y = portfolio()
    frame = x.assign(bad=y)
    peer = Scorecard(
        BinningProcess(list(x), categorical_variables=list(x.select_dtypes("str"))),
        LogisticRegression(),
        "pdo_odds",
        {"pdo": 20, "odds": 50, "scorecard_points": 600},
    )
    start = time.perf_counter()
    peer.fit(x, y)  # once, since it takes so long
    peer_fit = time.perf_counter() - start
    ours = Project(fitted(frame))
    assert len(ours.project.model.terms) == VARIABLES
    return [
        {
            "job": "Bin, select and fit, 1,000,000 rows by 20",
            "ours": best_time(lambda: fitted(frame)),
            "peer": "optbinning Scorecard.fit",
            "peer_seconds": peer_fit,
            "target": 10,
        },
        {
            "job": "Score 1,000,000 rows by 20",
            "ours": best_time(lambda: ours.score(x)),
            "peer": "optbinning Scorecard.score",
            "peer_seconds": best_time(lambda: peer.score(x)),
            "target": 5,
        },
    ]

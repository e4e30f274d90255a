"""Makes these cards, and the scores that their own tools give to the made-up loans.

Run `python make.py loans`, then `python make.py TOOL` where that tool is installed. The files here
are from optbinning 1.0.0 and toad 0.1.7 on pandas 3, and scorecardpy 0.1.9.7 on pandas 2.1.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent


def loans():
    random, rows = np.random.default_rng(7), 400
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 75, rows),
            "ratio": random.gamma(3, 0.11, rows).round(4),
            "months": random.integers(0, 90, rows),
            "home": random.choice(["own", "rent", "with parents", "partner's"], rows),
            "term": random.choice([12, 24, 36, 60], rows),
        }
    )
    risk = 3 * frame.ratio - frame.age / 25 - frame.months / 60 + frame.term / 50
    risk += frame.home.map({"own": -0.7, "rent": 0.5}).fillna(0)
    frame["bad"] = (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int)
    frame.loc[random.random(rows) < 0.1, "ratio"] = np.nan
    frame.loc[random.random(rows) < 0.08, "home"] = np.nan
    coded = random.random(rows) < 0.15
    frame.loc[coded, "months"] = random.choice([-9, -8], coded.sum())
    frame.to_csv(HERE / "loans.csv", index=False)


def optbinning():
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    x, y = _read()

    def card(name, codes, style, digits=8, **choices):
        process = BinningProcess(
            list(x.columns),
            categorical_variables=["term"],
            max_n_bins=4,
            binning_fit_params={"months": {"special_codes": codes}},
        )
        scale = {"pdo": 20, "odds": 50, "scorecard_points": 600}
        made = Scorecard(process, LogisticRegression(), "pdo_odds", scale, **choices)
        made.fit(x, y, metric_special="empirical", metric_missing="empirical", show_digits=digits)
        made.table(style).to_csv(HERE / f"{name}.csv", index=style == "detailed")
        _keep(name, made.score(x))
        return made

    card("optbinning_detailed", [-9, -8], "detailed")
    card("optbinning_summary", None, "summary", digits=2)
    card("optbinning_named", {"no file": -9, "no trades": [-8]}, "detailed", rounding=True)
    card("optbinning_reversed", None, "detailed", reverse_scorecard=True)
    print(card("optbinning_intercept", None, "summary", intercept_based=True).intercept_)


def scorecardpy():
    import scorecardpy as sc
    from sklearn.linear_model import LogisticRegression

    x, y = _read()
    bins = sc.woebin(x.assign(bad=y), "bad", special_values={"months": [-9, -8]}, no_cores=1)
    woe = sc.woebin_ply(x, bins, no_cores=1)
    card = sc.scorecard(bins, LogisticRegression().fit(woe, y), woe.columns)
    pd.concat(card.values()).to_csv(HERE / "scorecardpy.csv", index=False)
    _keep("scorecardpy", sc.scorecard_ply(x, card)["score"])


def toad():
    import toad

    x, y = _read()
    x["home"] = x["home"].astype(object)
    combiner, encoder = toad.transform.Combiner(), toad.transform.WOETransformer()
    combiner.fit(x, y, method="chi", n_bins=4, empty_separate=True)
    woe = encoder.fit_transform(combiner.transform(x), y)
    card = toad.ScoreCard(combiner=combiner, transer=encoder).fit(woe, y)
    card.export(to_frame=True, decimal=9).to_csv(HERE / "toad.csv", index=False)
    _keep("toad", card.predict(x))


def _read():
    frame = pd.read_csv(HERE / "loans.csv")
    return frame.drop(columns="bad"), frame["bad"]


def _keep(name, scores):
    path = HERE / "scores.csv"
    kept = pd.read_csv(path) if path.exists() else pd.DataFrame()
    kept.assign(**{name: np.round(scores, 10)}).to_csv(path, index=False)


if __name__ == "__main__":
    globals()[sys.argv[1]]()

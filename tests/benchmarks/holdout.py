"""The hold-out Gini, times 100, of the default card: binned, selected, fitted and rounded to points
inside each of five folds (scikit-learn's `StratifiedKFold`, shuffled with seed 0), with no special
codes. "Five seeds" is the mean over seeds 0 to 4. optbinning has its defaults, but with the real
WoE for blanks, and a logistic model on every variable. The last two columns add 20 random columns,
16 of numbers and 4 of 20 levels. Our defaults were tuned on the first five sets only.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import scoredesk as sd
from scoredesk.model.card import current_card
from tests.conftest import SHARED_DATA
from tests.model.test_default_cards import random_ones, with_random_columns
from tests.modelling import fitted

# Name -> file, target, which rows are events, special codes, columns to leave out.
TUNED_ON = {
    "german": ("german_credit.csv", "creditability", lambda y: y == "bad", (), ()),
    "hmeq": ("hmeq.csv", "Default", lambda y: y == 1, (), ()),
    "heloc": ("heloc.csv", "RiskPerformance", lambda y: y == "Bad", (-7, -8, -9), ()),
    "taiwan": ("taiwan_default.csv", "default.payment.next.month", lambda y: y == 1, (), ("ID",)),
    "lendingclub vintages": (
        "lendingclub_2007_2011_vintages.csv",
        "loan_status",
        lambda y: y.str.contains("Charged Off"),
        (),
        (),
    ),
}
NOT_TUNED_ON = {
    "bankloan": ("bankloan_zh.xls", "违约", lambda y: y == 1, (), ()),
    "breast cancer": ("breast_cancer.csv", "target", lambda y: y == 1, (), ()),
    "corporate, below BBB": (
        "corporate_rating.csv",
        "Rating",
        lambda y: ~y.isin(["AAA", "AA", "A", "BBB"]),
        (),
        ("Name", "Symbol"),
    ),
    "ames, cheapest fifth": ("ames.csv", "Sale_Price", lambda y: y < y.quantile(0.2), (), ()),
    "lendingclub, loss over 95%": (
        "lendingclub_lgd_derived.csv",
        "lgd",
        lambda y: y > 0.95,
        (),
        ("recoveries", "collection_recovery_fee"),
    ),
    "auto loans": ("auto_accepts.csv", "bad", lambda y: y == 1, (), ("weight",)),
    "lendingclub messy text": (
        "lendingclub_messy_text.csv",
        "loan_status",
        lambda y: y == "Charged Off",
        (),
        (),
    ),
}


def load(file, target, is_event, special, left_out):
    frame = sd.read_table(SHARED_DATA / file)
    predictors = frame.drop(columns=[target, *left_out]).select_dtypes(exclude="datetime")
    return predictors, is_event(frame[target]).to_numpy(dtype=int), special


def default_card(training, y, held_out):
    """The held-out rows' risk, and the model."""
    project = fitted(training.assign(bad=y).reset_index(drop=True))
    return -current_card(project).score(held_out).total, project.model


def optbinning_card(training, y, held_out):
    from optbinning import OptimalBinning

    def woe(name):
        numeric = pd.api.types.is_numeric_dtype(training[name])
        own, other = (
            rows[name].to_numpy(dtype=float if numeric else object, na_value=np.nan)
            for rows in (training, held_out)
        )
        binning = OptimalBinning(dtype="numerical" if numeric else "categorical").fit(own, y)
        return [binning.transform(x, metric_missing="empirical") for x in (own, other)]

    own, other = map(np.column_stack, zip(*map(woe, training), strict=True))
    return LogisticRegression(solver="newton-cholesky").fit(own, y).decision_function(other), None


def holdout(frame, y, card, seed=0):
    """The mean Gini times 100, and each fold's model."""
    ginis, models = [], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(frame, y):
        risk, model = card(frame.iloc[train], y[train], frame.iloc[test])
        ginis.append(200 * roc_auc_score(y[test], risk) - 100)
        models.append(model)
    return np.mean(ginis), models


def figures(frame, y, _):
    ours = [holdout(frame, y, default_card, seed) for seed in range(5)]
    theirs = [holdout(frame, y, optbinning_card, seed)[0] for seed in range(5)]
    with_noise, noisy_models = holdout(with_random_columns(frame, 0), y, default_card)
    return {
        "Our Gini": ours[0][0],
        "optbinning's": theirs[0],
        "Ours, five seeds": np.mean([gini for gini, _ in ours]),
        "optbinning's, five seeds": np.mean(theirs),
        "Our variables": np.mean([len(model.terms) for model in ours[0][1]]),
        "Our Gini with random columns": with_noise,
        "Of those, on our card": np.mean([len(random_ones(model)) for model in noisy_models]),
    }


def run():
    for group, data_sets in (("tuned on", TUNED_ON), ("not tuned on", NOT_TUNED_ON)):
        table = pd.DataFrame({name: figures(*load(*one)) for name, one in data_sets.items()})
        table[f"**Mean, {group}**"] = table.mean(axis=1)
        for name, column in table.items():
            yield {"Data": name} | {title: f"{figure:.2f}" for title, figure in column.items()}

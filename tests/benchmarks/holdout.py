"""The Gini, times 100, of a logistic model on every variable's WoE, over three repeats of five
folds, and the mean number of bins in a variable. optbinning has its defaults, but with the real WoE
for blanks and special codes. Our defaults were tuned on the first five sets only.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

import scoredesk as sd
from tests.conftest import SHARED_DATA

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
}


def load(file, target, is_event, special, left_out):
    frame = sd.read_table(SHARED_DATA / file)
    predictors = frame.drop(columns=[target, *left_out]).select_dtypes(exclude="datetime")
    return predictors, is_event(frame[target]).to_numpy(dtype=int), special


def scoredesk_bins(x, y, special):
    binned = sd.bin_variable(x, y, special=special)
    return binned.woe, binned.binning.bins.regular


def optbinning_bins(x, y, special):
    """Its defaults, but with the real WoE for missing and special values."""
    from optbinning import OptimalBinning

    numeric = pd.api.types.is_numeric_dtype(x)

    def plain(column):
        return column.to_numpy(dtype=float if numeric else object, na_value=np.nan)

    fitted = OptimalBinning(
        dtype="numerical" if numeric else "categorical",
        special_codes={str(code): [code] for code in special} or None,
    ).fit(plain(x), y)

    def woe(new):
        real = {"metric_missing": "empirical", "metric_special": "empirical"}
        return fitted.transform(plain(new), **real)

    return woe, len(fitted.splits) + numeric


def holdout(data, binner, repeats=3):
    """The mean Gini times 100, and the mean number of intervals or groups in a variable."""
    frame, y, special = data
    ginis, sizes = [], []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    for train, test in folds.split(frame, y):
        found = {name: binner(frame[name].iloc[train], y[train], special) for name in frame}
        woe = np.column_stack([encode(frame[name]) for name, (encode, _) in found.items()])
        model = LogisticRegression(solver="newton-cholesky").fit(woe[train], y[train])
        ginis.append(200 * roc_auc_score(y[test], model.decision_function(woe[test])) - 100)
        sizes += [size for _, size in found.values()]
    return np.mean(ginis), np.mean(sizes)


def run():
    for group, data_sets in (("tuned on", TUNED_ON), ("not tuned on", NOT_TUNED_ON)):
        loaded = {name: load(*recipe) for name, recipe in data_sets.items()}
        found = {
            name: (*holdout(data, scoredesk_bins), *holdout(data, optbinning_bins))
            for name, data in loaded.items()
        }
        found[f"**Mean, {group}**"] = np.mean(list(found.values()), axis=0)
        titles = ("Our Gini", "Our bins", "optbinning's Gini", "optbinning's bins")
        for name, figures in found.items():
            yield {"Data": name} | {t: f"{f:.2f}" for t, f in zip(titles, figures, strict=True)}

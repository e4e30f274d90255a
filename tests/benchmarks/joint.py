"""The joint card on the folds of "Hold-out Gini of the defaults", with every setting at its default
and whole points. Bins are the mean number of intervals or groups of a variable on the card. EBM is
InterpretML's Explainable Boosting Machine without interactions, which keeps no trend and has up to
1,024 bins. LightGBM has interactions: 300 trees of 15 leaves at a rate of 0.03. The method was
tuned on the first five sets only. Against the EBM, a fit's time is the processor's, on all cores;
it includes the binning, and is the sum over the folds.

The aims are a mean of 60.1 on the first five sets, a mean within 0.2 of the EBM's on the others,
and 20 times the EBM's speed. Both Gini aims are **missed**, and so is the speed on half the sets.
"""

import time
from functools import partial

import numpy as np
import pandas as pd

from scoredesk.model.card import current_card
from tests.benchmarks.holdout import (
    NOT_TUNED_ON,
    TUNED_ON,
    default_card,
    holdout,
    load,
    optbinning_card,
)
from tests.benchmarks.scorecard import portfolio
from tests.benchmarks.timing import best_time
from tests.benchmarks.wide import wide_frame
from tests.model.test_default_cards import random_ones, with_random_columns
from tests.modelling import binned, fit, fitted


def joint_fit(frame):
    return fit(*binned(frame), method="joint")


def joint_card(training, y, held_out):
    project = joint_fit(training.assign(bad=y).reset_index(drop=True))
    return -current_card(project).score(held_out).total, project.model


def boosted(make, training, y, held_out):
    both = pd.concat([training, held_out])
    both = both.astype(dict.fromkeys(both.select_dtypes("number"), float))
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    both.columns = [f"x{at}" for at in range(both.shape[1])]  # LightGBM refuses some names
    model = make().fit(both.iloc[: len(training)], y)
    return model.predict_proba(both.iloc[len(training) :])[:, 1], None


def ebm():
    from interpret.glassbox import ExplainableBoostingClassifier

    return ExplainableBoostingClassifier(interactions=0)


def lightgbm():
    from lightgbm import LGBMClassifier

    return LGBMClassifier(n_estimators=300, num_leaves=15, learning_rate=0.03, verbose=-1)


def timed(frame, y, card):
    start = time.process_time()
    return *holdout(frame, y, card), time.process_time() - start


def figures(frame, y, _):
    with_noise, noisy_models = holdout(with_random_columns(frame, 0), y, joint_card)
    gini, models, seconds = timed(frame, y, joint_card)
    theirs, _, their_seconds = timed(frame, y, partial(boosted, ebm))
    return {
        "Joint card": gini,
        "WoE card": holdout(frame, y, default_card)[0],
        "optbinning": holdout(frame, y, optbinning_card)[0],
        "EBM": theirs,
        "LightGBM": holdout(frame, y, partial(boosted, lightgbm))[0],
        "Our variables": np.mean([len(model.terms) for model in models]),
        "Our bins": np.mean([term.bins.regular for model in models for term in model.terms]),
        "Ours with random columns": with_noise,
        "Of those, on our card": np.mean([len(random_ones(model)) for model in noisy_models]),
        "Times quicker than EBM": their_seconds / seconds,
    }


def run():
    for group, data_sets in (("tuned on", TUNED_ON), ("not tuned on", NOT_TUNED_ON)):
        table = pd.DataFrame({name: figures(*load(*one)) for name, one in data_sets.items()})
        table[f"**Mean, {group}**"] = table.mean(axis=1)
        for name, column in table.items():
            yield {"Data": name} | {title: f"{figure:.2f}" for title, figure in column.items()}
    x, y = portfolio()
    frame = x.assign(bad=y)
    ours, plain = (best_time(partial(job, frame)) for job in (joint_fit, fitted))
    job = "Bin and fit a joint card, 1,000,000 rows by 20"
    yield {"job": f"{job}: time over a WoE card's", "multiple": ours / plain, "limit": 3}
    yield {"job": job, "ours": ours}
    wide = best_time(partial(joint_fit, wide_frame()), least=1)
    yield {"job": "Bin and fit a joint card, 16,000 rows by 6,000", "ours": wide}

"""Short ways to a joint card, and the rules that every one must keep."""

import warnings
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

import scoredesk as sd


def project(frame, **setup):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return sd.new_project(frame, "bad", 1, **{"split": "100"} | setup)


def joint(start, **choices):
    start = project(start) if isinstance(start, pd.DataFrame) else start
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return start.fit(method="joint", **choices)


def term(card, name):
    return next(one for one in card.project.model.terms if one.name == name)


def effects(card, name):
    return term(card, name).effects[0]


def outcomes(log_odds, random):
    return (random.random(len(log_odds)) < expit(log_odds)).astype(int)


def check_rules(card):
    """What a modeller reads off the card, worked out from the printed table alone."""
    state = card.project
    assert not card.out_of_date
    assert not card.refit_notice
    for name, table in card.card.groupby("variable", sort=False):
        binning, own = state.variables[name].binning, effects(card, name)
        assert term(card, name).bins == binning.bins
        for (woe, effect), (other_woe, other) in combinations(zip(table.woe, own, strict=True), 2):
            assert (woe - other_woe) * (effect - other) <= 1e-12
            assert woe != other_woe or effect == other
        assert not own[table.woe.to_numpy() == 0].any()
        if binning.alone and not binning.hand_set:
            limits, regular = binning.method.limits, table.iloc[: binning.bins.regular]
            assert len(regular) <= (limits.max_bins or 8)
            assert regular["count"].min() >= (limits.min_share or 0) * table["count"].sum() - 1e-6
            if binning.bins.in_order:
                # A bin of one class takes its place in the trend by its smoothed WoE.
                mixed = regular.event_rate[regular.event_rate.between(1e-9, 1 - 1e-9)]
                steps = np.sign(np.diff(mixed)).astype(int)
                assert binning.trend.allows(steps[steps != 0].tolist())
    assert all(one.reason for one in state.model.selection_results if not one.kept)

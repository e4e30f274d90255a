"""A model's results as DataFrames, for the Python API."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Policy
from scoredesk.core.samples import Sample
from scoredesk.core.stability import Stability
from scoredesk.model.bands import Diagnostics
from scoredesk.model.card import BASE_POINTS, Scorecard
from scoredesk.model.contributions import contributions_of
from scoredesk.model.worth import Worth
from scoredesk.project.fitted_model import Model

INTERCEPT = "(intercept)"


def selection(model: Model) -> pd.DataFrame:
    rows = [
        (one.name, str(one.status), one.reason, one.strength, one.missing, one.psi, one.leak)
        for one in model.selection_results
    ]
    columns = ["variable", "status", "reason", "strength", "missing", "psi", "leak"]
    figures = dict.fromkeys(columns[3:6], float)
    return pd.DataFrame(rows, columns=columns).astype(figures).set_index("variable")


def coefficients(model: Model) -> pd.DataFrame:
    """With several classes, a row for each bin and a column for each class.

    A joint card also has a row for each bin, with what that adds to the log-odds of the event.
    """
    _refuse_inherited(model)
    if model.by_bin:
        effects = {(INTERCEPT, ""): [intercept.value for intercept in model.intercepts]}
        for term in model.terms:
            for label, line in zip(term.bins.labels, term.effects.T.tolist(), strict=True):
                effects[term.name, label] = line
        index = pd.MultiIndex.from_tuples(effects, names=["variable", "bin"])
        return pd.DataFrame(list(effects.values()), index, list(model.classes or ["log_odds"]))
    estimates = [(model.intercepts[0], None), *((term.estimate, term.vif) for term in model.terms)]
    return pd.DataFrame(
        [(one.value, one.error, one.p_value, vif) for one, vif in estimates if one],
        pd.Index([INTERCEPT, *model.names], name="variable"),
        ["coefficient", "std_error", "p_value", "vif"],
        dtype=float,
    )


def _refuse_inherited(model: Model) -> None:
    if model.inherited:
        raise ScoreDeskError("An inherited card has only its points: see `card`, or refit it.")


def contributions(model: Model) -> pd.DataFrame:
    _refuse_inherited(model)
    found = contributions_of(model)
    index = pd.MultiIndex.from_arrays([found.variables, found.bins], names=["variable", "bin"])
    values = np.column_stack([one.values for one in found.columns])
    return pd.DataFrame(values, index, [one.key for one in found.columns])


def worth(model: Model, found: Worth) -> pd.DataFrame:
    table = pd.DataFrame(found.adds, dtype=float).T.rename(columns=_added)
    table.insert(0, "wald_chi2", pd.Series(found.wald, dtype=float))
    table.insert(0, "in_model", table.index.isin(model.names))
    return table.rename_axis("variable")


def _added(sample: int) -> str:
    return f"adds_{Sample(sample).name.lower()}"


def steps(model: Model, found: Worth) -> pd.DataFrame:
    rows = [
        (step.name, step.entered, step.p_value, *figures.values())
        for step, figures in zip(model.steps, found.after_steps, strict=True)
    ]
    columns = ["variable", "entered", "p_value", *(one.name.lower() for one in found.samples)]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="step"), columns)


def card(scorecard: Scorecard) -> pd.DataFrame:
    named = any(one.bins.names for one in scorecard.characteristics)
    parts = (
        {
            "variable": one.name,
            "bin": one.bins.labels,
            **({"holds": list(map(one.bins.contents, range(one.bins.size)))} if named else {}),
            "count": one.term.tally.count,
            **({} if one.term.tally.rows is None else {"rows": one.term.tally.row_counts[0]}),
            "event_rate": one.term.tally.mean,
            "woe": one.term.encoding,
            "points": one.points,
        }
        for one in scorecard.characteristics
    )
    table = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    if scorecard.base_points:
        base = pd.DataFrame({"variable": [BASE_POINTS], "bin": "", "points": scorecard.base_points})
        table = pd.concat([base, table], ignore_index=True)[table.columns]
    whole = not scorecard.scaling.decimals and table["points"].notna().all()
    return table.astype({"points": int}) if whole else table


def bands(review: Diagnostics) -> pd.DataFrame:
    parts = (
        {"sample": sample.name.lower(), "band": review.labels, **asdict(figures)}
        for sample, figures in review.bands.items()
    )
    return pd.concat(map(pd.DataFrame, parts), ignore_index=True).astype({"rows": int})


def cutoffs(review: Diagnostics, policy: Policy) -> pd.DataFrame:
    return pd.DataFrame(
        {"sample": sample.name.lower(), **asdict(counted.at(score, policy))}
        for sample, counted in review.cutoffs.items()
        for score in counted.scores.tolist()
    )


def stability(found: Iterable[Stability]) -> pd.DataFrame:
    rows = [
        (one.against, shift.name, shift.psi, shift.reading, bool(shift.smoothed.any()))
        for one in found
        for shift in (one.score, *one.variables)
    ]
    return pd.DataFrame(rows, columns=["against", "variable", "psi", "reading", "smoothed"])

"""How well a model tells rows apart, with standard errors."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.scored import Scored
from scoredesk.model.bands import Cutoffs, count_cutoffs
from scoredesk.project.baseline import Measured

# The figure whose fall is limited.
POWER = {Kind.BINARY: "gini", Kind.CONTINUOUS: "r2", Kind.MULTICLASS: "accuracy"}
Z_95 = 1.959963984540054


def power_of(known: Scored, sign: int) -> dict[str, Measured]:
    """Of rows that all have an outcome. A figure that they cannot give is left out."""
    y, outcome = known.outcome.y, known.outcome
    if not len(y) or (known.kind is not Kind.MULTICLASS and y.min() == y.max()):
        return {}
    if known.kind is Kind.BINARY:
        return _ranking(known, count_cutoffs(known.scores, y, outcome.weights, sign))
    if known.kind is Kind.MULTICLASS:
        return {"accuracy": Measured(outcome.mean, _error_of_mean(known, y - outcome.mean))}
    errors, spreads = (y - known.expected) ** 2, (y - outcome.mean) ** 2
    mse, variance = (float(np.average(one, weights=outcome.weights)) for one in (errors, spreads))
    influence = (errors - mse / variance * spreads) / variance
    mse_error = _error_of_mean(known, errors - mse)
    return {
        "r2": Measured(1 - mse / variance, _error_of_mean(known, influence)),
        "rmse": Measured(math.sqrt(mse), mse_error and mse_error / (2 * math.sqrt(mse))),
    }


def cost_of_groups(known: Scored, sign: int) -> float:
    """How many times the variance of these rows' power is what it would be without groups."""
    apart = replace(known, outcome=replace(known.outcome, groups=None))
    figures = (power_of(rows, sign).get(POWER[known.kind]) for rows in (known, apart))
    together, alone = (one and one.error for one in figures)
    return max((together / alone) ** 2, 1.0) if together and alone else 1.0


def interval(key: str, figure: Measured) -> tuple[float | None, float | None]:
    """At 95%, within the figure's own range."""
    if figure.error is None:
        return None, None
    least = {"gini": -1.0, "r2": -math.inf}.get(key, 0.0)
    most, reach = math.inf if key == "rmse" else 1.0, Z_95 * figure.error
    return max(figure.value - reach, least), min(figure.value + reach, most)


def _ranking(known: Scored, counted: Cutoffs) -> dict[str, Measured]:
    """The Gini's error is DeLong's. That of KS is of the gap at the score where it is widest."""
    bads, goods = counted.bads / counted.bads.sum(), counted.goods / counted.goods.sum()
    riskier_bads, riskier_goods = bads.cumsum(), goods.cumsum()
    widest = int(np.abs(riskier_bads - riskier_goods).argmax())
    shares = np.array([riskier_bads[widest], riskier_goods[widest]]).clip(0, 1)
    gini, ks, outcome = counted.gini, float(abs(shares[0] - shares[1])), known.outcome
    sizes = np.array(outcome.effective_rows or (counted.bads.sum(), counted.goods.sum()))
    if sizes.min() < 2:
        return {"gini": Measured(gini), "ks": Measured(ks)}
    auc = (gini + 1) / 2
    gaps = 1 - riskier_goods + goods / 2 - auc, riskier_bads - bads / 2 - auc
    variance = (np.array([bads @ gaps[0] ** 2, goods @ gaps[1] ** 2]) / (sizes - 1)).sum()
    alike = outcome.design_effect
    if outcome.groups is not None:
        places = (counted.sign * counted.scores).searchsorted(counted.sign * known.scores)
        of_bads, of_goods = gaps[0] / counted.bads.sum(), gaps[1] / counted.goods.sum()
        parts = known.weights * np.where(outcome.y == 1, of_bads[places], of_goods[places])
        alike = max(np.square(np.bincount(outcome.groups, parts)).sum() / (variance or 1), 1)
    return {
        "gini": Measured(gini, 2 * math.sqrt(alike * variance)),
        "ks": Measured(ks, math.sqrt(alike * (shares * (1 - shares) / sizes).sum())),
    }


def _error_of_mean(known: Scored, deviations: Floats) -> float | None:
    """A sandwich, in which a group's rows are evidence together."""
    outcome, total = known.outcome, known.weights.sum()
    if outcome.groups is None:
        units, squares = outcome.size, outcome.squared_weights @ (deviations / total) ** 2
    else:
        groups = np.unique(outcome.groups, return_inverse=True)[1]
        parts = np.bincount(groups, known.weights * deviations / total)
        units, squares = len(parts), parts @ parts
    return math.sqrt(outcome.design_effect * squares * units / (units - 1)) if units > 1 else None

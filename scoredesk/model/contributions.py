"""Any kind of model as one table: a base, and what each bin adds to it."""

from dataclasses import dataclass

import numpy as np

from scoredesk.core.target import Kind
from scoredesk.project.fitted_model import Model
from scoredesk.sdk import Column, Style

BASE = "(base)"


@dataclass(frozen=True, eq=False)
class Contributions:
    """The base comes first. `rule` says how a row's contributions become its prediction."""

    variables: list[str]
    bins: list[str]
    columns: list[Column]
    rule: str


def contributions_of(model: Model) -> Contributions:
    """Each variable's contributions average 0 over the training rows; the base holds the rest."""
    means = [term.effects @ term.tally.share for term in model.terms]
    base = np.array([one.value for one in model.intercepts]) + sum(means)
    lines = [
        term.effects - mean[:, np.newaxis] for term, mean in zip(model.terms, means, strict=True)
    ]
    effects = np.hstack([base[:, np.newaxis], *lines])
    # A neutral bin is at the mean, but for rounding.
    effects[np.abs(effects) < 1e-12 * np.abs(effects).max()] = 0
    shares = np.hstack([np.nan, *(term.tally.share for term in model.terms)])
    columns = [Column("share", "Share", shares, Style.PERCENT, "The bin's share of training rows.")]
    if model.classes:
        about = "What the bin adds to this class's total."
        columns += [
            Column(name, name, line, help=about)
            for name, line in zip(model.classes, effects, strict=True)
        ]
    else:
        binary = model.kind is Kind.BINARY
        plain = not (binary or model.fractional)
        observed = np.hstack([model.mean, *(term.tally.mean for term in model.terms)])
        title, style = ("Event rate", Style.PERCENT) if binary else ("Mean", Style.AMOUNT)
        about = f"What the bin adds to the {'prediction' if plain else 'log-odds'}."
        columns += [
            Column("mean", title, observed, style, "What was observed in the training rows."),
            Column(
                "contribution",
                "Contribution",
                effects[0],
                Style.AMOUNT if plain else Style.DECIMAL,
                about,
            ),
        ]
    variables = [BASE, *(term.name for term in model.terms for _ in range(term.bins.size))]
    bins = ["", *(label for term in model.terms for label in term.bins.labels)]
    return Contributions(variables, bins, columns, _rule(model))


def _rule(model: Model) -> str:
    total = "the base plus the contribution of its bin in each variable"
    if model.classes:
        return (
            f"For each class, a row's total is {total}. The classes' probabilities are in "
            "proportion to exp(total)."
        )
    if model.kind is Kind.BINARY or model.fractional:
        return f"A row's total is {total}, and its prediction is 1 / (1 + exp(-total))."
    return f"A row's prediction is {total}."

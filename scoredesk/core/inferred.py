"""Counting rows of which some have inferred outcomes, which have weight but are no evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.core.codes import Code
from scoredesk.core.cumulative_counts import CumulativeCounts, count_values
from scoredesk.core.outcome import Outcome
from scoredesk.core.values import Values


def count_with_inferred(
    column: Values, outcome: Outcome, special: Sequence[Code], order: tuple[str, ...] | None
) -> CumulativeCounts:
    """As `count_values`, but only the known rows are counted in `rows`, and again in `known`."""
    assert outcome.inferred is not None
    assert outcome.weights is not None
    is_known = ~outcome.inferred

    def weighed(weights: Floats) -> CumulativeCounts:
        return count_values(column, replace(outcome, weights=weights, groups=None), special, order)

    known = weighed(outcome.weights * is_known)
    if (outcome.weights[is_known] == 1).all():
        known = replace(known, rows=known.sums, weighted=False, effective=None)
    else:
        known = replace(known, rows=weighed(is_known.astype(np.float64)).sums)
    if outcome.groups is not None:
        rows = np.flatnonzero(is_known)
        alone = count_values(column.take(rows), outcome.take(rows), special, order)
        known = replace(known, design_effect=alone.design_effect)
    everyone = weighed(outcome.weights)
    return replace(everyone, rows=known.rows, design_effect=known.design_effect, known=known)


def on_known_outcomes(binning: Binning) -> Binning:
    """The same bins and WoE used, with the totals that may be tested."""
    tally = binning.tally
    if tally.known is None:
        return binning
    return replace(binning, tally=replace(tally.known, used=tuple(tally.encoding.tolist())))


def joined(first: Values, second: Values) -> Values:
    """One column under another. Their levels, or their words, need not be the same."""
    if first.levels is not None and second.levels is not None:
        levels = tuple(sorted({*first.levels, *second.levels}))
        place = {level: at for at, level in enumerate(levels)}
        codes = np.concatenate(
            [one.per_row([place[n] for n in one.levels or ()], -1) for one in (first, second)]
        )
        return Values(np.where(codes < 0, np.nan, codes), levels)
    words = joined(_words(first), _words(second)) if first.words or second.words else None
    return Values(np.concatenate((first.numbers, second.numbers)), words=words)


def _words(column: Values) -> Values:
    return column.words or Values(np.full(len(column.numbers), np.nan), ())

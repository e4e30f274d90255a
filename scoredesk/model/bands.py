"""Scores against outcomes: bands of the score, and what each cut-off would bring."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.bins import Bins
from scoredesk.core.decimals import shortest_decimal
from scoredesk.core.model_settings import Policy
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.stability import Stability
from scoredesk.model.indeterminates import Indeterminates

BANDS = 10


def even_bands(scores: Floats, weights: Floats, *, on_scores: bool) -> Bins:
    """Ten bands of about equal weight; ties make fewer. Cuts are scores, or short decimals."""
    values, places = np.unique(scores, return_inverse=True)
    # Rounded, so that the scale of the weights cannot move an edge.
    below = (np.cumsum(np.bincount(places, weights))[:-1] / weights.sum()).round(10)
    if not len(below):
        return Bins()
    last = sorted({int(np.abs(below - step / BANDS).argmin()) for step in range(1, BANDS)})
    pairs = (values[at : at + 2].tolist() for at in last)
    return Bins(
        tuple(right if on_scores else shortest_decimal(left, right) for left, right in pairs)
    )


@dataclass(frozen=True, eq=False)
class BandFigures:
    """One sample's figures for each band, lowest scores first. A rate is NaN in an empty band.

    `count` is the weight of the `rows`.
    """

    rows: Floats
    share: Floats
    bad_rate: Floats
    predicted_rate: Floats
    count: Floats


@dataclass(frozen=True)
class Decision:
    """What approving up to `cutoff` brings. `bad_rate` is among the approved; NaN if none is.

    Every figure is of the rows with a known or inferred outcome. `approved_rows` is unweighted.
    """

    cutoff: float
    approval_rate: float
    bad_rate: float
    bads_declined: float
    goods_declined: float
    profit: float
    profit_each: float
    approved_rows: int


@dataclass(frozen=True, eq=False)
class Cutoffs:
    """One sample's distinct scores, riskiest first, with the goods' and bads' weight, and the rows.

    The curves have one more point than `scores`, at which nobody is approved.
    """

    scores: Floats
    goods: Floats
    bads: Floats
    rows: Floats
    sign: int = 1

    def with_rejects(self, rejects: "Cutoffs | None") -> "Cutoffs":
        if rejects is None:
            return self
        safety = self.sign * np.append(self.scores, rejects.scores)
        values, places = np.unique(safety, return_inverse=True)
        pairs = (self.goods, rejects.goods), (self.bads, rejects.bads), (self.rows, rejects.rows)
        goods, bads, rows = (_totals(places, np.append(*pair), len(values)) for pair in pairs)
        return Cutoffs(self.sign * values + 0.0, goods, bads, rows, self.sign)

    @cached_property
    def gini(self) -> float:
        safer_goods = self._approved[0, 1:] + self.goods / 2
        return float(2 * ratio(self.bads @ safer_goods, self._approved[:, 0].prod()) - 1)

    @cached_property
    def _approved(self) -> Floats:
        from_top = np.cumsum([self.goods[::-1], self.bads[::-1]], axis=1)[:, ::-1]
        return np.pad(from_top, ((0, 0), (0, 1)))

    @cached_property
    def approval_rate(self) -> Floats:
        approved = self._approved.sum(axis=0)
        return ratio(approved, approved[0])

    @cached_property
    def bad_rate(self) -> Floats:
        return ratio(self._approved[1], self._approved.sum(axis=0))

    def profit_each(self, policy: Policy) -> Floats:
        """The profit for each applicant, approved or not."""
        return ratio(
            np.array([policy.gain, -policy.loss]) @ self._approved, self._approved[:, 0].sum()
        )

    def best(self, policy: Policy) -> float:
        """The score to approve from for the most profit; of equals, the riskiest."""
        return float(self.scores[self.profit_each(policy)[:-1].round(12).argmax()])

    def at(self, cutoff: float, policy: Policy) -> Decision:
        place = (self.sign * self.scores).searchsorted(self.sign * cutoff)
        everyone, approved = self._approved[:, 0], self._approved[:, place]
        goods_declined, bads_declined = (1 - ratio(approved, everyone)).tolist()
        profit = float(policy.gain * approved[0] - policy.loss * approved[1])
        rates = float(self.approval_rate[place]), float(self.bad_rate[place])
        each = profit / float(everyone.sum())
        rows = int(self.rows[place:].sum())
        return Decision(cutoff, *rates, bads_declined, goods_declined, profit, each, rows)


def count_cutoffs(
    scores: Floats,
    events: Floats,
    weights: Floats | None,
    sign: int = 1,
    counts: Floats | None = None,
) -> Cutoffs:
    """`sign` is that of the scores' `Scaling`, and `counts` are those of an `Outcome`."""
    values, places = np.unique(sign * scores, return_inverse=True)
    goods, bads = (y if weights is None else y * weights for y in (1 - events, events))
    goods, bads, rows = (_totals(places, line, len(values)) for line in (goods, bads, counts))
    return Cutoffs(sign * values + 0.0, goods, bads, rows, sign)


def cutoffs_of(scores: Floats, outcome: Outcome, sign: int = 1) -> Cutoffs:
    return count_cutoffs(scores, outcome.y, outcome.weights, sign, outcome.counts)


def without_outcome(outcome: Outcome) -> Ints:
    """The rows whose target is blank or set aside, such as declined applicants."""
    unknown = np.isnan(outcome.y)
    return np.flatnonzero(unknown if outcome.weights is None else unknown & (outcome.weights > 0))


def band_figures(bands: Ints, size: int, outcome: Outcome, predicted: Floats) -> BandFigures:
    weights = outcome.each_weight
    rows, weight, bads, expected = (
        _totals(bands, line, size)
        for line in (outcome.counts, weights, weights * outcome.y, weights * predicted)
    )
    return BandFigures(
        rows, ratio(weight, weight.sum()), ratio(bads, weight), ratio(expected, weight), weight
    )


def _totals(places: Ints, weights: Floats | None, size: int) -> Floats:
    return np.bincount(places, weights, size).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """A model on each sample that is not sealed. `bands` and `cutoffs` need a scorecard.

    With a population rate, every share, rate and profit is restated to that population.
    `unknown` holds the scores of any rows without an outcome, for their approval rate alone.
    `cutoffs` count any inferred `rejects` too, while `bands` never do.
    """

    labels: tuple[str, ...]
    bands: Mapping[Sample, BandFigures]
    cutoffs: Mapping[Sample, Cutoffs]
    stability: Mapping[Sample, Stability]
    weighted: bool = False
    unknown: Cutoffs | None = None
    indeterminates: Indeterminates | None = None
    rejects: Mapping[Sample, Cutoffs] = field(default_factory=dict)
    # Of the rows with a known outcome.
    gini: Mapping[Sample, float] = field(default_factory=dict)

    def cutoff(self, policy: Policy) -> float:
        """The analyst's cut-off or, until one is set, the training sample's most profitable."""
        return (
            self.cutoffs[Sample.TRAINING].best(policy) if policy.cutoff is None else policy.cutoff
        )

    def whom_counted(self, cutoff: float) -> str:
        """Whom the approval rates take in or leave out, if anyone, and how those would fare."""

        def passing(counted: Cutoffs) -> str:
            rate, side = counted.at(cutoff, Policy()).approval_rate, counted.sign
            return f"{rate:.1%} score {cutoff:.12g} or {'more' if side > 0 else 'less'}."

        parts = []
        if self.rejects:
            parts.append(
                "These figures count everyone who applied, and so rest on the rejects' inferred "
                f"outcomes. Of the training rejects, {passing(self.rejects[Sample.TRAINING])}"
            )
        if self.unknown is not None:
            rows = f"{self.unknown.rows.sum():,.0f}"
            whom = (
                f"Of the {rows} other rows without an outcome, which are left out,"
                if self.rejects
                else "Approval rates count only the rows with a known outcome. "
                f"Of the {rows} without one, such as declined applicants,"
            )
            parts.append(f"{whom} {passing(self.unknown)}")
        return " ".join(parts)

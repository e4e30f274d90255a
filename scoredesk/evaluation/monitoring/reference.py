"""A model's baseline on its present scale, with its present cut-off and grades."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.clustering import design_effect
from scoredesk.core.cutoff import approved
from scoredesk.core.stability import Shift, Spread, spread
from scoredesk.core.values import Values
from scoredesk.evaluation.monitoring.baseline import is_on_scale
from scoredesk.evaluation.monitoring.results import Training
from scoredesk.evaluation.monitoring.rows import LaterRows
from scoredesk.evaluation.monitoring.scored import Scored, card_of, points_of, score_rows
from scoredesk.model.bands import Cutoffs
from scoredesk.project.baseline import Line, Measured
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project

# Later rows lack the riskiest scores if all but these few are safer than so many training rows.
_STRAYS, _LACKING = 0.005, 0.05


class Reference:
    """If the card was scaled anew without its data, rows are still put into bands by the points
    that the baseline was counted on. Only the edges, as they are shown, are then approximate.
    """

    def __init__(self, project: Project) -> None:
        self._project, self.model, self.card = project, current_model(project), card_of(project)
        assert self.model.baseline is not None
        self.baseline = baseline = self.model.baseline
        self.predicts = self.card is None or project.scaling.gives_odds
        self._rescaled = self.card is not None and not is_on_scale(baseline, project)
        # A recalibration sets the PDs' level afresh, whatever the rejects had made it.
        self._has_rejects = bool(project.inference) and not self.model.recalibrations
        self._slope, self._mean = self._line() if self._rescaled else (1.0, baseline.mean_score)
        self._scores = self._on_scale(baseline.scores)
        if self._rescaled:
            cuts = self._on_scale(baseline.cuts)
            edges = ["…", *(f"{cut:g}" for cut in cuts), "…"]
            self.labels = tuple(f"about {a} to {b}" for a, b in pairwise(edges))
        else:
            self.labels = self.model.classes or tuple(Bins(baseline.cuts).labels[:-1])

    @property
    def earlier_points(self) -> list[Floats] | None:
        """Those by which rows are put into bands, if they are no longer the card's."""
        return [np.array(own, float) for own in self.baseline.points] if self._rescaled else None

    def bands(self, scores: Floats, rows: LaterRows) -> Ints:
        if rows.bands is not None:
            return rows.bands
        if self.model.classes:
            return scores.astype(np.int64)
        if points := self.earlier_points:
            pairs = zip(points, rows.bins, strict=True)
            # No card that can be scaled has more decimals than this.
            scores = np.sum([own[at] for own, at in pairs], axis=0).round(6)
        return Bins(self.baseline.cuts).assign(Values(scores))

    def as_counted(self, rows: LaterRows) -> LaterRows:
        """In the form of an engine's rows, so that they can be joined with some."""
        if rows.scores is not None:
            return rows
        scored, own = score_rows(self.model, self.card, rows), rows.outcome
        bands = self.bands(scored.scores, rows)
        plain = replace(
            rows, bins=[], cells=[], scores=scored.scores, expected=scored.expected, bands=bands
        )
        counts, squares = np.ones(len(rows)), own.squared_weights if own.weighted else None
        outcome = replace(own, weights=own.each_weight, counts=counts, squares=squares, groups=None)
        whole = replace(plain, outcome=outcome)
        pairs = zip(rows.bins, rows.cells, strict=True)
        parts = tuple(replace(whole, bins=[bins], cells=[cells]) for bins, cells in pairs)
        return replace(whole, parts=parts, followed=None if own.groups is None else plain)

    def design_effect(self, followed: LaterRows, period: Ints | int = 0) -> float:
        """How many times less evidence of each band's rate the rows are, for coming in groups."""
        scored = score_rows(self.model, self.card, followed)
        known = np.flatnonzero(scored.outcome.usable & ~np.isnan(scored.scores))
        cells = period * len(self.labels) + self.bands(scored.scores, followed)
        return design_effect(cells[known], scored.outcome.take(known)) if len(known) else 1.0

    def score_shift(self, actual: Spread) -> Shift:
        name = "Score" if self.card else "Prediction"
        return Shift(name, self.labels, self.baseline.bands.spread, actual)

    def grade_shift(self, actual: Spread) -> Shift:
        scale, bands = self._project.grades, self.baseline.bands.spread
        assert scale is not None
        grades = scale.assign(self._scores, self._project.scaling)
        weight = spread(grades, len(scale.names), np.array(self.baseline.score_weights)).weight
        rows = weight * (bands.rows.sum() / weight.sum())
        return Shift("Grade", scale.names, Spread(weight, rows, bands.squares), actual)

    def training(self) -> Training:
        baseline, card, cutoff = self.baseline, self.card, self._project.policy.cutoff
        approval, expected = None, baseline.expected
        if card is not None:
            weights = np.array(baseline.score_weights) / sum(baseline.score_weights)
            expected = float(weights @ card.probability(self._scores)) if self.predicts else None
            if cutoff is not None:
                approval = float(weights @ approved(self._scores, cutoff, card.scaling))
        mean = None if self.model.classes else self._mean
        rows = int(sum(baseline.bands.rows))
        usual_ratio = baseline.actual / expected if self._has_rejects and expected else 1.0
        return Training(
            rows,
            baseline.alike,
            mean,
            approval,
            baseline.power,
            baseline.actual,
            expected,
            baseline.held_out,
            usual_ratio,
        )

    def gini_over(self, known: Scored) -> Measured | None:
        """The held-out or training Gini without the riskiest scores, if `known` lack them.

        Declining the riskiest lowers the Gini of those that are left, though the card is as good.
        """
        earlier, scores = self.baseline.held_out or self.baseline, known.scores
        whole, cutoff = earlier.power.get("gini"), self._project.policy.cutoff
        if whole is None or not len(scores):
            return None
        sign, weights = self._project.scaling.sign, np.array(earlier.score_weights)
        now, then = sign * scores, sign * self._on_scale(earlier.scores)

        def share_under(floor: float) -> float:
            return float(weights[then < floor].sum() / weights.sum())

        floor = _lowest_but_strays(now, known.outcome.counts)
        if cutoff is not None:
            declined = known.outcome.rows_in(now < sign * cutoff) / known.outcome.size
            if declined < share_under(sign * cutoff) / 3:
                floor = max(floor, sign * cutoff)
        kept = np.flatnonzero(then >= floor)
        kept = kept[then[kept].argsort(kind="stable")]
        bads = np.array(earlier.score_bads)
        if share_under(floor) < _LACKING or not 0 < bads[kept].sum() < weights[kept].sum():
            return None
        left = Cutoffs(then[kept], (weights - bads)[kept], bads[kept], weights[kept])
        return Measured(
            left.gini, whole.error and whole.error * (bads.sum() / left.bads.sum()) ** 0.5
        )

    def notes(self) -> Iterator[str]:
        if self._rescaled:
            yield (
                "The card was scaled without its data, so the edges of the bands and the training "
                "approval rate are approximate. Save the project with its data to make them exact."
            )
        if self._project.inference:
            yield (
                "The training figures are of the accepted rows, so a file that also holds declined "
                "applicants will seem to have moved."
            )
        if self._has_rejects:
            yield (
                "The PDs allow for the rejects, so they did not match the accepts' bad rate even "
                "in training. Only a gap from expected beyond that one counts towards an alarm."
            )
        if not self.predicts:
            yield "The card gives no probabilities, so there is no expected rate."

    def _on_scale(self, saved: Line) -> Floats:
        scores = np.array(saved, np.float64)
        if not self._rescaled:
            return scores
        moved = self._mean + self._slope * (scores - self.baseline.mean_score)
        return moved.round(self._project.scaling.decimals)

    def _line(self) -> tuple[float, float]:
        """The slope of the new points on the old, and the new mean score, which is exact."""
        joint = alone = mean = 0.0
        lines = zip(self.baseline.points, points_of(self.model, self.card), strict=True)
        for (then, now), counts in zip(lines, self.baseline.bins, strict=True):
            share, old = counts.spread.share, np.array(then, np.float64)
            old -= share @ old
            joint += float(share @ (old * now))
            alone += float(share @ old**2)
            mean += float(share @ now)
        return joint / (alone or 1), mean


def _lowest_but_strays(scores: Floats, counts: Floats | None) -> float:
    if counts is None:
        return float(np.quantile(scores, _STRAYS, method="lower"))
    order = scores.argsort()
    place = np.floor(_STRAYS * (counts.sum() - 1))
    return float(scores[order[counts[order].cumsum().searchsorted(place, "right")]])

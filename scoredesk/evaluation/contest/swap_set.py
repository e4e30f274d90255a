"""The swap set: whom two scores treat differently when each approves the same share."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.cutoff import approved, score_at
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.model_settings import MOST_DECIMALS, Scaling
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.evaluation.contest.contenders import Contenders
from scoredesk.model.bands import cutoffs_of
from scoredesk.project.fitted_model import write_p_value
from scoredesk.sdk import Axis, Chart, Figure, Marker, Predictions, Series, Style, Table

# A score with no more values than this is a grade, whose own edges are the rates worth showing.
_FEW_GRADES = 50
_USUAL_RATES = (0.1, 0.95)
_SIGNIFICANCE = 0.05
_CURVE = np.linspace(0.05, 1, 96)
_SHARE = Figure("share", "Share", Style.PERCENT, "The share of all the rows, by weight.")
_COUNT = Figure(
    "count", "Count", Style.COUNT, "The rows, or their weight. Tied rows count in part."
)
_BADS = Figure("bads", "Bads", Style.COUNT, "The bads among them.")
_BAD_RATE = Figure("bad_rate", "Bad rate", Style.PERCENT, "The share of bads among them.")


@dataclass(frozen=True, eq=False)
class Queue:
    """Rows in the order in which a score approves them.

    `values` are its distinct values, safest first, and `place` gives each row's. `approved` and
    `bads` are running shares of all the weight, from 0.
    """

    values: Floats
    place: Ints
    approved: Floats
    bads: Floats

    @classmethod
    def of(cls, predictions: Predictions) -> "Queue":
        sign, shares = -1 if predictions.higher_is_safer else 1, _shares(predictions.actual)
        risks, place = np.unique(sign * predictions.predicted, return_inverse=True)
        lines = (np.bincount(place, line) for line in (shares, shares * predictions.actual.y))
        return cls(sign * risks, place, *(np.append(0, line.cumsum()) for line in lines))

    def chances(self, rate: float) -> Floats:
        """1 for a row that is approved and 0 for one that is not. Those tied at the edge share."""
        by_value = np.clip((rate - self.approved[:-1]) / np.diff(self.approved), 0, 1)
        return np.asarray(by_value.round(9)[self.place])

    def bad_rate(self, rates: Floats) -> Floats:
        return np.asarray(np.interp(rates, self.approved, self.bads) / rates)

    def edge(self, rate: float) -> tuple[float, bool]:
        """The riskiest value that is approved, and whether all of its rows are."""
        at = int(np.searchsorted(self.approved, rate - 1e-9))
        return float(self.values[at - 1]), bool(self.approved[at] <= rate + 1e-9)


@dataclass(frozen=True, eq=False)
class SwapSet:
    """Two contenders on one sample, at the rate that was `asked` for or else at a natural one."""

    contenders: Contenders
    names: tuple[str, str]
    sample: str
    queues: tuple[Queue, Queue]
    asked: float | None

    @property
    def outcome(self) -> Outcome:
        return self.contenders.pair(self.sample, *self.names)[0].actual

    @cached_property
    def approval(self) -> float:
        """By default what the champion's cut-off approves, moved to the nearest edge of a grade."""
        if self.asked is not None:
            return self.asked
        rate = float(np.clip(self._champions_rate, *_USUAL_RATES))
        edges = min((queue.approved for queue in self.queues), key=len)[1:-1]
        if 0 < len(edges) < _FEW_GRADES:
            return float(edges[np.abs(edges - rate).argmin()])
        return rate

    @property
    def _champions_rate(self) -> float:
        champion, every = self.contenders.champion, self.contenders.predictions
        if champion.champion in self.contenders.absent:
            return 0.8
        cutoff, here = champion.policy.cutoff, every[self.sample][champion.champion]
        if cutoff is None:
            learnt = next(iter(every.values()))[champion.champion]
            scores, actual = _scores(learnt.predicted, champion.scaling), learnt.actual
            counted = cutoffs_of(scores, actual, champion.scaling.sign)
            if (rejects := self.contenders.rejects) is not None:
                counted = counted.with_rejects(rejects)
            cutoff = counted.best(champion.policy)
        scores = _scores(here.predicted, champion.scaling)
        return float(_shares(here.actual) @ approved(scores, cutoff, champion.scaling))

    @cached_property
    def table(self) -> Table:
        first, second = self.names
        one, other = (queue.chances(self.approval) for queue in self.queues)
        both = np.minimum(one, other)
        groups = {
            "Approved by both": both,
            f"Swapped in: only by {first}": one - both,
            f"Swapped out: only by {second}": other - both,
            "Declined by both": 1 - np.maximum(one, other),
            f"All that {first} approves": one,
            f"All that {second} approves": other,
        }
        actual, shares = self.outcome, _shares(self.outcome)
        whole = len(actual.y) if actual.weights is None else actual.weights.sum()
        rows = []
        for title, member in groups.items():
            share, bads = np.round([member @ shares, member @ (shares * actual.y)], 10)
            # Parts of tied rows show in a small group, whose rate would otherwise not add up.
            places = 1 if whole * share < 100 else 0
            counts = _COUNT.of(round(whole * share, places)), _BADS.of(round(whole * bads, places))
            rate = _BAD_RATE.of(ratio(bads, share), "There are no such rows.")
            rows.append((title, _SHARE.of(share), *counts, rate))
        header = ("Applicants", "Share", "Count", "Bads", "Bad rate")
        return Table("swap_set", self.title, header, tuple(rows), self.rules)

    @property
    def title(self) -> str:
        return f"Swap set of {self.names[0]} against {self.names[1]}"

    @property
    def rules(self) -> str:
        each = " ".join(map(self._rule, self.names, self.queues))
        return (
            f"Each approves {Style.PERCENT.write(self.approval)} of the rows with a known outcome "
            f"({self.sample}). {each} {self.finding}"
        ).rstrip()

    @property
    def finding(self) -> str:
        rate = np.array([self.approval])
        ours, theirs = (float(queue.bad_rate(rate)[0]) for queue in self.queues)
        first, second = self.names
        if np.isclose(ours, theirs) or not theirs:
            return ""
        change = Style.PERCENT.write(abs(ours / theirs - 1))
        p_value = self.p_value
        chance = ", which could be chance" if p_value >= _SIGNIFICANCE else ""
        return (
            f"{first} approves {change} {'fewer' if ours < theirs else 'more'} bads than {second}"
            f"{chance} (p-value {write_p_value(p_value)})."
        )

    @cached_property
    def p_value(self) -> float:
        """That those swapped in and out have one bad rate. A group of rows counts as one."""
        one, other = (queue.chances(self.approval) for queue in self.queues)
        actual = self.outcome
        swapped = (one - other) * _shares(actual)
        if not swapped.any():
            return 1.0
        parts = swapped * (actual.y - np.average(actual.y, weights=np.abs(swapped)))
        if actual.groups is None:
            squares = (parts / actual.each_weight) ** 2 @ actual.squared_weights
        else:
            by_group = np.bincount(np.unique(actual.groups, return_inverse=True)[1], parts).astype(
                float
            )
            squares = by_group @ by_group
        error = math.sqrt(2 * squares * actual.design_effect)
        return math.erfc(abs(parts.sum()) / error) if error else 1.0

    def _rule(self, name: str, queue: Queue) -> str:
        value, whole = queue.edge(self.approval)
        contenders = self.contenders
        if model := contenders.models.get(name):
            edge = write_number(round(float(_scores(value, model.scaling)), MOST_DECIMALS))
            rule = f"scores of {model.scaling.approving(edge)}"
        elif order := contenders.champion.order_for(contenders.incumbents[name]):
            best, edge = order[int(queue.values[0]) - 1], order[int(value) - 1]
            rule = edge if best == edge else f"{best} to {edge}"
        else:
            edge = f"{value:.6g}"
            rule = f"{edge} or {'more' if queue.values[0] > queue.values[-1] else 'less'}"
        return f"{name} takes {rule}{'' if whole else f', with only some of those at {edge}'}."

    @property
    def chart(self) -> Chart:
        series = tuple(
            Series(name, _CURVE, queue.bad_rate(_CURVE), colour=at)
            for at, (name, queue) in enumerate(zip(self.names, self.queues, strict=True))
        )
        top = max(float(one.y.max()) for one in series)
        axes = Axis("Approved", Style.PERCENT, (0, 1)), Axis("Bad rate", Style.PERCENT, (0, top))
        about = "The bad rate among those approved, at each approval rate. Lower is better."
        title = "Bad rate of the approved"
        return Chart("approved", title, *axes, series, (Marker(self.approval),), help=about)


def swap_set(
    contenders: Contenders,
    first: str,
    second: str,
    sample: str | None = None,
    approval: float | None = None,
) -> SwapSet:
    """By default on the sample that says most about new applicants."""
    target = contenders.champion.target
    if target is None or target.kind is not Kind.BINARY:
        raise ScoreDeskError("A swap set needs a binary target.")
    for name in (first, second):
        if name in contenders.absent:
            why = f"{name!r} is {contenders.absent[name]}: fit it first."
            raise ScoreDeskError(why if name in contenders.models else contenders.notes[0])
        if name not in contenders.names:
            raise not_found("model or incumbent", name, contenders.names)
    if first == second:
        raise ScoreDeskError(
            f"A swap set needs another model or a column to set against {first!r}."
        )
    by_spelling = {title.casefold(): title for title in contenders.predictions}
    chosen = by_spelling.get((sample or contenders.deciding_sample).casefold())
    if chosen is None:
        raise not_found("open sample", str(sample), contenders.predictions)
    one, other = contenders.pair(chosen, first, second)
    queues = Queue.of(one), Queue.of(other)
    return SwapSet(contenders, (first, second), chosen, queues, approval)


def _shares(outcome: Outcome) -> Floats:
    weights = outcome.each_weight
    return np.asarray(weights / weights.sum())


def _scores(predicted: Floats | float, scaling: Scaling) -> Floats:
    """A card without a scale is judged by its scores themselves."""
    return score_at(predicted, scaling) if scaling.gives_odds else np.asarray(predicted)

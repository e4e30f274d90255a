"""Each period's figures. Every column is totalled once, for all the periods together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.cutoff import approved
from scoredesk.core.stability import Shift, Spread, spread, spread_of
from scoredesk.evaluation.monitoring.calendar import Divided, mature_periods
from scoredesk.evaluation.monitoring.outturn import Outturn, Outturns
from scoredesk.evaluation.monitoring.power import cost_of_groups, power_of
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.results import ALL_PERIODS, Monitored, Period, VariableFigures
from scoredesk.evaluation.monitoring.rows import Cell, group_size
from scoredesk.evaluation.monitoring.scored import Scored, points_of, score_rows
from scoredesk.project.baseline import Measured
from scoredesk.project.monitoring import Monitoring
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


@dataclass(frozen=True, eq=False)
class _Totals:
    """Of some groups of rows, such as a variable's bins: a line for each period."""

    weight: Floats
    rows: Floats
    outturns: Outturns | None

    def outturn(self, periods: Bools) -> Outturn | None:
        found = self.outturns and self.outturns.of(periods)
        return found if found and found.rows.any() else None


class _Entries:
    """Rows or counted entries, with their periods and what the model says of them."""

    def __init__(self, reference: Reference, divided: Divided, effect: float = 1.0) -> None:
        self.period, self._size = divided.period, len(divided.labels)
        self.rows = rows = replace(
            divided.rows, outcome=replace(divided.rows.outcome, design_effect=effect)
        )
        self.scored = scored = score_rows(reference.model, reference.card, rows)
        self.has_score = ~np.isnan(scored.scores)
        self.is_known = scored.outcome.usable & self.has_score
        self._known_rows, self._predicts = np.flatnonzero(self.is_known), reference.predicts
        self._known = scored if self.is_known.all() else scored.take(self._known_rows)

    def of_scores(self, groups: Ints, labels: tuple[str, ...]) -> _Totals:
        """The rows without a score are counted in a further group, which is dropped."""
        size = len(labels)
        found = self.count(np.where(self.has_score, groups, size), size + 1)
        outturns = found.outturns
        outturns = outturns and replace(outturns, totals=outturns.totals[..., :size])
        return _Totals(found.weight[:, :size], found.rows[:, :size], outturns)

    def count(self, groups: Ints, size: int) -> _Totals:
        cells = self.period * size + groups
        found, outturns = spread_of(cells, self._size * size, self.rows.outcome), None
        if len(self._known_rows) and self._predicts:
            known = cells if self._known is self.scored else cells[self._known_rows]
            outturns = Outturns.count(self._known, known, self._size, size)
        return _Totals(found.weight.reshape(-1, size), found.rows.reshape(-1, size), outturns)

    def odd(self, cells: Any) -> Floats:
        """Each period's weight of each `Cell` but the usual."""
        rows, weights = np.flatnonzero(cells), self.rows.outcome.weights
        places = self.period[rows] * len(Cell) + cells[rows]
        found = spread(places, self._size * len(Cell), None if weights is None else weights[rows])
        return found.weight.reshape(-1, len(Cell))


class _Followed(_Entries):
    """An engine does not tell groups apart, so a sample of whole groups shows what they cost."""

    def effect_on_power(self, periods: Bools, sign: int) -> float:
        rows = np.flatnonzero(self.is_known & periods[self.period])
        return cost_of_groups(self.scored.take(rows), sign)

    def group_size(self, periods: Bools) -> float:
        assert self.rows.outcome.groups is not None
        return group_size(self.rows.outcome.groups[periods[self.period]])


class _Measurer:
    def __init__(
        self, project: Project, divided: Divided, settings: Monitoring, progress: Progress
    ) -> None:
        self.reference = reference = Reference(project)
        model, card, self._sign = reference.model, reference.card, project.scaling.sign
        followed = divided.followed
        self._followed = followed and _Followed(reference, followed)
        effect = reference.design_effect(followed.rows, followed.period) if followed else 1.0
        self._all = every = _Entries(reference, divided, effect)
        scores = every.scored.scores
        self._points, cutoff = points_of(model, card), project.policy.cutoff
        self._approved = None
        if card is not None and cutoff is not None:
            self._approved = approved(scores, cutoff, card.scaling)
        self.mature = mature_periods(divided, self._approved, reference.baseline.known, settings)
        self._bands = every.of_scores(reference.bands(scores, every.rows), reference.labels)
        self._grades = None
        if card is not None and project.grades is not None:
            grades = project.grades.assign(scores, card.scaling)
            self._grades = every.of_scores(grades, project.grades.names)

        def of_term(at: int) -> tuple[_Totals, Floats]:
            own, place = every, at
            if divided.parts:
                own, place = _Entries(reference, divided.parts[at], effect), 0
            size = model.terms[at].bins.size
            return own.count(own.rows.bins[place], size), own.odd(own.rows.cells[place])

        self._terms = map_on_cores(of_term, range(len(model.terms)), progress)

    def period(self, label: str, chosen: Bools, rows: Ints | None) -> Period:
        """The `chosen` periods together. Their `rows` are None for all."""
        reference, baseline, every = self.reference, self.reference.baseline, self._all
        mature = bool((chosen & self.mature).any())
        judged = chosen & self.mature if mature else chosen
        own = every.scored if rows is None else every.scored.take(rows)
        has_score, is_known = (self._own(one, rows) for one in (every.has_score, every.is_known))
        among = is_known & judged[self._own(every.period, rows)]
        known = own if among.all() else own.take(np.flatnonzero(among))
        outcome, weights = own.outcome, own.weights * has_score
        squares = float(outcome.squared_weights.sum()) if outcome.weighted else None

        def mean(line: Floats | Bools) -> float | None:
            total = weights.sum()
            return float(weights @ np.where(has_score, line, 0) / total) if total else None

        def together(totals: _Totals) -> Spread:
            return Spread(
                totals.weight[chosen].sum(axis=0), totals.rows[chosen].sum(axis=0), squares
            )

        def variable(at: int) -> VariableFigures:
            term, (totals, odd) = reference.model.terms[at], self._terms[at]
            shift = Shift(
                term.name, tuple(term.bins.labels), baseline.bins[at].spread, together(totals)
            )
            points = self._points[at] if self._points else np.empty(0)
            change = (shift.actual.share - shift.expected.share)[: len(points)]
            shares = odd[chosen].sum(axis=0) / shift.actual.weight.sum()
            return VariableFigures(
                shift,
                tuple(points.tolist()),
                tuple(np.nan_to_num(change * points).tolist()),
                float(shares[Cell.BLANK]),
                float(shares[Cell.UNSEEN]),
                baseline.blank[at],
                totals.outturn(judged),
            )

        grades, followed = self._grades, self._followed
        return Period(
            label,
            rows=outcome.size,
            weight=float(own.weights.sum()),
            known=outcome.rows_in(is_known),
            judged=known.outcome.size,
            mature=mature,
            unscored=outcome.rows_in(~has_score),
            alike=followed.group_size(chosen) if followed else group_size(outcome.groups),
            mean_score=None if reference.model.classes else mean(own.scores),
            approval=None if self._approved is None else mean(self._own(self._approved, rows)),
            score=reference.score_shift(together(self._bands)),
            variables=tuple(map(variable, range(len(self._terms)))),
            power=self._power(known, judged),
            like_gini=reference.gini_over(known),
            actual=known.outcome.mean if len(known.scores) else None,
            by_band=self._bands.outturn(judged),
            by_grade=grades.outturn(judged) if grades else None,
            grades=reference.grade_shift(together(grades)) if grades else None,
        )

    @staticmethod
    def _own(line: Any, rows: Ints | None) -> Any:
        return line if rows is None else line[rows]

    def _power(self, known: Scored, periods: Bools) -> dict[str, Measured]:
        if self._followed:
            effect = self._followed.effect_on_power(periods, self._sign)
            known = replace(known, outcome=replace(known.outcome, design_effect=effect))
        return power_of(known, self._sign)


def measure(
    project: Project, divided: Divided, settings: Monitoring, progress: Progress = no_progress
) -> Monitored:
    """The figures, not yet held against any limit. The project must have its baseline."""
    measurer, size = _Measurer(project, divided, settings, progress), len(divided.labels)
    wanted: list[tuple[str, Bools, Ints | None]] = [(ALL_PERIODS, np.ones(size, np.bool_), None)]
    if size == 1:
        wanted = [(divided.labels[0], *wanted[0][1:])]
    else:
        pairs = enumerate(zip(divided.labels, divided.members(), strict=True))
        wanted += [(label, np.arange(size) == at, rows) for at, (label, rows) in pairs]
    whole, *periods = map_on_cores(lambda one: measurer.period(*one), wanted, progress)
    reference = measurer.reference
    return Monitored(
        project.model_name,
        reference.model.kind,
        (),
        divided.by,
        settings,
        reference.training(),
        tuple(periods) or (whole,),
        whole,
        {name: found for name, found in divided.rows.unseen.items() if found},
        (*divided.notes, *reference.notes()),
        reference.model.fractional,
    )

"""Each period's figures. Every column is totalled once, for all the periods together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.cutoff import approved
from scoredesk.core.stability import Shift, Spread, spread
from scoredesk.evaluation.monitoring.calendar import Divided, mature_periods
from scoredesk.evaluation.monitoring.outturn import Outturn, Outturns
from scoredesk.evaluation.monitoring.power import power_of
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.results import ALL_PERIODS, Monitored, Period, VariableFigures
from scoredesk.evaluation.monitoring.rows import Cell, group_size
from scoredesk.evaluation.monitoring.scored import points_of, score_rows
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


class _Measurer:
    def __init__(
        self, project: Project, divided: Divided, settings: Monitoring, progress: Progress
    ) -> None:
        self.reference = reference = Reference(project)
        model, card, rows = reference.model, reference.card, divided.rows
        self._divided, self._size = divided, len(divided.labels)
        self._sign, self._weights = project.scaling.sign, rows.outcome.weights
        self._scored = scored = score_rows(model, card, rows.bins, rows.outcome)
        self._has_score = ~np.isnan(scored.scores)
        self._is_known = scored.outcome.usable & self._has_score
        self._known_rows = np.flatnonzero(self._is_known)
        self._known = scored if self._is_known.all() else scored.take(self._known_rows)
        self._points, cutoff = points_of(model, card), project.policy.cutoff
        self._approved = None
        if card is not None and cutoff is not None:
            self._approved = approved(scored.scores, cutoff, card.scaling)
        self.mature = mature_periods(divided, self._approved, reference.baseline.known, settings)
        self._bands = self._of_scores(reference.bands(scored.scores, rows.bins), reference.labels)
        self._grades = None
        if card is not None and project.grades is not None:
            grades = project.grades.assign(scored.scores, card.scaling)
            self._grades = self._of_scores(grades, project.grades.names)

        def of_term(at: int) -> tuple[_Totals, Floats]:
            return self._count(rows.bins[at], model.terms[at].bins.size), self._odd(rows.cells[at])

        self._terms = map_on_cores(of_term, range(len(model.terms)), progress)

    def period(self, label: str, chosen: Bools, rows: Ints | None) -> Period:
        """The `chosen` periods together. Their `rows` are None for all."""
        reference, baseline = self.reference, self.reference.baseline
        mature = bool((chosen & self.mature).any())
        judged = chosen & self.mature if mature else chosen
        own = self._scored if rows is None else self._scored.take(rows)
        has_score, is_known = (self._own(one, rows) for one in (self._has_score, self._is_known))
        among = is_known & judged[self._own(self._divided.period, rows)]
        known = own if among.all() else own.take(np.flatnonzero(among))
        weights = own.weights * has_score
        squares = None if self._weights is None else float(own.weights @ own.weights)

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

        grades = self._grades
        return Period(
            label,
            rows=len(weights),
            weight=float(own.weights.sum()),
            known=int(is_known.sum()),
            judged=len(known.scores),
            mature=mature,
            unscored=int((~has_score).sum()),
            alike=group_size(own.outcome.groups),
            mean_score=None if reference.model.classes else mean(own.scores),
            approval=None if self._approved is None else mean(self._own(self._approved, rows)),
            score=reference.score_shift(together(self._bands)),
            variables=tuple(map(variable, range(len(self._terms)))),
            power=power_of(known, self._sign),
            like_gini=reference.gini_over(known.scores),
            actual=known.outcome.mean if len(known.scores) else None,
            by_band=self._bands.outturn(judged),
            by_grade=grades.outturn(judged) if grades else None,
            grades=reference.grade_shift(together(grades)) if grades else None,
        )

    @staticmethod
    def _own(line: Any, rows: Ints | None) -> Any:
        return line if rows is None else line[rows]

    def _of_scores(self, groups: Ints, labels: tuple[str, ...]) -> _Totals:
        """The rows without a score are counted in a further group, which is dropped."""
        size = len(labels)
        found = self._count(np.where(self._has_score, groups, size), size + 1)
        outturns = found.outturns
        outturns = outturns and replace(outturns, totals=outturns.totals[..., :size])
        return _Totals(found.weight[:, :size], found.rows[:, :size], outturns)

    def _count(self, groups: Ints, size: int) -> _Totals:
        cells = self._divided.period * size + groups
        found, outturns = spread(cells, self._size * size, self._weights), None
        if len(self._known_rows) and self.reference.predicts:
            known = cells if self._known is self._scored else cells[self._known_rows]
            outturns = Outturns.count(self._known, known, self._size, size)
        return _Totals(found.weight.reshape(-1, size), found.rows.reshape(-1, size), outturns)

    def _odd(self, cells: Any) -> Floats:
        """Each period's weight of each `Cell` but the usual."""
        rows = np.flatnonzero(cells)
        weights = None if self._weights is None else self._weights[rows]
        places = self._divided.period[rows] * len(Cell) + cells[rows]
        return spread(places, self._size * len(Cell), weights).weight.reshape(-1, len(Cell))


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

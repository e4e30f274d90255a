"""What a model says of each later row, as the values of one query."""

import math
from collections.abc import Sequence

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.bins import Bins
from scoredesk.engines.columns import Columns
from scoredesk.engines.phrases import case
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.rows import Cell
from scoredesk.model.card import Scorecard
from scoredesk.project.fitted_model import Term
from scoredesk.project.input_schema import levels_of

# Less than any card's last decimal, and more than the binary dust of adding its points.
_DUST = 1e-9
# PostgreSQL refuses a power of e that a float cannot hold.
_MOST_POWER = 300
_CARD_STEPS = 20_000


class Predictions:
    """`score` is the card's, the amount or the likeliest class; `expected` is as in `Scored`.

    Every count is by the `mark`: the likeliest class, or whether the card gives no score.
    """

    def __init__(self, columns: Columns, reference: Reference) -> None:
        self._columns, self._reference, self._query = columns, reference, columns.query
        model, card, say = reference.model, reference.card, columns.query.say
        self.mark: str | None = None
        if card is not None:
            self.score = self.points(card)
            self.expected = say.literal(0.0)
            if (scale := card.scaling).gives_odds:
                odds = f"({self.score} - {say.literal(scale.offset)}) / {say.literal(scale.factor)}"
                self.expected = f"1 / (1 + {self._exp(odds)})"
            if any(np.isnan(one.points).any() for one in card.characteristics):
                self.mark = self._query.named(case([(f"{self.score} IS NULL", "1")], "0"))
        else:
            lines = [
                self._sum([term.effects[at] for term in model.terms], intercept.value)
                for at, intercept in enumerate(model.intercepts)
            ]
            if model.classes:
                top = self._query.named(f"GREATEST({', '.join(lines)})")
                likeliest = case((f"{line} = {top}", str(at)) for at, line in enumerate(lines))
                self.score = self.mark = self._query.named(likeliest)
                self.expected = f"1 / ({' + '.join(self._exp(f'{a} - {top}') for a in lines)})"
            else:
                logistic = f"1 / (1 + {self._exp(f'-{lines[0]}')})"
                self.score = self._query.named(logistic) if model.fractional else lines[0]
                self.expected = self.score
        self.expected = self._query.named(self.expected)

    def points(self, card: Scorecard) -> str:
        return self._sum([np.array(one.points) for one in card.characteristics], card.base_points)

    def step(self, card: Scorecard) -> str:
        """One for each score or, on a card with very many, for each of some thousands of ranges."""
        (low, high), say = card.range, self._query.say
        size = max(10.0**-card.scaling.decimals, (high - low) / _CARD_STEPS)
        # Halves lie between scores, where no dust can tip one into the next step.
        steps = f"({self.points(card)} - {say.literal(low)}) / {say.literal(size)}"
        return self._query.named(say.floor(f"{steps} + {say.literal(0.5)}"))

    def band(self) -> str:
        reference, say = self._reference, self._query.say
        if reference.model.classes:
            return self.score
        points, cuts = reference.earlier_points, reference.baseline.cuts
        score, dust = (
            self._sum(points, 0.0) if points else self.score,
            _DUST if reference.card else 0,
        )
        tests = ((f"{score} < {say.literal(cut - dust)}", str(at)) for at, cut in enumerate(cuts))
        return self._query.named(f"CAST({case(tests, str(len(cuts)))} AS SMALLINT)")

    def bin_and_cell(self, term: Term) -> str:
        """The bin's number times that of the kinds of `Cell`, plus the cell."""
        by_bin, places = self._columns.by_bin, range(0, len(Cell) * term.bins.size, len(Cell))
        both = f"{by_bin(term.name, term.bins, places)} + {by_bin(term.name, *_cells(term))}"
        return self._query.named(f"CAST({both} AS INTEGER)")

    def _sum(self, figures: Sequence[Floats], base: float) -> str:
        pairs = zip(self._reference.model.terms, figures, strict=True)
        parts = [self._columns.by_bin(term.name, term.bins, own.tolist()) for term, own in pairs]
        return self._query.named(" + ".join([self._query.say.literal(base), *parts]))

    @staticmethod
    def _exp(power: str) -> str:
        return f"EXP(GREATEST(LEAST({power}, {_MOST_POWER}), -{_MOST_POWER}))"


def _cells(term: Term) -> tuple[Bins, list[int]]:
    """Bins of which each holds one kind of `Cell`, and those kinds: as `cells_of` finds them."""
    span, levels = term.span, levels_of(term.bins)
    if not term.bins.numeric:
        bins = Bins(groups=(levels,) if levels else ())
        return bins, [*[Cell.USUAL] * bins.regular, Cell.BLANK, Cell.UNSEEN]
    cuts, far = list[float](), [False]
    if span is not None:
        width = span.high - span.low or abs(span.high)
        cuts = [span.low - width, math.nextafter(span.high + width, math.inf)]
        cuts += [float(np.finfo(np.float32).tiny), span.low / 10] if span.low > 0 else []
        cuts = sorted(set(filter(math.isfinite, cuts)))
        far = span.far(np.array([-np.inf, *cuts])).tolist()
    bins = Bins(tuple(cuts), special=term.bins.special)
    kinds: list[int] = [Cell.UNSEEN if one else Cell.USUAL for one in far]
    return bins, kinds + [Cell.USUAL] * len(bins.special) + [Cell.BLANK]

"""One scan that counts later rows by month and outcome: by their score, and by each term's bins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.outcome import Outcome, WeightKind, read_outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.core.values import Values
from scoredesk.data.row_keys import cell_keys
from scoredesk.engines import lots
from scoredesk.engines.columns import Columns
from scoredesk.engines.engine import TableChanged
from scoredesk.engines.keys import numbers_of
from scoredesk.engines.later_scores import Predictions
from scoredesk.engines.phrases import case
from scoredesk.engines.query import Value
from scoredesk.engines.strata import Strata, packed, refuse_faulty_weights, target_place
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.rows import Asked, Cell, LaterRows
from scoredesk.runtime.parallel import Progress

# An amount's errors are counted in steps, of which the usual error spans so many.
_ERROR_STEPS, _MOST_ERROR_STEPS = 8, 400


@dataclass(frozen=True)
class Wanted:
    """`sealed` is a condition in SQL. A `followed` share of the groups is told apart."""

    asked: Asked
    outcomes: bool
    date: str | None
    sealed: str | None
    followed: float | None


@dataclass(frozen=True, eq=False)
class Answer:
    """For each entry of one set of keys: its stratum, its `keys` and its totals, by name."""

    strata: Strata
    keys: Mapping[str, pa.ChunkedArray]
    totals: Mapping[str, Floats]

    @property
    def sealed(self) -> Bools:
        return np.asarray(self.strata.drawn == Sample.TEST)

    def meeting(self, exclusions: Sequence[int]) -> Bools:
        """Any of those at these places."""
        none = np.zeros(len(self.sealed), np.bool_)
        return np.asarray(np.any([none, *(self.strata.matched[at] for at in exclusions)], axis=0))

    def rows_in(self, chosen: Bools) -> int:
        """Of the table, whatever their weights."""
        return round(float(self.totals["rows"][chosen].sum()))


class LaterCounts:
    """The project of the `columns` has only the exclusions and weights that the rows can have."""

    def __init__(
        self, columns: Columns, reference: Reference, wanted: Wanted, progress: Progress
    ) -> None:
        self._columns, self._reference, self._wanted = columns, reference, wanted
        self._project = project = columns.project
        assert project.target is not None
        self._target, self._amount = project.target, project.target.kind is Kind.CONTINUOUS
        self._levels = self._target.excluded if self._amount else reference.baseline.outcomes
        self._edges = np.sort(np.array([*filter(None, wanted.asked.edges)], "datetime64[D]"))
        self._said = said = Predictions(columns, reference)
        shared, by_score, totals = self._shared_keys(), self._score_keys(), self._totals()
        sets = [by_score]
        if wanted.asked.by_term:
            sets += [{"term": Value(said.bin_and_cell(term))} for term in reference.model.terms]
        if wanted.followed is not None:
            sets.append(by_score | {"group": self._group(wanted.followed)})
        answers: list[Answer] = []
        most = columns.query.engine.most_keys - len(shared) - len(by_score)
        while batch := [shared | own for own in sets[len(answers) :][:most]]:
            keys = [list(own.values()) for own in batch]
            found = columns.query.grouped(keys, list(totals.values()), progress)
            answers += (
                self._answer(list(a), list(totals), b) for a, b in zip(batch, found, strict=True)
            )
        self._by_group = answers.pop() if wanted.followed is not None else None
        self.by_score, *self._by_term = answers
        faulty = self.by_score.rows_in(self.by_score.strata.faulty_weight)
        refuse_faulty_weights(project.weight, faulty)
        if len({one.totals["rows"].sum() for one in answers}) > 1:
            raise TableChanged("The table changed while it was being counted. Try again.")

    def sealed_rows(self, applied: Sequence[int]) -> int:
        found = self.by_score
        return round(float(self._counts(found)[found.sealed & ~found.meeting(applied)].sum()))

    def rows(self, name: str, applied: Sequence[int]) -> LaterRows:
        """Without the sealed ones, nor those that meet an exclusion that is `applied`."""
        whole = self._entries(name, self.by_score, self._kept(self.by_score, applied))
        parts = tuple(self._entries(name, one, self._kept(one, applied)) for one in self._by_term)
        followed = self._by_group and self._followed(name, self._by_group, applied)
        return replace(whole, parts=parts, followed=followed or None)

    def _shared_keys(self) -> dict[str, Value]:
        columns, wanted, query = self._columns, self._wanted, self._columns.query
        place = str(len(self._levels))
        if wanted.outcomes:
            place = target_place(columns, self._levels)
        tests = [] if wanted.sealed is None else [(wanted.sealed, str(int(Sample.TEST)))]
        drawn = case(tests, str(int(Sample.TRAINING)))
        keys = {"stratum": Value(packed(columns, place, len(self._levels), drawn))}
        if wanted.date is not None:
            days = columns.value(wanted.date).name
            slot = f"{columns.month(wanted.date)} * {len(self._edges) + 1}"
            for edge in self._edges.view(np.int64):
                slot += f" + {case([(f'{days} >= {edge}', '1')], '0')}"
            keys["slot"] = Value(query.named(f"CAST({slot} AS INTEGER)"))
        return keys if self._said.mark is None else keys | {"mark": Value(self._said.mark)}

    def _score_keys(self) -> dict[str, Value]:
        said, query, card = self._said, self._columns.query, self._reference.card
        keys = {} if self._reference.model.classes else {"band": said.band()}
        if card is not None:
            keys["step"] = said.step(card)
        if (other := self._wanted.asked.other) and (step := said.step(other)) != keys["step"]:
            keys["other"] = step
        if self._amount and self._wanted.outcomes:
            usual = self._reference.baseline.power.get("rmse")
            size = f"ABS({self._error}) / {query.say.literal((usual and usual.value) or 1.0)}"
            steps = query.say.floor(f"LEAST({_ERROR_STEPS} * SQRT({size}), {_MOST_ERROR_STEPS})")
            keys["error"] = query.named(case([(f"{self._error} < 0", f"-1 - {steps}")], steps))
        return {name: Value(sql) for name, sql in keys.items()}

    @cached_property
    def _error(self) -> str:
        y = self._columns.number(self._target.column)
        return self._columns.query.named(f"{y} - {self._said.expected}")

    def _group(self, share: float) -> Value:
        assert self._project.group is not None
        query, group = self._columns.query, self._columns.value(self._project.group)
        followed = lots.is_under(query, lots.lot(query, [group], "followed"), share)
        return Value(query.named(case([(followed, group.name)])), group.is_text)

    def _totals(self) -> dict[str, str]:
        columns, wanted, said = self._columns, self._wanted, self._said
        weighed = {"expected": said.expected}
        if self._reference.card is not None:
            weighed["score"] = said.score
        if wanted.asked.other is not None:
            weighed["other"] = said.points(wanted.asked.other)
        if self._amount and wanted.outcomes:
            y, centre = columns.number(self._target.column), self._reference.baseline.actual
            y = columns.query.named(f"{y} - {columns.query.say.literal(centre)}")
            weighed |= {"y": y, "y²": f"{y} * {y}", "error²": f"{self._error} * {self._error}"}
        totals, times = {"rows": "COUNT(*)"}, ""
        if self._project.weight is not None:
            weighed["weight²"] = weight = columns.number(self._project.weight)
            totals["weight"], times = f"SUM({weight})", f"{weight} * "
        if wanted.date is not None and not wanted.asked.by_term:
            days = columns.value(wanted.date).name
            totals |= {"first": f"MIN({days})", "last": f"MAX({days})"}
        return totals | {name: f"SUM({times}({sql}))" for name, sql in weighed.items()}

    def _answer(self, keys: list[str], totals: list[str], found: list[pa.ChunkedArray]) -> Answer:
        by_name = dict(zip(keys, found, strict=False))
        sums = dict(zip(totals, map(numbers_of, found[len(keys) :]), strict=True))
        codes = numbers_of(by_name["stratum"]).astype(np.int64)
        strata = Strata.unpacked(codes, len(self._levels), len(self._project.exclusions))
        return Answer(strata, by_name, {"weight": sums["rows"]} | sums)

    def _counts(self, found: Answer) -> Floats:
        as_counts = self._project.weight_kind is WeightKind.COUNTS
        return np.where(found.strata.weightless, 0, found.totals["weight" if as_counts else "rows"])

    def _kept(self, found: Answer, applied: Sequence[int]) -> Ints:
        return np.flatnonzero(~(found.sealed | found.strata.weightless | found.meeting(applied)))

    def _entries(self, name: str, found: Answer, kept: Ints) -> LaterRows:
        keys = {key: numbers_of(own)[kept] for key, own in found.keys.items() if key != "group"}
        totals = {key: own[kept] for key, own in found.totals.items()}
        means = {key: ratio(own, totals["weight"]) for key, own in totals.items()}
        squares = None if self._project.weight_kind is WeightKind.COUNTS else totals.get("weight²")
        outcome = self._outcome(found.strata.level[kept], means.get("y"), totals["weight"])
        outcome = replace(outcome, counts=self._counts(found)[kept], squares=squares)
        rows = LaterRows(
            name, [], [], outcome, scores=means["expected"], expected=means["expected"]
        )
        if "slot" in keys:
            rows = replace(rows, dates=self._dates(keys["slot"]))
        if "first" in totals:
            first, last = (totals[end].astype("datetime64[D]") for end in ("first", "last"))
            rows = replace(rows, dates=first, last_dates=last)
        if (card := self._reference.card) is not None:
            rows = replace(rows, scores=means["score"].round(card.scaling.decimals))
        elif not self._amount:
            rows = replace(rows, scores=keys["mark"])
        if (other := self._wanted.asked.other) is not None:
            rows = replace(rows, rescored=means["other"].round(other.scaling.decimals))
        if "term" in keys:
            bins, cells = np.divmod(keys["term"].astype(np.int64), len(Cell))
            rows = replace(rows, bins=[bins], cells=[cells.astype(np.uint8)])
        else:
            rows = replace(rows, bands=keys["band" if "band" in keys else "mark"].astype(np.int64))
        return self._halved(rows, means) if "y" in means else rows

    def _outcome(self, places: Ints, mean: Floats | None, weights: Floats) -> Outcome:
        """A value that the target never had is no outcome."""
        size = len(self._levels)
        if not self._amount:
            values = Values(np.where(places < size, places, np.nan), self._levels)
        elif mean is None:
            values = Values(np.full(len(places), np.nan))
        else:
            amounts = np.where(np.isnan(mean), np.inf, mean) + self._reference.baseline.actual
            values = Values(np.where(places > size, amounts, np.nan))
        return read_outcome(self._target, values, weights)

    def _dates(self, slots: Floats) -> Any:
        """The first day that each entry may have."""
        months, passed = np.divmod(np.nan_to_num(slots).astype(np.int64), len(self._edges) + 1)
        starts = months.astype("datetime64[M]").astype("datetime64[D]")
        latest = np.append(np.datetime64("NaT", "D"), self._edges)[passed]
        return np.where(np.isnan(slots), np.datetime64("NaT", "D"), np.fmax(starts, latest))

    def _halved(self, rows: LaterRows, means: Mapping[str, Floats]) -> LaterRows:
        """Two halves of each entry keep the sums and squares, of its amounts and of its errors."""
        error, each = rows.outcome.y - means["expected"], np.arange(len(rows)).repeat(2)
        sides = np.tile([-1.0, 1.0], len(rows))
        of_y, of_error = (
            sides * np.sqrt(np.maximum(means[square] - mean**2, 0))[each]
            for square, mean in (("y²", means["y"]), ("error²", error))
        )
        rows = rows.take(each)
        own = rows.outcome
        assert own.counts is not None
        squares = None if own.squares is None else own.squares / 2
        halves = replace(
            own, y=own.y + of_y, weights=own.each_weight / 2, counts=own.counts / 2, squares=squares
        )
        expected = means["expected"][each] + np.nan_to_num(of_y - of_error)
        return replace(rows, outcome=halves, expected=expected)

    def _followed(self, name: str, found: Answer, applied: Sequence[int]) -> LaterRows:
        """An entry for each row, as in a file."""
        kept, groups = self._kept(found, applied), cell_keys(found.keys["group"].to_pandas())
        kept = kept[groups[kept] != 0]
        rows, counts = self._entries(name, found, kept), self._counts(found)[kept]
        each = np.arange(len(kept)).repeat(counts.round().astype(np.int64))
        halves = len(rows) // max(len(kept), 1)
        rows = rows.take(each * halves + np.arange(len(each)) % max(halves, 1))
        weights = (found.totals["weight"][kept] / counts)[each] if rows.outcome.weighted else None
        outcome = replace(
            rows.outcome,
            weights=weights,
            counts=None,
            squares=None,
            groups=groups[kept][each].view(np.int64),
        )
        return replace(rows, outcome=outcome)

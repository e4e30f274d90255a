"""What decides a row's sample and outcome, packed into the one number that every count is by."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.parts import EPOCH
from scoredesk.core.formula.tree import Type
from scoredesk.core.samples import Sample, SplitBy
from scoredesk.core.target import Kind
from scoredesk.engines import lots
from scoredesk.engines.columns import Columns
from scoredesk.engines.phrases import case
from scoredesk.project.formulas import expression_of

# Each is a binary digit of a number that a float must hold exactly.
MOST_EXCLUSIONS = 36
_SAMPLES, _WEIGHTS = len(Sample), 3
_SOME_WEIGHT, _NO_WEIGHT, _FAULTY_WEIGHT = range(_WEIGHTS)


@dataclass(frozen=True, eq=False)
class Strata:
    """For each entry: its sample as drawn, its target, and which exclusions it meets.

    `level` is a place in the target's levels. One past them is a blank, and two any other value.
    """

    drawn: Ints
    weightless: Bools
    faulty_weight: Bools
    level: Ints
    matched: list[Bools]

    @classmethod
    def unpacked(cls, codes: Ints, levels: int, exclusions: int) -> "Strata":
        rest, drawn = np.divmod(codes, _SAMPLES)
        rest, weight = np.divmod(rest, _WEIGHTS)
        met, level = np.divmod(rest, levels + 2)
        matched = [met >> at & 1 == 1 for at in range(exclusions)]
        return cls(drawn, weight == _NO_WEIGHT, weight == _FAULTY_WEIGHT, level, matched)


def stratum(columns: Columns, levels: Sequence[str]) -> str:
    """`levels` are the target's values or, of an amount, those that are left out."""
    project, query = columns.project, columns.query
    if project.target is None:
        return query.named("CAST(0 AS INTEGER)")
    return packed(columns, target_place(columns, levels), len(levels), drawn_sample(columns))


def target_place(columns: Columns, levels: Sequence[str]) -> str:
    """As the `level` of `Strata`. A word in place of an amount is a blank."""
    target = columns.project.target
    assert target is not None
    place = place_among(columns, target.column, levels)
    if target.kind is not Kind.CONTINUOUS:
        return place
    return case([(f"{columns.number(target.column)} IS NULL", str(len(levels)))], place)


def refuse_faulty_weights(name: str | None, rows: int) -> None:
    if rows:
        raise ScoreDeskError(
            f"The weights in {name!r} must be numbers of zero or more, but {rows:,} are blank, "
            "infinite or negative."
        )


def packed(columns: Columns, place: str, levels: int, drawn: str) -> str:
    """From each row's `place` among the target's levels, and its sample."""
    project, query = columns.project, columns.query
    if len(project.exclusions) > MOST_EXCLUSIONS:
        raise ScoreDeskError(
            f"An engine applies at most {MOST_EXCLUSIONS} exclusions: join some with OR."
        )
    met = ["CAST(0 AS BIGINT)"]
    for at, exclusion in enumerate(project.exclusions):
        holds = columns.formula(expression_of(project, exclusion.condition, Type.TRUTH))
        met.append(case([(f"{query.of_step(holds)} = 1", str(1 << at))], "0"))
    code = f"({' + '.join(met)}) * {levels + 2} + CAST({place} AS INTEGER)"
    code = f"(({code}) * {_WEIGHTS} + {_weight(columns)}) * {_SAMPLES} + {drawn}"
    # An engine groups by a small number more quickly.
    kinds = (levels + 2) * _WEIGHTS * _SAMPLES << len(project.exclusions)
    return query.named(f"CAST({code} AS {'SMALLINT' if kinds < 2**15 else 'BIGINT'})")


def place_among(columns: Columns, name: str, levels: Sequence[str]) -> str:
    bins = Bins(groups=tuple((level,) for level in levels))
    return columns.by_bin(name, bins, range(bins.size))


def _weight(columns: Columns) -> str:
    if columns.project.weight is None:
        return str(_SOME_WEIGHT)
    weight, say = columns.number(columns.project.weight), columns.query.say
    sound = f"{weight} > 0 AND {weight} < {say.literal(np.inf)}"
    return case(
        [(sound, str(_SOME_WEIGHT)), (f"{weight} = 0", str(_NO_WEIGHT))], str(_FAULTY_WEIGHT)
    )


def drawn_sample(columns: Columns) -> str:
    """As `Divider.drawn`."""
    project, query = columns.project, columns.query
    split, marks = project.split, list[tuple[str, Sample]]()
    if split.column is not None and split.by is SplitBy.DATE:
        days = columns.value(split.column).name
        marks.append((f"{days} IS NULL", Sample.SET_ASIDE))
        for sample, start in (
            (Sample.TEST, split.test_from),
            (Sample.VALIDATION, split.validation_from),
        ):
            if start:
                marks.append((f"{days} >= {(date.fromisoformat(start) - EPOCH).days}", sample))
    elif split.column is not None:
        values = (*split.validation_values, *split.test_values)
        place, first_test = place_among(columns, split.column, values), len(split.validation_values)
        marks.append((f"{place} < {first_test}", Sample.VALIDATION))
        marks.append((f"{place} < {len(values)}", Sample.TEST))
        marks.append((f"{place} = {len(values)}", Sample.SET_ASIDE))
    if any(split.by_lot):
        lot = _lot(columns)
        marks.append((lots.is_under(query, lot, split.by_lot[1]), Sample.TEST))
        marks.append((lots.is_under(query, lot, sum(split.by_lot)), Sample.VALIDATION))
    return case(((test, str(int(sample))) for test, sample in marks), str(int(Sample.TRAINING)))


def _lot(columns: Columns) -> str:
    project, query = columns.project, columns.query
    split = project.split
    if not split.hash_by:
        raise ScoreDeskError(
            "No columns of this table tell its rows apart, so none can be held out at random. "
            "Divide them by a date or a column, or hold none out."
        )
    own = lots.lot(query, map(columns.value, split.hash_by), split.seed)
    if project.group is None or (project.group,) == split.hash_by:
        return own
    of_group = lots.lot(query, [columns.value(project.group)], split.seed)
    return query.named(case([(columns.cell(project.group).blank, own)], of_group))

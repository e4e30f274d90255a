"""Which rows a project's exclusions take out.

They are laid over samples that were drawn without them, so that no exclusion moves another row.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools, Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.formula.tree import Type, columns_of
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.target import Kind
from scoredesk.data.formula_values import values_of
from scoredesk.data.sample_assignment import Divider
from scoredesk.project.formulas import expression_of, row_meaning
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.state import Project

_OF_THE_OUTCOME = (IgnoredAs.FORMER_TARGET, IgnoredAs.OUTCOME_DATE)
# Rows that are this purely of a class that most rows lack, as those with recoveries are bad.
_PURE, _LEAST_ROWS = 0.9, 10
# Or whose mean amount is so many standard deviations from that of all rows.
_DEVIATIONS = 2
# An exclusion that this share of the rejects meet is about accounts, as months on book are.
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Excluded:
    """For each row, the position of the `first` exclusion that takes it out, or -1.

    The exclusions at the `deferred` positions tell the outcome. They spare the sealed rows, whose
    number would otherwise give their outcomes away.
    """

    first: Ints
    deferred: frozenset[int] = frozenset()

    @property
    def rows(self) -> Bools:
        return self.first >= 0


def exclusions_key(project: Project) -> Hashable:
    """Equal for projects whose exclusions, and a derived target, are read and applied alike."""
    sealed = bool(project.exclusions) and project.is_sealed(Sample.TEST)
    declined = project.rejects and (project.rejects.values, project.rejects.blank)
    return project.exclusion_rules, row_meaning(project), sealed, declined


def held_back(project: Project, divider: Divider) -> Bools:
    """The rows that the seal covers. To have been declined is no outcome, and so no secret."""
    return divider.held_back & ~declined_in(project, divider)


def declined_in(project: Project, divider: Divider) -> Bools:
    """For each of the project's own rows, whether its target marks it a reject."""
    source, outcome = project.rejects, divider.outcome
    if source is None or source.fingerprint or outcome.kind is not Kind.BINARY:
        return np.zeros(len(outcome.y), np.bool_)
    marked = np.where(divider.indeterminate, divider.with_target(source.values), source.blank)
    return np.asarray(marked & np.isnan(outcome.y))


def first_exclusions(matches: Iterable[tuple[Bools, bool]], size: int) -> Excluded:
    """From what `excluded_by` gives for each exclusion in turn."""
    first, deferred = np.full(size, -1, np.int64), set()
    for at, (rows, waits) in enumerate(matches):
        first[rows & (first < 0)] = at
        if waits:
            deferred.add(at)
    return Excluded(first, frozenset(deferred))


def excluded_by(
    project: Project, frame: pd.DataFrame, divider: Divider, exclusion: Exclusion
) -> tuple[Bools, bool]:
    """The rows that one exclusion takes out, and whether it spares the sealed ones."""
    rows = _matching(project, frame, exclusion)
    declined = np.flatnonzero(divider.in_frame(declined_in(project, divider)))
    if len(declined) and _is_of_accounts(project, frame, exclusion, rows, declined):
        rows[declined] = False
    rows = rows if divider.counted is None else rows[divider.counted]
    return under_the_seal(project, divider, exclusion, rows)


def under_the_seal(
    project: Project, divider: Divider, exclusion: Exclusion, rows: Bools
) -> tuple[Bools, bool]:
    """As `excluded_by`, from the `rows` that meet its condition."""
    sealed = held_back(project, divider)
    if not project.is_sealed(Sample.TEST) or not sealed.any():
        return rows, False
    seen = np.flatnonzero(~sealed & divider.outcome.usable)
    reads_outcome = _reads_outcome(project, exclusion, divider)
    if reads_outcome or _sorts_by_outcome(rows[seen], divider.outcome, seen):
        return rows & ~sealed, True
    return rows, False


def excluded_rejects(
    project: Project, frame: pd.DataFrame, rejects: Ints
) -> tuple[Bools, tuple[str, ...]]:
    """Which of these rows of a frame are excluded, and the exclusions that pass them over."""
    excluded, passed_over = np.zeros(len(rejects), np.bool_), []
    for exclusion in project.exclusions if len(rejects) else ():
        matched = _matching(project, frame, exclusion)
        if _is_of_accounts(project, frame, exclusion, matched, rejects):
            passed_over.append(exclusion.name)
        else:
            excluded |= matched[rejects]
    return excluded, tuple(passed_over)


def _is_of_accounts(
    project: Project, frame: pd.DataFrame, exclusion: Exclusion, matched: Bools, rejects: Ints
) -> bool:
    """Whether it asks what only a granted loan has, and so can tell nothing of a reject."""
    blank = (frame[name].iloc[rejects].isna().all() for name in columns_read(project, exclusion))
    return bool(matched[rejects].mean() >= _NEARLY_ALL or any(blank))


def columns_read(project: Project, exclusion: Exclusion) -> list[str]:
    """The columns of the data that its condition needs."""
    return columns_of(expression_of(project, exclusion.condition, Type.TRUTH))


def _matching(project: Project, frame: pd.DataFrame, exclusion: Exclusion) -> Bools:
    try:
        truths = values_of(expression_of(project, exclusion.condition, Type.TRUTH), frame)
    except ScoreDeskError as error:
        if exclusion not in project.exclusions:
            raise
        raise ScoreDeskError(f"The exclusion {exclusion.name!r} does not work. {error}") from error
    return np.asarray(truths.numbers == 1)


def _reads_outcome(project: Project, exclusion: Exclusion, divider: Divider) -> bool:
    """The weights count too, since samples are weighted by their outcome."""
    telling = {*divider.sampling.outcome_columns, project.weight}
    return any(
        name in telling or project.variables[name].reason in _OF_THE_OUTCOME
        for name in columns_read(project, exclusion)
    )


def _sorts_by_outcome(matched: Bools, outcome: Outcome, seen: Ints) -> bool:
    sides, y = (matched, ~matched), outcome.y[seen]
    rows = np.ones(len(y)) if outcome.counts is None else outcome.counts[seen]
    if outcome.kind is Kind.CONTINUOUS:
        large = [side for side in sides if rows[side].sum() >= _LEAST_ROWS]
        if not large:
            return False
        y = y - np.average(y, weights=rows)
        most = _DEVIATIONS * np.sqrt(np.average(y**2, weights=rows))
        return any(abs(np.average(y[side], weights=rows[side])) > most for side in large)
    classes = y.astype(np.int64)
    overall = np.bincount(classes, rows)
    for side in sides:
        counts = np.bincount(classes[side], rows[side], len(overall))
        pure = counts >= max(_PURE * counts.sum(), _LEAST_ROWS)
        if (pure & (overall <= rows.sum() / 2)).any():
            return True
    return False

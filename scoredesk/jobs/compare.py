"""Comparing a project's models with one another, and with the incumbents in its data."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.cases import Rows
from scoredesk.evaluation.contest.contenders import Contenders, gather, why_absent
from scoredesk.evaluation.contest.differences import differences
from scoredesk.evaluation.contest.standings import Standings
from scoredesk.evaluation.contest.swap_set import SwapSet, swap_set
from scoredesk.evaluation.contest.verdict import (
    Verdict,
    compare_models,
    cross_validate_each,
    has_rivals,
    standings_of,
)
from scoredesk.evaluation.incumbents import (
    can_be_incumbent,
    read_incumbent,
    remove_incumbent,
    saved_columns,
    with_incumbent,
)
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.state import Project

__all__ = [
    "Contenders",
    "Standings",
    "SwapSet",
    "Verdict",
    "can_be_incumbent",
    "compare_models",
    "cross_validate_each",
    "differences",
    "has_rivals",
    "read_incumbent",
    "remove_incumbent",
    "saved_columns",
    "standings_of",
    "swap_set",
    "why_absent",
    "with_incumbent",
]


def add_incumbent(
    project: Project, dataset: Dataset, column: str, higher_is_safer: bool | None = None
) -> Project:
    return with_incumbent(project, read_incumbent(project, dataset, column, higher_is_safer))


def with_contest(project: Project, **settings: Any) -> Project:
    """Change the `folds` or the `approval` rate of the comparison."""
    return replace(project, contest=replace(project.contest, **settings))


def with_columns(project: Project, dataset: Dataset, names: Iterable[str]) -> Project:
    """Make incumbents of those names that are neither models nor incumbents already."""
    known = {*project.candidates, *project.contest.columns}
    for name in names:
        if name in project.variables and name not in known:
            project = add_incumbent(project, dataset, name)
    return project


def swap_set_of(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    first: str,
    second: str,
    sample: str | None = None,
) -> SwapSet:
    """One swap set, for which the models are cross-validated only if it rests on that."""
    held_out = len(dataset.assignment(project).open_samples(project)) > 1
    of_rows = held_out if sample is None else sample.capitalize() in list(Rows)
    folded = {} if of_rows else cross_validate_each(project, dataset, registry)
    contenders = gather(project, dataset, folded)
    return swap_set(contenders, first, second, sample, project.contest.approval)

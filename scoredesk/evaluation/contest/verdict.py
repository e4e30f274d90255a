"""The whole comparison, as the report, the command line and the API give it."""

from collections.abc import Mapping
from dataclasses import dataclass

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.cases import Case
from scoredesk.evaluation.contest.contenders import gather, why_absent
from scoredesk.evaluation.contest.differences import differences
from scoredesk.evaluation.contest.standings import Standings, judge
from scoredesk.evaluation.contest.swap_set import SwapSet, swap_set
from scoredesk.evaluation.cross_validation import cross_validate
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.evaluation.incumbents import saved_columns
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.candidates import each_model
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Table


@dataclass(frozen=True, eq=False)
class Verdict:
    """Each challenger is set against the champion, and the champion against each incumbent."""

    standings: Standings
    differences: tuple[Table, ...]
    swap_sets: tuple[SwapSet, ...]
    failures: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.failures, *self.standings.contenders.notes)


def has_rivals(project: Project) -> bool:
    return len(project.candidates) > 1 or bool(saved_columns(project).names)


def cross_validate_each(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> dict[str, Case]:
    """Every model that can be judged, on the same folds."""
    folds = project.contest.folds
    models = {name: one for name, one in each_model(project).items() if not why_absent(one)}
    found = {}
    for at, (name, one) in enumerate(models.items() if folds else ()):

        def watch(done: int, total: int, at: int = at) -> None:
            progress(at * total + done, len(models) * total)

        try:
            found[name] = cross_validate(one, dataset, registry, folds, watch)
        except ScoreDeskError as error:
            raise ScoreDeskError(f"No cross-validation. {name}: {error}") from error
    return found


def standings_of(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    folded: Mapping[str, Case],
    progress: Progress = no_progress,
) -> Standings:
    run = EvaluatorRun(registry.evaluator_for(dataset.assignment(project).outcome.kind))
    return judge(gather(project, dataset, folded, progress), run, progress)


def compare_models(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    progress: Progress = no_progress,
    *,
    folded: bool = True,
) -> Verdict:
    """A model that cannot be fitted in some fold leaves the rest of the comparison standing."""
    cases, failures = {}, []
    try:
        cases = cross_validate_each(project, dataset, registry, progress) if folded else {}
    except ScoreDeskError as error:
        failures.append(str(error))
    standings = standings_of(project, dataset, registry, cases, progress)
    contenders, champion = standings.contenders, project.champion
    _, *challengers = contenders.models.values()
    pairs = [
        (name, champion) if name in contenders.models else (champion, name)
        for name in contenders.judged
        if name != champion and champion not in contenders.absent
    ]
    binary = project.target is not None and project.target.kind is Kind.BINARY
    approval = project.contest.approval
    return Verdict(
        standings,
        tuple(differences(one, contenders.champion) for one in challengers),
        tuple(swap_set(contenders, *pair, approval=approval) for pair in pairs if binary),
        tuple(failures),
    )

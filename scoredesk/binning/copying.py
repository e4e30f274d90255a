"""Taking over another project's bins, as for a new month's file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoredesk.binning.variables import recounted
from scoredesk.core.binning import Binning
from scoredesk.core.column_names import column_named
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.data.choose_target import choose_target
from scoredesk.data.copied_exclusions import with_exclusions_of
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import (
    broken,
    drawn_on_changed_data,
    has_learnt_from_test,
    with_draw,
)
from scoredesk.project import settings
from scoredesk.project.formula_copies import with_formulas_of
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.log_entry import Change, now
from scoredesk.project.retargeting import for_another_target, is_another_target
from scoredesk.project.seal import Breach
from scoredesk.project.settings import holds_work, outdate, sampling_of
from scoredesk.project.state import ColumnType, Project, Role, Variable
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


@dataclass(frozen=True)
class Copied:
    """`skipped` says, by variable, why its bins could not be taken."""

    project: Project
    names: tuple[str, ...]
    skipped: dict[str, str]

    def __str__(self) -> str:
        noun = "variable" if len(self.names) == 1 else "variables"
        text = f"Copied the bins of {len(self.names):,} {noun}."
        causes = dict.fromkeys(self.skipped.values())
        for cause in list(causes)[:3]:
            names = (name for name, why in self.skipped.items() if why == cause)
            text += f" Not {listed(names, 5)}: {cause}"
        seal = self.project.broken_seal
        return f"{text} {seal}" if seal and seal.cause is Breach.COPIED else text


def copy_bins(
    project: Project,
    dataset: Dataset,
    source: Project,
    origin: str,
    names: Sequence[str] | None = None,
    progress: Progress = no_progress,
) -> Copied:
    """Count the source's bins on these rows, with their codes, limits, pins, names and overrides.

    They become hand edits, so that nothing re-bins them unasked. A project without a target
    takes the source's, its fallbacks and the roles of its columns. `origin` goes into the log.
    """
    project, skipped = with_formulas_of(project, source, names)
    own = list(project.variables)

    def here(name: str) -> str | None:
        found = name if name in project.variables else column_named(name, own)
        return found if found in project.variables else None

    if project.target is None:
        project = _set_up_like(project, dataset, source, {n: here(n) for n in source.variables})
        project, refused = with_exclusions_of(project, source, dataset)
        skipped |= refused
    project = _keeping_seal(with_draw(project, dataset), dataset, source)
    assignment = dataset.assignment(project)
    wanted = {}
    for name in source.predictors:
        theirs, mine = source.variables[name], here(name)
        if theirs.binning is None or name in skipped or (names is not None and mine not in names):
            continue
        if mine is None:
            skipped[name] = "this data has no such column."
        elif project.variables[mine].role not in (Role.PREDICTOR, Role.IGNORED):
            skipped[name] = f"it is the {project.variables[mine].role} here."
        elif project.variables[mine].reason is IgnoredAs.USES_TARGET:
            skipped[name] = "it is made from the target here."
        elif project.variables[mine].type is ColumnType.DATE:
            skipped[name] = "it holds dates here."
        else:
            method, special = source.method_for(name), source.special_for(name)
            same_kind = theirs.binning.tally.kind is assignment.outcome.kind
            wanted[mine] = replace(
                theirs,
                binning=replace(theirs.binning, hand_edited=True, proof="", notices=(), lost=()),
                stale=True,
                special=None if special == project.special and not theirs.formula else special,
                method=method if same_kind and method != project.method else None,
                reviewed=False,
                formula=project.variables[mine].formula,
                development=_development(theirs),
            )
    if is_another_target(source.target, project.target):
        wanted = {name: for_another_target(variable) for name, variable in wanted.items()}
    set_up = project.with_variables(wanted)

    totals_of = dataset.counter(set_up, list(wanted), progress)

    def count(name: str) -> None:
        try:
            wanted[name] = recounted(wanted[name], totals_of(name))
        except ScoreDeskError as error:
            skipped[name] = str(error)

    map_on_cores(count, list(wanted), progress)
    taken = {name: variable for name, variable in wanted.items() if name not in skipped}
    if not taken:
        why = next(iter(skipped.values()), "it has none for these variables.")
        raise ScoreDeskError(f"No bins can be copied from {origin}: {why}")
    entry = Change(now(), "", "copy bins", after=f"{len(taken):,} variables from {origin}")
    copied = settings.follow_inputs(project, project.with_variables(taken))
    copied = replace(copied, changes=(*project.changes, entry))
    return Copied(copied, tuple(taken), skipped)


def _development(variable: Variable) -> Binning | None:
    """Bins that are passed on from month to month keep the counts on which they were made."""
    first, last = variable.development, variable.binning
    return first if first and last and first.bins == last.bins else last


def _keeping_seal(project: Project, dataset: Dataset, source: Project) -> Project:
    """Where the two projects share rows, none that the source learnt from may stay sealed."""
    if not has_learnt_from_test(source, project, dataset):
        return project
    if source.draw and source.draw.sampling == sampling_of(project) and not holds_work(project):
        alike = drawn_on_changed_data(outdate(replace(project, draw=source.draw)), dataset)
        if not has_learnt_from_test(source, alike, dataset):
            return alike
    return broken(project, Breach.COPIED)


def _set_up_like(
    project: Project, dataset: Dataset, source: Project, here: dict[str, str | None]
) -> Project:
    theirs = source.target
    column = here.get(theirs.column) if theirs else None
    if theirs is None or column is None:
        raise ScoreDeskError("Choose a target first: this data lacks the other project's.")
    levels = dataset.values_in(project, column, numeric=False).levels or ()
    present = {level.casefold() for level in levels}
    # A month need not hold every value that the last one did.
    events = [v for v in theirs.events if v.casefold() in present] or theirs.events
    excluded = [v for v in theirs.excluded if v.casefold() in present]
    target = choose_target(column, dataset.column(project, column), theirs.kind, events, excluded)
    project = replace(project, special=source.special, method=source.method)
    project = replace(project, fallbacks=source.fallbacks).with_variables(project.variables)
    project = settings.set_target(project, replace(target, classes=theirs.classes))
    for role in (Role.IGNORED, *settings.SOLE_ROLES):
        named = [name for each in source.with_role(role) if (name := here[each])]
        project = settings.set_roles(project, named, role)
    return settings.set_weight_kind(project, source.weight_kind) if project.weight else project

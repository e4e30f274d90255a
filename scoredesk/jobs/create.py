"""Creating a project: starting it on a table, and setting it up as the analyst has asked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from scoredesk.core.codes import Code, as_codes
from scoredesk.core.column_names import column_named
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.limits import Method
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, Split, SplitBy, read_shares, read_start
from scoredesk.core.target import Kind, match_levels
from scoredesk.core.values import as_values
from scoredesk.data.choose_classes import ClassChoices
from scoredesk.data.choose_target import choose_target
from scoredesk.data.dataset import Dataset
from scoredesk.data.profiles import check_levels
from scoredesk.data.set_up import new_project
from scoredesk.data.time_axis import with_time_axis
from scoredesk.io.new_rows.batches import text_files
from scoredesk.io.sources import describe, describe_frame
from scoredesk.io.tables import DataTable
from scoredesk.io.tables.dates import holds_dates
from scoredesk.io.tables.limits import TooLarge
from scoredesk.io.tables.suffixes import suits_duckdb
from scoredesk.jobs.classes import set_classes
from scoredesk.jobs.derive import derive_each
from scoredesk.jobs.derive_target import define_target
from scoredesk.jobs.edit_columns import order_for
from scoredesk.jobs.exclusions import exclude_rows
from scoredesk.project import settings
from scoredesk.project.derived_target import Definition
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.ordering import set_order
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import DataSource, Project, Role
from scoredesk.runtime.parallel import Progress, no_progress

# How a message names one of the caller's arguments: `split_by` is `split_by=`, or `--split-by`.
Spelling = Callable[[str], str]


def as_keyword(name: str) -> str:
    return f"{name}="


@dataclass(frozen=True)
class SplitChoices:
    """How to divide the rows, as typed: by `shares`, by starting dates, or by marking values.

    Shares are stratified unless `stratify` is False. Beside dates or values for one sample, they
    divide the remaining rows between training and the other sample. With `hash_by`, the lots are a
    stable hash of those columns.
    """

    shares: str | None = None
    seed: int = 1
    stratify: bool | None = None
    column: str | None = None
    validation_from: str = ""
    test_from: str = ""
    validation_values: Sequence[str] = ()
    test_values: Sequence[str] = ()
    hash_by: Sequence[str] = ()


@dataclass(frozen=True)
class SetUp:
    """What the analyst says of a new project. A column in `ordered` may have an empty order,
    which stands for its evident one. `own_special` adds to `special`, column by column.
    With a `definition`, the `target` is the name of a new column.
    """

    target: str | None = None
    events: Sequence[str] = ()
    excluded: Sequence[str] = ()
    kind: Kind | None = None
    definition: Definition | None = None
    exclusions: Sequence[Exclusion] = ()
    weight: str | None = None
    weight_kind: WeightKind | None = None
    group: str | None = None
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    ordered: Mapping[str, Sequence[str]] = field(default_factory=dict)
    special: Sequence[Code] = ()
    own_special: Mapping[str, Sequence[Code]] = field(default_factory=dict)
    split: SplitChoices = field(default_factory=SplitChoices)
    method: Method = field(default_factory=Method)
    classes: ClassChoices = field(default_factory=ClassChoices)
    # Formulas by name. The other choices may name these variables too.
    derived: Mapping[str, str] = field(default_factory=dict)


def start_on_table(
    table: DataTable, path: Path | None, progress: Progress = no_progress
) -> Project:
    """A project with default roles on a table that was read from `path`, or pasted."""
    return new_project(table.frame, describe(table, path), table.special, progress)


@contextmanager
def offering_duckdb(path: Path, how: str) -> Iterator[None]:
    """Around the reading of a file or a folder. `how` is the flag or the keyword that asks."""
    try:
        yield
    except TooLarge as error:
        if not suits_duckdb(path):
            raise
        raise TooLarge(f"{error} Or add {how} to count the rows where they lie.") from error
    except ScoreDeskError as error:
        if not (path.is_dir() and text_files(path)):
            raise
        raise ScoreDeskError(
            f"{path} is a folder of CSV files: add {how} to count them as one table."
        ) from error


def start_in_engine(
    data: str | Path,
    engine: str,
    options: ReadOptions,
    wanted: SetUp,
    sample_rows: int = 0,
    progress: Progress = no_progress,
) -> tuple[Project, Dataset, tuple[str, ...]]:
    """The same on files or a table that stay where they lie, with their rows and any notices."""
    # Imported here, so that a project on a file loads none of the engines.
    from scoredesk.jobs.engine_tables import open_rows, place_of, start_on_rows

    keys = [wanted.group] if wanted.group else wanted.split.hash_by
    rows = open_rows(*place_of(data, engine, sample_rows, keys), options, progress)
    return start_on_rows(rows, progress), rows.dataset, rows.notices


def start_on_frame(
    frame: pd.DataFrame, progress: Progress = no_progress, *, to_keep: bool = True
) -> Project:
    """The same on a caller's frame. One that is not `to_keep` spares the digest of its rows."""
    source = describe_frame(frame) if to_keep else DataSource(None, "", len(frame))
    project = new_project(frame, source, None, progress)
    # As categories they would get onto the card, where every later date is an unseen level.
    return project.with_variables(
        {
            name: replace(one, role=Role.IGNORED, reason=IgnoredAs.TEXT_DATE)
            for name, one in project.variables.items()
            if one.role is Role.PREDICTOR and one.type.has_levels and holds_dates(frame[name])
        }
    )


def text_date_notices(project: Project) -> list[str]:
    dates = [name for name, one in project.variables.items() if one.reason is IgnoredAs.TEXT_DATE]
    if not dates:
        return []
    return [
        f"Dates held as text are left out: {listed(dates)}. To split or derive by them, "
        "convert them with `pd.to_datetime`, or read the file with `sd.read_table`."
    ]


def set_up(
    project: Project, frame: pd.DataFrame, wanted: SetUp, spell: Spelling = as_keyword
) -> Project:
    """Give a project that has just been started its target, roles, codes, samples and method."""
    dataset = Dataset(frame)
    if wanted.derived:  # a formula may compare levels by their order
        raw = {name: order for name, order in wanted.ordered.items() if name not in wanted.derived}
        in_frame = partial(column_named, names=list(frame.columns))
        project = _with_types(project, frame, SetUp(ordered=raw), in_frame, spell)
        project = derive_each(project, dataset, wanted.derived)
    frame = dataset.table(project)
    named = partial(column_named, names=list(frame.columns))
    project = replace(project, method=wanted.method)
    if wanted.target is not None and wanted.definition is not None:
        if wanted.events or wanted.excluded or wanted.kind not in (None, Kind.BINARY):
            raise ScoreDeskError(
                f"{spell('event_when')} defines the target, so it takes no {spell('event')}, "
                f"{spell('exclude')} or {spell('kind')}."
            )
        if named(wanted.target) in frame.columns:
            raise ScoreDeskError(
                f"{spell('event_when')} makes a new column, so the target needs a name that no "
                f"column has, unlike {wanted.target!r}."
            )
        project = define_target(project, dataset, wanted.target, wanted.definition)
    elif wanted.target is not None:
        name = named(wanted.target)
        project.variable(name)
        target = choose_target(
            name, frame[name], wanted.kind, wanted.events, wanted.excluded, spell("event")
        )
        project = with_time_axis(settings.set_target(project, target), frame)
    elif wanted.events or wanted.excluded or wanted.kind:
        raise ScoreDeskError("An event, a kind and values to exclude need a `target`.")
    if wanted.classes:
        project = set_classes(project, frame, wanted.classes)
    for one, other in (("keep", "ignore"), ("categorical", "ordered")):
        first, second = ({*map(named, getattr(wanted, name))} for name in (one, other))
        if both := sorted(first & second):
            raise ScoreDeskError(f"{listed(both)} is in both {spell(one)} and {spell(other)}.")
    roles = _roles(project, wanted, named)
    project = _with_types(project, frame, wanted, named, spell)
    # Derived variables last, since they follow the roles of their inputs until told otherwise.
    for name in sorted(roles, key=project.derived.__contains__):
        project = settings.set_role(project, name, roles[name])
    if wanted.weight_kind is not None:
        project = settings.set_weight_kind(project, wanted.weight_kind)
    # The first look has already counted the levels of the other predictors.
    told = (*wanted.keep, *wanted.categorical, *wanted.ordered, *project.data.options.text_columns)
    for name in map(named, told):
        variable = project.variables[name]
        if variable.role is Role.PREDICTOR and variable.type.has_levels:
            check_levels(name, frame[name])
    project = settings.set_special(project, as_codes(wanted.special))
    for typed, codes in wanted.own_special.items():
        project.variable(name := named(typed))
        added = as_codes([*project.special_for(name), *codes])
        project = settings.set_own_special(project, name, added)
    project = settings.set_split(project, choose_split(project, frame, wanted.split, spell))
    for exclusion in wanted.exclusions:
        try:
            project = exclude_rows(project, dataset, exclusion.condition, exclusion.own_name)
        except ScoreDeskError as error:
            raise ScoreDeskError(f"In the exclusion {exclusion.name!r}: {error}") from error
    return project


def definition_from(
    event: str | None, indeterminate: str | None, spell: Spelling = as_keyword
) -> Definition | None:
    if event is None and indeterminate is not None:
        raise ScoreDeskError(f"{spell('indeterminate_when')} needs {spell('event_when')}.")
    return None if event is None else Definition(event, indeterminate or "")


def choose_split(
    project: Project, frame: pd.DataFrame, wanted: SplitChoices, spell: Spelling = as_keyword
) -> Split:
    names = tuple(column_named(name, list(frame.columns)) for name in wanted.hash_by)
    if wanted.stratify and (names or project.split.hash_by):
        raise ScoreDeskError("Samples that are drawn by a stable hash cannot be stratified.")
    return _unhashed_split(project, frame, wanted, spell).hashed(names)


def _unhashed_split(
    project: Project, frame: pd.DataFrame, wanted: SplitChoices, spell: Spelling
) -> Split:
    starts = [read_start(day) for day in (wanted.validation_from, wanted.test_from)]
    marks = [wanted.validation_values, wanted.test_values]
    if any(starts) and any(marks):
        raise ScoreDeskError("Divide the rows in one way: by dates or by values.")
    if not any(starts) and not any(marks):
        if wanted.column is not None:
            needed = f"{spell('test_from')} or {spell('test_value')}"
            raise ScoreDeskError(f"{spell('split_by')} needs {needed}.")
        by = SplitBy.RANDOM if wanted.stratify is False else SplitBy.STRATIFIED
        return Split(by, *read_shares(wanted.shares or "80/20"), wanted.seed)
    if wanted.stratify is not None and wanted.shares is None:
        raise ScoreDeskError("A column decides the samples, so a choice to stratify has no effect.")
    if wanted.stratify is False:
        raise ScoreDeskError("A sample that is drawn beside a column's is always stratified.")
    column = wanted.column or (project.date if any(starts) else None)
    if column is None:
        raise ScoreDeskError(f"Name the column that divides the rows with {spell('split_by')}.")
    project.variable(column)
    by = SplitBy.DATE if any(starts) else SplitBy.COLUMN
    levels = () if any(starts) else as_values(frame[column], numeric=False).levels or ()
    validation, test = (match_levels(values, levels, column) for values in marks)
    split = Split(
        by,
        seed=wanted.seed,
        column=column,
        validation_from=starts[0],
        test_from=starts[1],
        validation_values=validation,
        test_values=test,
    )
    return split if wanted.shares is None else _with_random_sample(split, wanted.shares)


def _with_random_sample(split: Split, shares: str) -> Split:
    """The second of two shares goes to whichever sample the column does not mark."""
    validation, test = read_shares(shares)
    if split.marks(Sample.TEST) and shares.count("/") == 1:
        validation, test = test, 0.0
    return replace(split, random_validation=validation, random_test=test)


def _roles(project: Project, wanted: SetUp, named: Callable[[str], str]) -> dict[str, Role]:
    roles = dict.fromkeys(map(named, wanted.keep), Role.PREDICTOR)
    roles |= dict.fromkeys(map(named, wanted.ignore), Role.IGNORED)
    for name, role in ((wanted.weight, Role.WEIGHT), (wanted.group, Role.GROUP)):
        if name is not None:
            if roles.get(named(name)) is Role.WEIGHT:
                raise ScoreDeskError(f"{name!r} cannot be both the weight and the group.")
            roles[named(name)] = role
    if project.target is not None and (target := project.target.column) in roles:
        raise ScoreDeskError(f"{target!r} is the target, so it cannot also be {roles[target]}.")
    return roles


def _with_types(
    project: Project,
    frame: pd.DataFrame,
    wanted: SetUp,
    named: Callable[[str], str],
    spell: Spelling,
) -> Project:
    for name in map(named, wanted.categorical):
        project = set_order(project, name, None)
    for typed, levels in wanted.ordered.items():
        project.variable(name := named(typed))
        if (order := order_for(name, frame[name], levels)) is None:
            raise ScoreDeskError(
                f"The levels of {name!r} have no evident order. "
                f"List them, from first to last, with {spell('ordered')}."
            )
        project = set_order(project, name, order)
    return project

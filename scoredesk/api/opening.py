"""The ways to get an `sd.Project`: on new data, or from its file."""

from collections.abc import Hashable, Mapping
from inspect import signature
from typing import Any

from scoredesk.api.arguments import (
    AnyTable,
    Location,
    as_path,
    as_project_rows,
    column_name,
    column_names,
    is_location,
    level_names,
    method_with,
    refuse_unused,
    special_codes,
    target_kind,
    warn_of,
)
from scoredesk.api.class_choices import class_choices
from scoredesk.api.connecting import agree_to
from scoredesk.api.project import Project, as_project
from scoredesk.api.project.base import warn_of_failures
from scoredesk.api.project.population import as_exclusions
from scoredesk.api.project.set_up import SPLIT_KEYWORDS, take_split_choices
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.core.outcome import WeightKind
from scoredesk.data.unmatched_codes import unmatched_notices
from scoredesk.io import is_project
from scoredesk.io.tables import load_table
from scoredesk.jobs.bin import check_and_bin, draw_samples
from scoredesk.jobs.create import (
    SetUp,
    definition_from,
    offering_duckdb,
    set_up,
    start_in_engine,
    start_on_frame,
    start_on_table,
    text_date_notices,
)
from scoredesk.jobs.exclusions import idle_formulas
from scoredesk.jobs.open import dataset_of
from scoredesk.jobs.overrides import change_fallbacks
from scoredesk.plugin_host.registry import installed
from scoredesk.project.read_options import ReadOptions, offered


def new_project(
    data: AnyTable | Location,
    target: Hashable,
    event: Any = None,
    *,
    kind: str | None = None,
    exclude: Any = None,
    class_order: Any = None,
    merge_classes: Mapping[Any, Any] | None = None,
    event_when: str | None = None,
    indeterminate_when: str | None = None,
    exclude_rows: Any = (),
    derive: Mapping[str, str] | None = None,
    weight: Hashable | None = None,
    weight_kind: str | None = None,
    group: Hashable | None = None,
    ignore: Any = (),
    keep: Any = (),
    categorical: Any = (),
    ordered: Any = (),
    special: Any = (),
    thin_to: str | None = None,
    blank_to: str | None = None,
    unseen_to: str | None = None,
    engine: str | None = None,
    sample_rows: int | None = None,
    password: str | None = None,
    **keywords: Any,
) -> Project:
    """Start a project: divide the rows into samples, and bin every predictor on the training one.

    The keywords follow the flags of `scoredesk bin`.

    Parameters
    ----------
    data : path, or a pandas, polars or Arrow table
        A table is not changed. Its rows are saved beside the project. With a database's
        `engine`, it is the name of a table there, such as `"risk.loans"`.
    target : column name
    event : value or list of values, optional
        The bad outcome, where the values or the column's name leave doubt.
    kind : {"binary", "multiclass", "continuous"}, optional
        By default, what the target's values suggest.
    exclude : value or list of values, optional
        Rows with these values of the target are indeterminate: left out of fitting, but scored.
    event_when, indeterminate_when : str, optional
        Conditions that make the `target` as a new column, as for `Project.define_target`.
    exclude_rows : str, list of str, or dict of name -> str
        Conditions whose rows are left out of every sample, as for `Project.exclude_rows`.
    derive : dict of name -> formula, optional
        Variables to compute, as for `Project.derive`. The other keywords may name them.
    class_order : list or "evident", optional
        A multiclass target's classes from first to last, or the order that their names show.
    merge_classes : dict of name -> list of values, optional
        Values of a multiclass target that make one class.
    weight, group : column name, optional
        Rows that share a value of `group`, such as one customer's, stay in one sample and fold.
    weight_kind : {"sampling", "counts"}, default "sampling"
        Whether a weight of 7 is one row that stands for 7, or 7 rows.
    ignore, keep, categorical : column name or list of them
        Columns to leave out, to bin though they look like IDs, and to group in any order.
    ordered : list of column names, or dict of column name -> levels from first to last
        Categories of which only neighbours may share a bin.
    special : list, or dict of lists by column
        Codes that each get a bin of their own.
    thin_to, blank_to, unseen_to : {"own", "neutral", "nearest", "worst"}, default "own"
        Where such values go: see `Project.set_fallbacks`.
    engine : str, optional
        Count the rows where they lie: `"duckdb"` for Parquet or CSV files and folders, or the
        address of PostgreSQL or Spark.
    sample_rows : int, optional
        How many of an engine's rows to bring to hand. By default, up to 250,000.
    password : str, optional
        For the database, if libpq's own ways do not give one. It is kept in memory alone.
    split : str, default "80/20"
        Training and test shares; `"60/20/20"` adds validation, and `"100"` holds out nothing.
    seed : int, default 1
    stratify : bool, default True
    hash_by : column name or list of them, optional
        Draw the samples by a stable hash of these columns, as an engine does.
    split_by, validation_from, test_from, validation_value, test_value : optional
        Divide the rows by a column instead: from these dates on, or by these values. If they
        mark one sample, a `split` such as `"75/25"` draws the other from the remaining rows.
    binner, max_bins, min_share, min_events, trend, min_gap, max_p_value : optional
        As for `bin_variable`, as are the binner's own options.
    sheet, encoding, decimal, ... : optional
        For a file, the overrides of `read_table`.

    Examples
    --------
    >>> import scoredesk as sd
    >>> loans = {"age": [23, 35, 47, 59] * 100, "bad": [1, 0, 0, 0] * 90 + [0, 1, 1, 1] * 10}
    >>> import pandas as pd
    >>> sd.new_project(pd.DataFrame(loans), "bad", max_bins=2).bins["age"].cuts
    [30.0]
    """
    if target is None:
        raise ScoreDeskError("A new project needs a `target`.")
    names = [option.name for option in offered(ReadOptions)]
    reading = {name: keywords.pop(name) for name in names if name in keywords}
    for_all, own = special_codes(special)
    orders = ordered if isinstance(ordered, Mapping) else dict.fromkeys(column_names(ordered))
    split = take_split_choices(keywords)
    known = (*signature(new_project).parameters, *SPLIT_KEYWORDS, *names)
    wanted = SetUp(
        target=column_name("target", target),
        events=level_names(event),
        excluded=level_names(exclude),
        kind=target_kind(kind),
        classes=class_choices(class_order, merge_classes),
        definition=definition_from(event_when, indeterminate_when),
        exclusions=as_exclusions(exclude_rows),
        derived={} if derive is None else derive,
        weight=column_name("weight", weight),
        weight_kind=None if weight_kind is None else WeightKind(weight_kind),
        group=column_name("group", group),
        ignore=column_names(ignore),
        keep=column_names(keep),
        categorical=column_names(categorical),
        ordered={str(name): level_names(levels) for name, levels in orders.items()},
        special=for_all,
        own_special=own,
        split=split,
        method=method_with(Method(), keywords, known),
    )
    agree_to(engine, password)
    started = start(data, wanted, reading, engine, sample_rows)
    dataset = started._dataset
    fallbacks = {"thin": thin_to, "blank": blank_to, "unseen": unseen_to}
    project = change_fallbacks(started.project, fallbacks)
    project = check_and_bin(draw_samples(project, dataset), dataset, installed())
    warn_of_failures(project, project.predictors)
    warn_of(idle_formulas(project, dataset))
    if caveat := dataset.census(project).caveat(project):
        warn_of([caveat])
    return Project.of(project, dataset)


def start(
    data: AnyTable | Location,
    wanted: SetUp,
    reading: Mapping[str, Any],
    engine: str | None = None,
    sample_rows: int | None = None,
) -> Project:
    """A project that is set up, with no samples drawn and no bins yet."""
    if engine is not None:
        if not is_location(data):
            raise ScoreDeskError("With an `engine`, the data is a path or the name of a table.")
        options = ReadOptions.given(reading)
        project, dataset, notices = start_in_engine(
            str(data), engine, options, wanted, int(sample_rows or 0)
        )
        warn_of(notices)
    elif sample_rows is not None:
        raise ScoreDeskError("`sample_rows` needs an `engine`.")
    elif is_location(data):
        path = as_path(data)
        if is_project(path):
            raise ScoreDeskError(f"{path.name} is a project already: use `open_project`.")
        options = ReadOptions.given(reading)
        with offering_duckdb(path, '`engine="duckdb"`'):
            table = load_table(path, options)
        warn_of(table.notices)
        project, dataset = start_on_table(table, path), dataset_of(table.frame)
    else:
        refuse_unused(reading, "the table has been read already")
        dataset = dataset_of(as_project_rows(data))
        project = start_on_frame(dataset.frame)
    project = set_up(project, dataset.frame, wanted)
    warn_of([*text_date_notices(project), *unmatched_notices(project, dataset)])
    return Project.of(project, dataset)


def open_project(
    path: Location | Project, *, connect: str | None = None, password: str | None = None
) -> Project:
    """Open a `.scoredesk` file. Scoring and exporting the card work without its data.

    Parameters
    ----------
    connect : str, optional
        The address of the database where its rows lie. Without it, nothing connects there.
    password : str, optional
        For that database, if libpq's own ways do not give one. It is kept in memory alone.

    Examples
    --------
    >>> import scoredesk as sd
    >>> project = sd.open_project("loans.scoredesk").fit(pdo=40)  # doctest: +SKIP
    >>> project.score(sd.read_table("applicants.csv"), reasons=3)  # doctest: +SKIP
    """
    opened = as_project(path)
    address, project = agree_to(connect, password), opened.project
    later = (one.place for one in project.monitoring.files if not isinstance(one, str))
    known = [one.address for one in (project.data.engine, *later) if one and not one.embedded]
    if address is not None and known and address not in known:
        raise ScoreDeskError(f"This project's rows lie at {known[0]}, not at {address}.")
    return opened


def explore(
    project: Location | Project, *, connect: str | None = None, password: str | None = None
) -> Project:
    """As `open_project`, but read the data at once, so that missing data is reported here."""
    opened = open_project(project, connect=connect, password=password)
    _ = opened._dataset
    return opened

"""Bin every predictor of a data file, and optionally save the result as a project."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.classes import add_class_arguments, class_choices
from scoredesk.cli.columns import add_column_arguments, codes_from, orders_from
from scoredesk.cli.derived import add_derive_argument, formulas_from
from scoredesk.cli.fallbacks import add_fallback_arguments, with_fallback_flags
from scoredesk.cli.output import print_json, print_table, show_progress, show_share, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.cli.samples import print_account
from scoredesk.cli.splitting import add_split_arguments, split_choices
from scoredesk.core.codes import code_name
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.limits import Limits, Method, Trend
from scoredesk.core.target import Kind, describe_target

if TYPE_CHECKING:
    from scoredesk.api.binned_variable import BinnedVariable
    from scoredesk.data.dataset import Dataset
    from scoredesk.data.likely_codes import CodeSpotter
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.project.state import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="the data file or folder, or a table of the --engine")
    add("-o", "--output", type=Path, metavar="PROJECT", help="save a .scoredesk project")
    add("--force", action="store_true", help="overwrite a project that holds a model or other work")
    add("--json", action="store_true", help="print one JSON object")

    add = parser.add_argument_group("data that stays where it lies").add_argument
    add(
        "--engine",
        metavar="duckdb|ADDRESS",
        help="count the rows with DuckDB, for Parquet or CSV, or in PostgreSQL or Spark",
    )
    add(
        "--sample-rows",
        type=int,
        default=0,
        metavar="N",
        help="the rows to bring to hand (default: up to 250000)",
    )

    add = parser.add_argument_group("target").add_argument
    add("--target", required=True, metavar="COL")
    add("--event", action="append", default=[], metavar="VALUE", help="a bad outcome; repeatable")
    add(
        "--exclude",
        action="append",
        default=[],
        metavar="VALUE",
        help="an indeterminate value of the target: left out of fitting, but counted and scored",
    )
    add("--kind", choices=list(map(str, Kind)), help="the kind of target (default: by its values)")
    add(
        "--event-when",
        metavar="CONDITION",
        help='make the target, as a new column that is bad where this holds, such as "dpd >= 90"',
    )
    add("--indeterminate-when", metavar="CONDITION", help="and indeterminate where only this does")
    add_class_arguments(parser)
    add_column_arguments(parser)
    add_derive_argument(parser)

    add = parser.add_argument_group("binning").add_argument
    add("--binner", default="dp", metavar="ID", help="see `scoredesk plugins` (default: dp)")
    add("--max-bins", type=int, metavar="N", help="Max bins: intervals or groups (default: 8)")
    add(
        "--min-share",
        type=float,
        metavar="F",
        help="Min bin size, as a share of the rows (default: 0.01 to 0.05)",
    )
    add("--min-events", type=int, default=1, metavar="N", help="Min events in a bin (default: 1)")
    add("--min-gap", type=float, metavar="F", help="Min WoE gap, or gap in mean, to a neighbour")
    add("--max-p-value", type=float, metavar="P", help="Max p-value between neighbouring bins")
    add("--trend", default="auto", choices=list(map(str, Trend)))
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="a binner's own option")
    add_fallback_arguments(parser)
    add_split_arguments(parser)
    add_read_arguments(parser)


def run(arguments: Namespace) -> None:
    from scoredesk.api.binned_variable import BinnedVariable
    from scoredesk.core.samples import Sample
    from scoredesk.data.likely_codes import CodeSpotter
    from scoredesk.data.waterfall import waterfall
    from scoredesk.jobs.bin import check_and_bin, draw_samples
    from scoredesk.jobs.exclusions import idle_formulas
    from scoredesk.jobs.save import save
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.derived_target import definition_of
    from scoredesk.project.state import Role
    from scoredesk.report.waterfall import waterfall_table

    file = arguments.output and _output_file(arguments.output, arguments.force)
    project, dataset, notices = _set_up(arguments)
    spotter = CodeSpotter(dataset)
    project = with_fallback_flags(project, arguments)
    project = draw_samples(project, dataset, show_progress)
    project = check_and_bin(project, dataset, installed(), show_progress)
    assignment = dataset.census(project)

    sizes = {sample.name.lower(): assignment.sizes[sample] for sample in Sample}
    ignored = {name: project.variables[name].reason for name in project.with_role(Role.IGNORED)}
    failed = {name: v.failure for name, v in project.variables.items() if v.failure}
    binned = [
        BinnedVariable(name, binning, assignment.outcome.classes)
        for name in project.ranked(project.predictors)
        if (binning := project.variables[name].binning)
    ]
    if not binned:
        raise ScoreDeskError(next(iter(failed.values()), "There is no predictor to bin."))
    if file is not None:
        save(project, dataset, file, overwrite=arguments.force)

    # Only now, so that a mistake's one line stands alone.
    for notice in (*map(str, installed().failures), *notices):
        tell(notice)
    assert project.target is not None
    tell(describe_target(project.target))
    if definition := definition_of(project):
        tell(f"{definition}.")
    for notice in idle_formulas(project, dataset):
        tell(notice)
    shown = {
        one.name.lower().replace("_", " "): n for one, n in assignment.shown_sizes(project).items()
    }
    tell("Rows: " + ", ".join(f"{n:,} {name}" for name, n in shown.items() if n))
    if caveat := assignment.caveat(project):
        tell(caveat)
    for name, reason in ignored.items():
        tell(f"{name}: ignored ({reason or 'as asked'}).")
    for name, cause in failed.items():
        tell(f"{name}: not binned. {cause}")
    for variable in binned:
        for notice in variable.notices:
            tell(f"{variable.name}: {notice}")
    for advice in _advice(project, dataset, spotter):
        tell(advice)
    if arguments.output is not None:
        tell(f"Saved {arguments.output}")
    if arguments.json:
        described = [_as_json(variable) for variable in binned]
        target = {"target": project.target.column, "events": project.target.events, "rows": sizes}
        lines = [asdict(line) for line in waterfall(project, dataset)]
        found = {"variables": described, "ignored": ignored, "failed": failed}
        print_json({**target, "waterfall": lines, **found})
    else:
        if project.exclusions or definition:
            print_account(waterfall_table(project, waterfall(project, dataset)))
        for variable in binned:
            _print(variable)


def _set_up(arguments: Namespace) -> "tuple[Project, Dataset, tuple[str, ...]]":
    from scoredesk.core.outcome import WeightKind
    from scoredesk.data.unmatched_codes import unmatched_notices
    from scoredesk.io.tables import load_table
    from scoredesk.jobs.create import (
        SetUp,
        definition_from,
        offering_duckdb,
        set_up,
        start_in_engine,
        start_on_table,
    )
    from scoredesk.jobs.open import dataset_of

    limits = Limits(
        arguments.max_bins,
        arguments.min_share,
        arguments.min_events,
        Trend(arguments.trend),
        arguments.min_gap,
        arguments.max_p_value,
    )
    options = dict(option.partition("=")[::2] for option in arguments.option)
    special, own_special = codes_from(arguments.special)
    wanted = SetUp(
        target=arguments.target,
        events=arguments.event,
        excluded=arguments.exclude,
        kind=arguments.kind and Kind(arguments.kind),
        definition=definition_from(arguments.event_when, arguments.indeterminate_when, _as_flag),
        exclusions=list(map(Exclusion.read, arguments.exclude_rows)),
        classes=class_choices(arguments),
        weight=arguments.weight,
        weight_kind=arguments.weight_kind and WeightKind(arguments.weight_kind),
        group=arguments.group,
        ignore=arguments.ignore,
        keep=arguments.keep,
        categorical=arguments.categorical,
        special=special,
        own_special=own_special,
        split=split_choices(arguments),
        method=Method(arguments.binner, limits, options),
        derived=formulas_from(arguments.derive),
    )
    reading = read_options(arguments)
    if arguments.engine is not None:
        where = arguments.data, arguments.engine, reading
        project, dataset, notices = start_in_engine(
            *where, wanted, arguments.sample_rows, show_progress
        )
    elif arguments.sample_rows:
        raise ScoreDeskError("--sample-rows needs an --engine.")
    else:
        with offering_duckdb(path := Path(arguments.data), "--engine duckdb"):
            table = load_table(path, reading, show_share)
        project, dataset, notices = (
            start_on_table(table, path),
            dataset_of(table.frame),
            table.notices,
        )
    wanted = replace(wanted, ordered=orders_from(arguments.ordered, list(dataset.frame.columns)))
    project = set_up(project, dataset.frame, wanted, _as_flag)
    return project, dataset, (*notices, *unmatched_notices(project, dataset, show_progress))


def _as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _advice(project: "Project", dataset: "Dataset", spotter: "CodeSpotter") -> Iterator[str]:
    """What the window offers with a click, each with the flags that do it."""
    from scoredesk.data.suggestions import Likeness, suggestions
    from scoredesk.jobs.classes import order_to_suggest

    flags = {
        Likeness.WEIGHT: "--weight {}",
        Likeness.COUNTS: "--weight {} --weight-kind counts",
        Likeness.GROUP: "--group {}",
    }
    for one in suggestions(project, dataset.frame):
        yield f"{one} If so, add {flags[one.likeness].format(shlex.quote(one.column))}."
    if order := order_to_suggest(project, dataset.table(project)):
        yield f"The classes look ordered: {', '.join(order)}. If so, add --class-order evident."
    if shared := spotter.shared_codes(project):
        codes = ",".join(map(code_name, shared))
        yield f"{codes} may stand for something else. If so, add --special={codes}."
        return
    for name in project.predictors:
        if codes := ",".join(map(code_name, spotter.codes.get(name, ()))):
            flag = shlex.quote(f"{name}={codes}")
            yield f"{name}: {codes} may stand for something else. If so, add --special {flag}."


def _output_file(path: Path, force: bool) -> "ProjectFile":
    """Checked before the work starts."""
    from scoredesk.io.project_file import ProjectFile, check_project_name
    from scoredesk.jobs.save import file_to_replace

    check_project_name(path)
    return ProjectFile(path) if force else file_to_replace(path, "--force")


def _as_json(variable: "BinnedVariable") -> dict[str, object]:
    binning = variable.binning
    flags = binning.flags
    rows = variable.table.to_dict("records")
    return {
        "name": variable.name,
        **{metric.key: metric.value for metric in variable.view.metrics},
        **({"cuts": variable.cuts} if binning.bins.numeric else {"groups": variable.groups}),
        "trend": binning.trend,
        "proof": binning.proof,
        "notices": variable.notices,
        "bins": [row | {"flags": flags[i]} for row, i in zip(rows, binning.listed, strict=True)],
    }


def _print(variable: "BinnedVariable") -> None:
    from textwrap import shorten

    from scoredesk.sdk import Style

    binning, view = variable.binning, variable.view
    figures = [f"{metric.title} {metric.text}" for metric in view.metrics]
    print_table([variable.name, *figures, binning.proof], [])
    flags = binning.flags
    rows = [
        [
            shorten(binning.bins.label(index), 70, placeholder=" ..."),
            Style.COUNT.write(binning.tally.count[index]),
            *(column.style.write(column.values[index]) for column in view.columns),
            ", ".join(flags[index]),
        ]
        for index in binning.listed
    ]
    print_table(["Bin", "Count", *(column.title for column in view.columns), ""], rows)
    print()

"""Select variables, fit the model and save it into the project."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.fallbacks import add_fallback_arguments, with_fallback_flags
from scoredesk.cli.output import show_progress, tell
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import FitMethod, Link, Policy, Scaling, Selection, read_range
from scoredesk.core.target import describe_target

if TYPE_CHECKING:
    from collections.abc import Callable

    from scoredesk.core.bins import Bins
    from scoredesk.project.state import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The project keeps each setting given; the defaults are a new project's."
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    parser.add_argument(
        "--method",
        choices=list(map(str, FitMethod)),
        help="a regression on WoE, or bins and points found together (default: woe)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--name", help="the model to fit (default: the champion); a new name starts as its copy"
    )
    parser.add_argument("--reset", action="store_true", help="start from the default settings")

    add = parser.add_argument_group("selection").add_argument
    for flag, does in (
        ("--force-in", "keep a variable whatever its figures"),
        ("--force-out", "leave a variable out"),
        ("--automatic", "leave a forced variable to the selection again"),
    ):
        add(flag, action="append", default=[], metavar="COL", help=f"{does}; repeatable")
    add("--all", action="store_true", help="force in every variable that is not forced out")
    add(
        "--min-iv",
        "--min-strength",
        dest="min_strength",
        type=float,
        metavar="X",
        help="Min IV, mutual information or R² (default: 0.005, 0.0006, 0.00125)",
    )
    add("--max-chance", type=float, metavar="P", help="of noise being as strong (default: 0.05)")
    add("--max-missing", type=float, metavar="F", help="Max share of blanks (default: 0.95)")
    add("--max-psi", type=float, metavar="X", help="Max PSI (default: only flagged)")
    add("--max-correlation", type=float, metavar="R", help="between two variables (default: 0.8)")
    by_size = "(default: 0.05, or up to 0.3 on few rows)"
    add("--entry", type=float, metavar="P", help=f"the p-value to enter {by_size}")
    add("--stay", type=float, metavar="P", help=f"the p-value to stay {by_size}")
    add("--max-variables", type=int, metavar="N")
    add("--allow-separation", action=BooleanOptionalAction, help="keep such variables, penalised")
    add(
        "--link",
        choices=list(map(str, Link)),
        help="for an amount (default: auto, the logit for a share and otherwise linear)",
    )
    add("--worth", action="store_true", help="print what each variable adds, or would add")

    add = parser.add_argument_group("points").add_argument
    add("--base-points", type=float, metavar="N", help="the score at the base odds (default: 600)")
    add("--base-odds", type=float, metavar="N", help="goods to one bad (default: 50)")
    add("--pdo", type=float, metavar="N", help="points to double the odds (default: 20)")
    add(
        "--score-range",
        metavar="LOW-HIGH",
        help="such as 300-850, in place of those points and PDO",
    )
    add("--higher-is-riskier", action=BooleanOptionalAction, help="turn the scale round")
    add(
        "--fix-points",
        nargs=3,
        action="append",
        default=[],
        metavar=("COL", "BIN", "POINTS"),
        help="fix the points of a bin, given by its label, and fit the rest around it; repeatable",
    )
    add("--free-points", action="append", default=[], metavar="COL", help="undo that; repeatable")
    add("--reason", default="", metavar="TEXT", help="why points are fixed, for the change log")
    add("--decimals", type=int, metavar="N", help="decimal places of the points (default: 0)")
    add("--population-rate", type=float, metavar="F", help="the true event rate, if oversampled")
    add("--cutoff", type=float, metavar="SCORE", help="approve scores this safe")
    add("--gain", type=float, metavar="X", help="the profit on an approved good (default: 1)")
    add("--loss", type=float, metavar="X", help="the loss on an approved bad (default: 5)")
    add_fallback_arguments(parser)


def run(arguments: Namespace) -> None:
    from scoredesk.cli.fit_output import print_fit, print_fit_as_json
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs.fit import NothingSelected, fit
    from scoredesk.jobs.open import open_data
    from scoredesk.jobs.save import save
    from scoredesk.model.worth import worth_of_variables
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.candidates import for_use, model_to_fit, standing_of
    from scoredesk.project.change_log import logged
    from scoredesk.project.freshness import current_model

    file = ProjectFile(arguments.project)
    saved = for_use(file.load())
    if arguments.name is not None:
        saved = model_to_fit(saved, arguments.name)
    saved = logged(saved, with_fallback_flags(saved, arguments), "set fallbacks")
    project = _with_points_freed(_with_settings(saved, arguments), arguments.free_points)
    dataset = open_data(project)
    if project.target is not None:
        tell(describe_target(project.target))
    try:
        refit = partial(fit, dataset=dataset, registry=installed(), progress=show_progress)
        project = _with_points(refit(project), arguments, refit)
    except NothingSelected as error:
        raise ScoreDeskError(f"{error} Nothing is saved. See --force-in.") from error
    model = current_model(project)
    save(project, dataset, file, show_progress)
    worth = worth_of_variables(project, dataset, show_progress) if arguments.worth else None
    (print_fit_as_json if arguments.json else print_fit)(project, worth)
    for notice in model.notices:
        tell(notice)
    before, after = saved.policy.cutoff, project.policy.cutoff
    if arguments.cutoff is None and after not in (None, before):
        tell(f"The cut-off moved with the scale, from {before:.12g} to {after:.12g}.")
    if len(project.candidates) > 1:
        tell(f"This is {standing_of(project)}. See `scoredesk models`.")
    tell(f"Saved {arguments.project}")


def _with_settings(project: "Project", arguments: Namespace) -> "Project":
    from scoredesk.model.choices import SETTINGS, with_choices
    from scoredesk.project.inherited_bins import to_refit

    project = to_refit(project)
    if arguments.reset:
        project = replace(project, selection=Selection(), scaling=Scaling(), policy=Policy())
    if arguments.all:
        included = [name for name in project.predictors if project.variables[name].included]
        project = with_choices(project, force_in=included)
    names = (*SETTINGS, "force_in", "force_out", "automatic")
    given = {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
    if arguments.score_range is not None:
        given["score_range"] = read_range(arguments.score_range)
    return with_choices(project, **given)


def _with_points_freed(project: "Project", names: list[str]) -> "Project":
    """Before any fit, which those points might make impossible."""
    from scoredesk.jobs.fixed_points import free_points
    from scoredesk.project.change_log import logged

    for name in names:
        freed = free_points(project, name, range(_bins_of(project, name).size))
        project = logged(project, freed, "free points")
    return project


def _bins_of(project: "Project", name: str) -> "Bins":
    if (binning := project.variable(name).binning) is None:
        raise ScoreDeskError(f"{name!r} has no bins.")
    return binning.bins


def _with_points(
    fitted: "Project", arguments: Namespace, refit: "Callable[[Project], Project]"
) -> "Project":
    """Each bin's points are read on the card as the earlier ones have left it."""
    from scoredesk.api.arguments import bin_number
    from scoredesk.core.decimals import read_number
    from scoredesk.jobs.fixed_points import fix_points
    from scoredesk.project.change_log import logged

    for name, label, points in arguments.fix_points:
        index = bin_number(_bins_of(fitted, name), label)
        fixed = fix_points(fitted, name, index, read_number(points), arguments.reason)
        fitted = refit(logged(fitted, fixed, "fix points"))
    return fitted

"""Infer the outcomes of declined applicants, and fit the model again with them."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import ScoringOptions

if TYPE_CHECKING:
    from scoredesk.model.inference_review import BadRates, InferenceReview
    from scoredesk.project.rejects import InferenceSettings
    from scoredesk.project.state import Project

_SETTINGS = ("method", "factor", "accept_rate", "cutoff", "seed", "keep")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Without REJECTS, --value or --blank, the rejects are the same as last time."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add("rejects", type=Path, nargs="?", metavar="REJECTS", help="a file of declined applicants")
    add("--value", action="append", default=[], help="a target value that marks a reject")
    add("--blank", action="store_true", help="a blank target marks a reject")
    add("--method", choices=("fuzzy", "parcelling", "cutoff"), help="(default: fuzzy)")
    add("--factor", type=float, metavar="X", help="times a reject's odds of bad (default: 2)")
    add("--accept-rate", type=float, metavar="F", help="the true one (default: as weighted)")
    add("--cutoff", type=float, metavar="SCORE", help="for cutoff: riskier rejects are bad")
    add("--seed", type=int, metavar="N", help="for parcelling (default: 1)")
    add("--keep", action="append", metavar="COL", help="use it though rejects seem to lack it")
    add("--name", help="the model to fit (default: the champion); a new name starts as its copy")
    add("--remove", action="store_true", help="go back to the accepts alone, and fit again")
    add("--reason", default="", help="for the change log")
    add("--json", action="store_true", help="print one JSON object")
    add_read_arguments(parser, ScoringOptions)


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs.fit import fit
    from scoredesk.jobs.open import open_data
    from scoredesk.jobs.rejects import WantedRejects, infer_rejects, remove_inference
    from scoredesk.jobs.save import save
    from scoredesk.model.inference_review import review_inference
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.candidates import for_use, model_to_fit
    from scoredesk.project.change_log import logged, with_step_reason
    from scoredesk.project.freshness import current_model

    file, settings = ProjectFile(arguments.project), _settings(arguments)
    before = for_use(file.load())
    before = before if arguments.name is None else model_to_fit(before, arguments.name)
    dataset = open_data(before)
    if arguments.remove:
        project = fit(remove_inference(before), dataset, installed(), show_progress)
        action, notices = "remove reject inference", current_model(project).notices
    else:
        options = read_options(arguments, ScoringOptions)
        wanted = WantedRejects(arguments.rejects, options, arguments.value, arguments.blank)
        found = infer_rejects(before, dataset, installed(), wanted, settings, show_progress)
        project, action = found.project, "infer rejects"
        notices = (*found.notices, *current_model(project).notices)
    project = with_step_reason(before, logged(before, project, action), arguments.reason)
    save(project, dataset, file)
    if project.inference is not None:
        review = review_inference(project, dataset)
        (_print_json if arguments.json else _print)(project, review)
    for notice in notices:
        tell(notice)
    tell(f"Saved {arguments.project}")


def _settings(arguments: Namespace) -> "InferenceSettings":
    from scoredesk.project.rejects import InferBy, InferenceSettings

    given = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    if arguments.remove and (given or arguments.rejects or arguments.value or arguments.blank):
        raise ScoreDeskError("--remove takes neither rejects nor their settings.")
    method, keep = InferBy(given.pop("method", InferBy.FUZZY)), tuple(given.pop("keep", ()))
    return replace(InferenceSettings(method, keep=keep), **given)


def _print(project: "Project", review: "InferenceReview") -> None:
    from scoredesk.project.freshness import current_model

    def lines(rates: "BadRates") -> list[list[str]]:
        return [
            [label, *(column.style.write(column.values[at]) for column in rates.columns)]
            for at, label in enumerate(rates.labels)
        ]

    bands = review.bands
    print(f"{review.inference.settings}, on {project.rejects}\n")
    header = ["Accepts-only score", *(column.title for column in bands.columns)]
    print_table(header, lines(bands) + lines(bands.total))
    print(f"\nThe new card has {', '.join(current_model(project).names)}.")


def _print_json(project: "Project", review: "InferenceReview") -> None:
    from dataclasses import asdict

    from scoredesk.project.freshness import current_model

    def records(rates: "BadRates") -> list[dict[str, object]]:
        return [
            {"label": label, **{column.key: column.values[at] for column in rates.columns}}
            for at, label in enumerate(rates.labels)
        ]

    model = current_model(project)
    print_json(
        {
            "settings": asdict(review.inference.settings),
            "total": records(review.bands.total)[0],
            "bands": records(review.bands),
            "variables": {name: records(review.bins(project, name)) for name in model.names},
            "gaps": list(map(asdict, review.inference.gaps)),
            "notices": model.notices,
        }
    )

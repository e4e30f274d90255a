"""Compare every installed binner, and any hand-made bins, on each variable of a project."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from scoredesk.cli.output import print_json, print_table, show_progress, tell


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add("--variable", action="append", metavar="COL", help="only this one; repeatable")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    from scoredesk.binning.evidence.binners import compare_on_variables
    from scoredesk.binning.evidence.study import Study
    from scoredesk.core.bin_stats import STRENGTH_NAMES
    from scoredesk.io.project_file import load_project
    from scoredesk.jobs.bin import bin_waiting
    from scoredesk.jobs.open import open_data
    from scoredesk.plugin_host.registry import installed
    from scoredesk.runtime.waiting import watched

    saved = load_project(arguments.project)
    dataset = open_data(saved)
    with watched():
        project = bin_waiting(saved, dataset, installed(), show_progress)
    strength = STRENGTH_NAMES[dataset.assignment(project).outcome.kind]
    names = arguments.variable or project.ranked(project.predictors)
    studies = [Study(project, dataset, installed(), name) for name in names]
    with watched():
        found = dict(zip(names, compare_on_variables(studies, show_progress), strict=True))
    if sample := dataset.which_rows(project):
        tell(f"The held-out figures are of {sample}.")
    for name, trials in found.items():
        for trial in trials:
            if trial.failure:
                tell(f"{name}: {trial.failure}")
    if arguments.json:
        records = [{"name": n, "binners": [t.record for t in found[n]]} for n in found]
        print_json({"strength": strength, "variables": records})
    else:
        header = ["Variable", "Binner", "Bins", f"Training {strength}", f"Held-out {strength}"]
        rows = [[name, trial.binner, *trial.texts] for name in found for trial in found[name]]
        print_table([*header, "Time"], rows, left=2)

"""Score a data file: its own columns, plus score and probability."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from scoredesk.cli.output import print_table, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.cli.reasons import add_reasons_flag
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import ScoringOptions


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project with a model")
    add("data", type=Path, metavar="DATA", help="the rows to score")
    add("-o", "--output", type=Path, metavar="OUT", help="a .csv, .tsv or .parquet file")
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--points", action="store_true", help="add each variable's points")
    add("--bins", action="store_true", help="add the name or label of each variable's bin")
    add_reasons_flag(parser)
    add("--decision", action="store_true", help="add approve or decline, by the project's cut-off")
    add("--grade", action="store_true", help="add the rating grade")
    add("--psi", action="store_true", help="print the file's PSI against the training sample")
    add_read_arguments(parser, ScoringOptions)


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import load_project
    from scoredesk.io.tables.cells import counted
    from scoredesk.jobs.score import score_file
    from scoredesk.jobs.stability import stability_of
    from scoredesk.model.scoring import ScoreColumns
    from scoredesk.project.candidates import champion_notices, for_use

    if arguments.output is None and not arguments.psi:
        raise ScoreDeskError("Give -o OUT for the scores, or --psi for the stability alone.")
    extras = ScoreColumns(
        arguments.points, arguments.reasons, arguments.decision, arguments.bins, arguments.grade
    )
    if arguments.output is None and extras != ScoreColumns():
        raise ScoreDeskError(
            "--points, --bins, --reasons, --grade and --decision add columns, so they need -o OUT."
        )
    saved, options = load_project(arguments.project), read_options(arguments, ScoringOptions)
    project = for_use(saved, arguments.model)
    for notice in champion_notices(saved, arguments.model):
        tell(notice)
    told: tuple[str, ...] = ()
    if arguments.output is not None:
        scored = score_file(
            project, arguments.data, arguments.output, extras, options, show_progress
        )
        told = scored.notices
        for notice in told:
            tell(notice)
        tell(f"Scored {counted(scored.rows, 'row')} into {arguments.output}")
    if arguments.psi:
        found = stability_of(project, arguments.data, options, progress=show_progress)
        for note in found.notes:
            if note not in told:
                tell(note)
        shifts = (found.score, *found.variables)
        rows = [
            [one.name, one.reading, f"{one.psi:.4f}", "smoothed" if one.smoothed.any() else ""]
            for one in shifts
        ]
        print_table(["Variable", "Reading", "PSI", ""], rows, left=2)

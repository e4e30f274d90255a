"""Score a data file or a table: its own columns, plus score and probability."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_table, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.cli.reasons import add_reasons_flag
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import ReadOptions, ScoringOptions

if TYPE_CHECKING:
    from scoredesk.jobs.score import ScoredFile
    from scoredesk.model.scoring import ScoreColumns
    from scoredesk.project.state import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project with a model")
    add("data", metavar="DATA", help="the rows to score: a file, or a table of the --engine")
    add("-o", "--output", type=Path, metavar="OUT", help="a .csv, .tsv or .parquet file")
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--points", action="store_true", help="add each variable's points")
    add("--bins", action="store_true", help="add the name or label of each variable's bin")
    add_reasons_flag(parser)
    add("--decision", action="store_true", help="add approve or decline, by the project's cut-off")
    add("--grade", action="store_true", help="add the rating grade")
    add("--psi", action="store_true", help="print the file's PSI against the training sample")
    add_read_arguments(parser, ScoringOptions)

    add = parser.add_argument_group("data that stays where it lies").add_argument
    add("--engine", metavar="duckdb|ADDRESS", help="where DATA lies: PostgreSQL or Spark")
    add("--into", metavar="TABLE", help="in place of -o, make this table there")
    add("--replace", action="store_true", help="replace a table that has the name of --into")


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import load_project
    from scoredesk.io.tables.cells import counted
    from scoredesk.jobs.later_sources import later_source
    from scoredesk.jobs.score import score_file
    from scoredesk.jobs.stability import stability_of
    from scoredesk.model.scoring import ScoreColumns
    from scoredesk.project.candidates import champion_notices, for_use

    output = arguments.output or arguments.into
    if arguments.engine is None and (arguments.into is not None or arguments.replace):
        raise ScoreDeskError("--into and --replace need an --engine.")
    if output is None and not arguments.psi:
        raise ScoreDeskError("Give -o OUT for the scores, or --psi for the stability alone.")
    extras = ScoreColumns(
        arguments.points, arguments.reasons, arguments.decision, arguments.bins, arguments.grade
    )
    if output is None and extras != ScoreColumns():
        raise ScoreDeskError(
            "--points, --bins, --reasons, --grade and --decision add columns, so they need -o OUT."
        )
    saved, options = load_project(arguments.project), read_options(arguments, ScoringOptions)
    project = for_use(saved, arguments.model)
    for notice in champion_notices(saved, arguments.model):
        tell(notice)
    told: tuple[str, ...] = ()
    if output is not None:
        if arguments.engine is None:
            scored = score_file(
                project, Path(arguments.data), output, extras, options, show_progress
            )
        else:
            scored = _score_table(arguments, project, extras, options)
        told = scored.notices
        for notice in told:
            tell(notice)
        tell(f"Scored {counted(scored.rows, 'row')} into {output}")
    if arguments.psi:
        data = later_source(arguments.data, arguments.engine)
        found = stability_of(project, data, options, progress=show_progress)
        for note in found.notes:
            if note not in told:
                tell(note)
        shifts = (found.score, *found.variables)
        rows = [
            [one.name, one.reading, f"{one.psi:.4f}", "smoothed" if one.smoothed.any() else ""]
            for one in shifts
        ]
        print_table(["Variable", "Reading", "PSI", ""], rows, left=2)


def _score_table(
    arguments: Namespace, project: "Project", extras: "ScoreColumns", options: ReadOptions
) -> "ScoredFile":
    from scoredesk.engines.engine import TableExists
    from scoredesk.jobs.score_table import Destination, score_table

    where = arguments.data, arguments.engine
    to = Destination(arguments.output, arguments.into, arguments.replace)
    try:
        return score_table(project, *where, to, extras, options, progress=show_progress)
    except TableExists as error:
        raise TableExists(f"{error} Choose another name, or add --replace.") from error

"""Exporting a project: the one call behind the window, the command line and Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.exports import checks
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.exports.html import write_html
from scoredesk.exports.pmml import write_pmml
from scoredesk.exports.pmml_reader import pmml_runner
from scoredesk.exports.python import python_runner, write_python
from scoredesk.exports.raw_cells import CardInputs, card_inputs
from scoredesk.exports.rules import Rules, Runner, card_rules
from scoredesk.exports.sql import write_sql
from scoredesk.exports.sql_engines import sql_engine, sql_runner
from scoredesk.exports.workbook import write_workbook
from scoredesk.io import is_project
from scoredesk.io.atomic import replacing
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.open import open_data
from scoredesk.model.card import Scorecard, current_card
from scoredesk.project.state import Project
from scoredesk.report.build import build_report, stamp
from scoredesk.report.conventions import conventions, input_rules, input_type, scale_conventions
from scoredesk.report.overrides import fallback_notes, override_notes
from scoredesk.report.test_cases import edge_values
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Exported:
    """`checked` says what was run and that it matched. `notices` need the analyst's attention."""

    path: Path
    checked: str = ""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Language:
    """How a card is written as code, and how that code is run to check it."""

    write: Callable[[Scorecard, Sequence[Rules], Sequence[str]], str]
    runner: Callable[[str], Runner]
    what_is_run: str


_REPORT_WRITERS = {"html": write_html, "xlsx": write_workbook}


def export(
    project: Project,
    dataset: Dataset | None,
    request: Request,
    path: Path,
    progress: Progress = no_progress,
) -> Exported:
    """Write one export whole, or leave `path` as it was. `dataset` is None if the data is gone."""
    data = project.data.path
    if data is not None and path.exists() and Path(data).exists() and path.samefile(data):
        raise ScoreDeskError(f"{path} is the project's own data: choose another name.")
    if is_project(path) or is_project(path.resolve()):
        raise ScoreDeskError(f"{path} is a project's name: choose another for the export.")
    if FORMATS[request.format].scores:
        text, done = _checked_code(project, dataset, request, path, progress)
        content = text.encode()
    else:
        report = build_report(project, dataset, bins_only=request.bins_only, progress=progress)
        content, done = _REPORT_WRITERS[request.format](report, progress), Exported(path)
    progress(0, 0)  # the last chance to cancel
    with replacing(path) as draft:
        draft.write_bytes(content)
    return done


def export_saved(
    project: Project,
    source: Path | None,
    request: Request,
    path: Path,
    progress: Progress = no_progress,
    read: Callable[[Project], Dataset] = open_data,
) -> Exported:
    """Export the project that was read from `source`, with its data if that can still be had."""
    if source is not None and path.exists() and source.exists() and path.samefile(source):
        raise ScoreDeskError(f"{path} is the project itself: choose another name.")
    dataset, missing = None, []
    try:
        dataset = read(project)
    except ScoreDeskError as error:
        missing = [f"Exported without the data. {error}"]
    done = export(project, dataset, request, path, progress)
    return replace(done, notices=(*missing, *done.notices))


def code_for(project: Project, dataset: Dataset | None, request: Request) -> str:
    """The text of an export that scores, not yet checked."""
    variables = _variables(project, card_inputs(project, dataset), request)
    return _written(project, variables, request, ())


def _variables(project: Project, data: CardInputs, request: Request) -> list[Rules]:
    variables = card_rules(current_card(project), data.inputs, clean_numbers=request.clean_numbers)
    if request.format == "sql" and request.dialect == "mysql":  # where no name ends in a space
        return [replace(rules, header=rules.header.rstrip()) for rules in variables]
    return variables


def _written(
    project: Project, variables: Sequence[Rules], request: Request, findings: Sequence[str]
) -> str:
    card = current_card(project)
    assert project.target is not None
    columns = [
        f"{rules.header!r} ({'duration, in days' if rules.days else input_type(one.bins)})"
        for rules, one in zip(variables, card.characteristics, strict=True)
    ]
    expected = input_rules(clean_numbers=request.clean_numbers)
    topics = {
        "Conventions": [
            *conventions(project.target, fallback_notes(project)),
            *override_notes(project, card.names),
            *scale_conventions(card),
        ],
        "Expected input": [f"The columns are {', '.join(columns)}.", *expected],
        "Checks": list(findings),
    }
    notes = [f"Scorecard. {stamp(project)}"]
    for title, lines in topics.items():
        notes += ["", f"{title}:", *(f"- {line}" for line in lines)] if lines else []
    return _language(project, request).write(card, variables, notes)


def _language(project: Project, request: Request) -> _Language:
    if request.format == "sql":
        columns = list(project.variables)
        return _Language(
            lambda card, variables, notes: write_sql(card, variables, notes, request, columns),
            lambda text: sql_runner(text, request.dialect),
            f"the query {sql_engine(request.dialect)}",
        )
    if request.format == "python":
        return _Language(write_python, python_runner, "the Python module")
    if request.format == "pmml":
        return _Language(write_pmml, pmml_runner, "the PMML in ScoreDesk's own reader")
    raise NotImplementedError(f"The format {request.format!r} has no writer.")


def _checked_code(
    project: Project, dataset: Dataset | None, request: Request, path: Path, progress: Progress
) -> tuple[str, Exported]:
    card, data = current_card(project), card_inputs(project, dataset)
    progress(0, 0)
    variables = _variables(project, data, request)
    edges = {one.name: edge_values(one.bins) for one in card.characteristics}
    trials = checks.made_up_trials(
        variables, data.inputs, edges, typed_fields=request.format == "pmml"
    )
    tried = f"{sum(map(len, edges.values())):,} boundary, missing, special and unseen cases"
    if dataset is not None:
        trials += checks.own_trials(variables, data.inputs)
        if request.format == "sql" and request.dialect in ("duckdb", "spark"):  # which read Parquet
            trials.append(checks.tick_trial(variables, data.inputs))
        left_out = f" (not the {data.sealed:,} sealed)" if data.sealed else ""
        tried = f"the cells of the project's {counted(data.rows, 'row')}{left_out} and {tried}"
    language = _language(project, request)
    checked = f"Ran {language.what_is_run}, for {tried}. Every score matched the card."
    # The text that says so is itself the one that is run.
    text = _written(project, variables, request, (checked, *data.notices))
    run, batches = language.runner(text), list(checks.batches(card, trials))
    for done, batch in enumerate(batches):
        progress(done, len(batches))
        checks.verify(run, card, [rules.header for rules in variables], batch)
    return text, Exported(path, checked, data.notices)

"""Exporting a project: the one call behind the window, the command line and Python."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.exports import checks
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.exports.formula_checks import FormulaChecks
from scoredesk.exports.formula_program import card_program
from scoredesk.exports.html import write_html
from scoredesk.exports.pmml import write_pmml
from scoredesk.exports.pmml_reader import pmml_runner
from scoredesk.exports.python import python_runner, write_python
from scoredesk.exports.raw_cells import CardInputs, card_inputs
from scoredesk.exports.rules import Rules, Runner, variable_rules
from scoredesk.exports.sql import write_sql
from scoredesk.exports.sql_engines import sql_engine, sql_runner
from scoredesk.exports.steps.program import Program
from scoredesk.exports.workbook import write_workbook
from scoredesk.io import is_project
from scoredesk.io.atomic import replacing
from scoredesk.io.cards.description import ABOUT, SHEET, describe, with_description
from scoredesk.io.tables.cells import counted
from scoredesk.jobs.open import open_data
from scoredesk.model.card import Scorecard, current_card
from scoredesk.model.inherited import GivenCard, given_card
from scoredesk.project.freshness import current_model
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.state import Project
from scoredesk.report.build import build_report, stamp
from scoredesk.report.content import Report, Section
from scoredesk.report.conventions import conventions, input_rules, input_type, scale_conventions
from scoredesk.report.expected_input import formula_notes, formula_rules
from scoredesk.report.formula_cases import FormulaCases
from scoredesk.report.inherited import inherited_conventions
from scoredesk.report.overrides import fallback_notes, override_notes
from scoredesk.report.test_cases import edge_values
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Table


@dataclass(frozen=True)
class Exported:
    """`checked` says what was run and that it matched. `notices` need the analyst's attention."""

    path: Path
    checked: str = ""
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Language:
    """How a card is written as code, and how that code is run to check it."""

    write: Callable[[Scorecard, Sequence[Rules], Sequence[str], Program], str]
    runner: Callable[[str], Runner]
    what_is_run: str


@dataclass(frozen=True)
class _Code:
    """A card before it is spelt in any language."""

    variables: Sequence[Rules]
    program: Program
    described: GivenCard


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
        model = None if request.bins_only else project.model
        if request.format == "xlsx" and model and model.kind is Kind.BINARY and model.terms:
            report = _with_description(report, project, dataset)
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
        dataset = read(project) if project.data.rows else None
    except ScoreDeskError as error:
        missing = [f"Exported without the data. {error}"]
    done = export(project, dataset, request, path, progress)
    return replace(done, notices=(*missing, *done.notices))


def code_for(project: Project, dataset: Dataset | None, request: Request) -> str:
    """The text of an export that scores, not yet checked."""
    return _written(project, _code(project, card_inputs(project, dataset), request), request, ())


def _code(project: Project, data: CardInputs, request: Request) -> _Code:
    card, formulas = current_card(project), current_model(project).formulas
    clean = request.clean_numbers
    program, computed = card_program(card, formulas, data.formula_inputs, clean_numbers=clean)
    variables = [
        computed.get(one.name) or variable_rules(one, data.inputs[one.name], clean_numbers=clean)
        for one in card.characteristics
    ]
    if request.format == "sql" and request.dialect == "mysql":  # where no name ends in a space
        variables = [replace(rules, header=rules.header.rstrip()) for rules in variables]
        readings = {n: replace(r, header=r.header.rstrip()) for n, r in program.readings.items()}
        program = replace(program, readings=readings)
    return _Code(variables, program, _described(project, data))


def _written(project: Project, code: _Code, request: Request, findings: Sequence[str]) -> str:
    card, formulas = current_card(project), current_model(project).formulas
    kinds = [
        (rules, rules.header, input_type(one.bins))
        for rules, one in zip(code.variables, card.characteristics, strict=True)
        if rules.computed is None
    ]
    read = [
        (reading.rules, reading.header, formulas.inputs[name].type.value)
        for name, reading in code.program.readings.items()
    ]
    columns = [
        f"{header!r} ({'duration, in days' if rules and rules.days else kind})"
        for rules, header, kind in (*kinds, *read)
    ]
    expected = *input_rules(clean_numbers=request.clean_numbers), *formula_rules(formulas)
    topics = {
        "Conventions": [*_conventions(project), *scale_conventions(card)],
        "Expected input": [f"The columns are {', '.join(columns)}.", *expected],
        "Derived variables, which this code computes": formula_notes(formulas),
        "Checks": list(findings),
    }
    notes = [f"Scorecard. {stamp(project)}"]
    for title, lines in topics.items():
        notes += ["", f"{title}:", *(f"- {line}" for line in lines)] if lines else []
    text = _language(project, request).write(card, code.variables, notes, code.program)
    return with_description(text, request.format, code.described)


def _conventions(project: Project) -> list[str]:
    model = current_model(project)
    if model.inherited:
        return inherited_conventions(project)
    assert project.target is not None
    general = conventions(project.target, fallback_notes(project))
    return [*general, *override_notes(project, model.names)]


def _described(project: Project, data: CardInputs) -> GivenCard:
    """With its columns read as the code reads them, which leaves out what only sealed rows hold."""
    schema: dict[str, ColumnSchema | None] = {n: one.rule.schema for n, one in data.inputs.items()}
    return given_card(project, schema | {n: one.schema for n, one in data.formula_inputs.items()})


def _with_description(report: Report, project: Project, dataset: Dataset | None) -> Report:
    lines = describe(_described(project, card_inputs(project, dataset)), "")
    packed = Table(SHEET, SHEET, (ABOUT,), tuple((line,) for line in lines))
    return replace(report, sections=(*report.sections, Section(SHEET, "", (packed,), (), False)))


def _language(project: Project, request: Request) -> _Language:
    if request.format == "sql":
        columns = list(project.variables)
        return _Language(
            lambda card, variables, notes, program: write_sql(
                card, variables, notes, request, columns, program
            ),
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
    code = _code(project, data, request)
    trials, made_up = _trials(project, dataset, data, code, request)
    tried = f"{made_up:,} boundary, missing, special and unseen cases"
    if dataset is not None:
        left_out = f" (not the {data.sealed:,} sealed)" if data.sealed else ""
        tried = f"the cells of the project's {counted(data.rows, 'row')}{left_out} and {tried}"
    language = _language(project, request)
    checked = f"Ran {language.what_is_run}, for {tried}. Every score matched the card."
    # The text that says so is itself the one that is run.
    text = _written(project, code, request, (checked, *data.notices))
    run, batches = language.runner(text), list(checks.batches(trials))
    for done, batch in enumerate(batches):
        progress(done, len(batches))
        checks.verify(run, card, batch)
    return text, Exported(path, checked, data.notices)


def _trials(
    project: Project, dataset: Dataset | None, data: CardInputs, code: _Code, request: Request
) -> tuple[list[checks.Trial], int]:
    """What the code is run on, and how many of the cases are made up."""
    card, typed_fields = current_card(project), request.format == "pmml"
    lone = [
        checks.Lone(rules, data.inputs[one.name], one.points)
        for rules, one in zip(code.variables, card.characteristics, strict=True)
        if rules.computed is None
    ]
    trials = checks.made_up_trials(lone, typed_fields=typed_fields)
    made_up = sum(len(edge_values(one.source.bins)) for one in lone)
    if dataset is not None:
        trials += checks.own_trials(lone)
        if request.format == "sql" and request.dialect in ("duckdb", "spark"):  # which read Parquet
            trials.append(checks.tick_trial(lone))
    if not data.formula_inputs:
        return trials, made_up
    cases = FormulaCases(card, current_model(project).formulas)
    joined = FormulaChecks(cases, data.formula_inputs, code.program)
    rows = joined.made_up(typed_fields=typed_fields)
    if dataset is not None:
        rows.append(joined.own(dataset.frame, ~dataset.sealed_in_frame(project)))
    rows += [rows[0].part(0, 0)] * (len(trials) - len(rows))
    pairs = zip(trials, rows, strict=True)
    return [[*trial, cells] for trial, cells in pairs], made_up + len(joined.rows)

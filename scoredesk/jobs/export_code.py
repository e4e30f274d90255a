"""A model as scoring code, which is run against ScoreDesk's own scoring before it is given out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from scoredesk.core.model_settings import Scaling
from scoredesk.data.dataset import Dataset
from scoredesk.exports import checks
from scoredesk.exports.formats import Request
from scoredesk.exports.formula_checks import FormulaChecks
from scoredesk.exports.formula_program import model_program
from scoredesk.exports.mixed_rows import mixed_trial
from scoredesk.exports.notes import code_notes, what_matched
from scoredesk.exports.outputs import CardOutputs, Outputs, outputs_of
from scoredesk.exports.pmml import write_pmml
from scoredesk.exports.pmml_reader import pmml_runner
from scoredesk.exports.python import python_runner, write_python
from scoredesk.exports.raw_cells import CardInputs, card_inputs
from scoredesk.exports.rules import Rules, Runner, variable_rules
from scoredesk.exports.sql import write_sql
from scoredesk.exports.sql_engines import sql_engine, sql_runner
from scoredesk.exports.steps.program import Program
from scoredesk.exports.verdicts import verify
from scoredesk.io.cards.description import with_description
from scoredesk.io.tables.cells import counted
from scoredesk.model.card import Characteristic, Scorecard
from scoredesk.model.inherited import GivenCard, given_card
from scoredesk.model.scoring import Scorer
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.state import Project
from scoredesk.report.formula_cases import FormulaCases
from scoredesk.report.test_cases import edge_values
from scoredesk.runtime.parallel import Progress, map_columns


@dataclass(frozen=True)
class CheckedCode:
    """`checked` says what was run and that it matched."""

    text: str
    checked: str
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Language:
    """How a model is written as code, and how that code is run to check it."""

    write: Callable[[Outputs, Sequence[Rules], Sequence[str], Program], str]
    runner: Callable[[str], Runner]
    what_is_run: str


@dataclass(frozen=True)
class _Code:
    """A model before it is spelt in any language, and the scorer that it must agree with."""

    outputs: Outputs
    scorer: Scorer
    data: CardInputs
    variables: Sequence[Rules]
    program: Program


def code_for(project: Project, dataset: Dataset | None, request: Request) -> str:
    """The text of an export that scores, not yet checked."""
    return _written(project, _code(project, dataset, request), request, ())


def checked_code(
    project: Project, dataset: Dataset | None, request: Request, progress: Progress
) -> CheckedCode:
    code = _code(project, dataset, request)
    data, outputs, names = code.data, code.outputs, code.outputs.names
    progress(0, 0)
    trials, made_up = _trials(project, dataset, code, request)
    tried = f"{made_up:,} boundary, missing, special and unseen cases"
    if dataset is not None and (sample := dataset.which_rows(project)):
        left_out = " (not its sealed ones)" if data.sealed else ""
        tried = f"the cells of {sample}{left_out} and {tried}"
    elif dataset is not None:
        left_out = f" (not the {data.sealed:,} sealed)" if data.sealed else ""
        tried = f"the cells of the project's {counted(data.rows, 'row')}{left_out} and {tried}"
    # The data's own cells prove how each is read, which a card's score shows as well as the rest.
    on_data = names[:1] if isinstance(outputs, CardOutputs) else names
    work = [(names, batch) for batch in checks.batches(trials[:2])]
    work += [(on_data, batch) for batch in checks.batches(trials[2:])]
    mixed = mixed_trial(trials[0], outputs) if names != ["score"] else []
    work += [(names, mixed)] if mixed else []
    language = _language(project, request, outputs)
    checked = f"Ran {language.what_is_run}, for {tried}. {what_matched(outputs, mixed)}"
    notices = data.notices
    if isinstance(outputs, CardOutputs) and outputs.extras.reasons:
        notices += tuple(outputs.reasons.notices)
    # The text that says so is itself the one that is run.
    text = _written(project, code, request, (checked, *notices))
    run = language.runner(text)
    rows = max(len(batch[0]) for _, batch in work)
    map_columns(lambda part: verify(run, code.scorer, *part), work, rows, progress)
    return CheckedCode(text, checked, notices)


def described(project: Project, data: CardInputs) -> GivenCard:
    """With its columns read as the code reads them, which leaves out what only sealed rows hold."""
    schema: dict[str, ColumnSchema | None] = {n: one.rule.schema for n, one in data.inputs.items()}
    return given_card(project, schema | {n: one.schema for n, one in data.formula_inputs.items()})


def _code(project: Project, dataset: Dataset | None, request: Request) -> _Code:
    outputs, scorer = outputs_of(project, request)
    data, clean = card_inputs(project, dataset), request.clean_numbers
    program, computed = model_program(scorer.model, data.formula_inputs, clean_numbers=clean)
    variables = [
        computed.get(name) or variable_rules(name, data.inputs[name], clean_numbers=clean)
        for name in scorer.model.names
    ]
    if request.format == "sql" and request.dialect == "mysql":  # where no name ends in a space
        variables = [replace(rules, header=rules.header.rstrip()) for rules in variables]
        readings = {n: replace(r, header=r.header.rstrip()) for n, r in program.readings.items()}
        program = replace(program, readings=readings)
    return _Code(outputs, scorer, data, variables, program)


def _written(project: Project, code: _Code, request: Request, findings: Sequence[str]) -> str:
    parts = code.outputs, code.variables
    notes = code_notes(project, *parts, code.program, request, findings)
    text = _language(project, request, code.outputs).write(*parts, notes, code.program)
    if not isinstance(code.outputs, CardOutputs):
        return text
    return with_description(text, request.format, described(project, code.data))


def _language(project: Project, request: Request, outputs: Outputs) -> _Language:
    if request.format == "sql":
        columns = list(request.columns or project.variables)
        return _Language(
            lambda outputs, variables, notes, program: write_sql(
                outputs, variables, notes, request, columns, program
            ),
            lambda text: sql_runner(text, request.dialect, len(outputs.names)),
            f"the query {sql_engine(request.dialect)}",
        )
    if request.format == "python":
        return _Language(write_python, python_runner, "the Python module")
    if request.format == "pmml":
        return _Language(write_pmml, pmml_runner, "the PMML in ScoreDesk's own reader")
    raise NotImplementedError(f"The format {request.format!r} has no writer.")


def _card_for_cases(code: _Code) -> Scorecard:
    """The cases depend only on the bins, so a model without points lends its own to a card."""
    if isinstance(code.outputs, CardOutputs):
        return code.outputs.card
    terms = code.scorer.model.terms
    return Scorecard(tuple(Characteristic(one, (0.0,) * one.bins.size) for one in terms), Scaling())


def _trials(
    project: Project, dataset: Dataset | None, code: _Code, request: Request
) -> tuple[list[checks.Trial], int]:
    """What the code is run on, and how many cases are made up. Those are in the first two."""
    data, model, typed_fields = code.data, code.scorer.model, request.format == "pmml"
    lone = [
        checks.Lone(rules, data.inputs[rules.name])
        for rules in code.variables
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
    cases = FormulaCases(_card_for_cases(code), model.formulas)
    joined = FormulaChecks(cases, data.formula_inputs, code.program)
    rows = joined.made_up(typed_fields=typed_fields)
    if dataset is not None:
        rows.append(joined.own(dataset.frame, ~dataset.sealed_in_frame(project)))
    rows += [rows[0].part(0, 0)] * (len(trials) - len(rows))
    pairs = zip(trials, rows, strict=True)
    return [[*trial, cells] for trial, cells in pairs], made_up + len(joined.rows)

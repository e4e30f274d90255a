"""A model as one SELECT."""

import re
from collections.abc import Sequence

from sqlglot import exp

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.exports.formats import DIALECTS, Request, usual_name_case
from scoredesk.exports.outputs import CardOutputs, Outputs
from scoredesk.exports.rules import Rules, commented, unused_names
from scoredesk.exports.sql_cells import ALIAS, Cell
from scoredesk.exports.sql_dialects import SPOKEN
from scoredesk.exports.sql_query import select
from scoredesk.exports.sql_results import SqlResults
from scoredesk.exports.sql_text import postgres_name
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.sql_forms import Shape
from scoredesk.exports.steps.to_sql import SqlSteps

_LONGEST_IN_POSTGRES = 63  # bytes, after which it cuts a name short
_AS_TYPED = str.maketrans({"–": "-", "²": "^2"})
# Stands for a line break within a name while the lines of the query are indented.
_BREAK_IN_A_NAME = "\ud800"


def write_sql(
    outputs: Outputs,
    variables: Sequence[Rules],
    notes: Sequence[str],
    request: Request,
    columns: Sequence[str],
    program: Program = NO_STEPS,
) -> str:
    """The table's own columns and the outputs. `columns` are those that it is known to have."""
    dialect, headers = request.dialect, program.headers(variables)
    folded = [name.casefold() for name in headers]
    if alike := [name for name in headers if folded.count(name.casefold()) > 1]:
        raise ScoreDeskError(f"SQL cannot tell the columns {listed(alike)} apart: rename one.")
    if dialect == "bigquery" and (dotted := [name for name in headers if "." in name]):
        raise ScoreDeskError(f"BigQuery allows no dot in a column's name: rename {listed(dotted)}.")

    def column(header: str) -> str:
        # Qualified, because SQLite reads a bare quoted name that it cannot find as text.
        return f"{ALIAS}.{_name(header, request)}"

    taken = [*columns, *headers]
    steps = SqlSteps(program, dialect, column, taken)
    cells = [Cell(rules, str, SPOKEN[dialect], column(rules.header)) for rules in variables]
    results, names = SqlResults(outputs, cells, steps, taken), _added(outputs, dialect, taken)
    plain_name = re.compile("[a-z][a-z0-9_]*").fullmatch
    spelt = [name if plain_name(name) else _name(name, request) for name in names]
    query = select(
        dict(zip(spelt, results.values, strict=True)),
        [*steps.stages(len(results.stages)), *results.stages],
        steps.forms,
        _table(request),
        request.table.split(".")[-1].strip(),
    )
    added = f"{names[0]}, which is" if len(names) == 1 else f"then {', '.join(names)}. The first is"
    own = [
        "",
        f"This {DIALECTS[dialect]} query gives every column of the table, and {added} null for a "
        f"row that gets no {outputs.names[0]}. Names are quoted, so their letter case must be as "
        "the database holds it. Letters outside ASCII are given by their Unicode numbers.",
    ]
    if any(rules.format for rules in variables):
        own.append(
            "Each variable's column is read by one CASE. For numbers, it first sets aside text "
            "that is no number, and then tries the cuts. For a percent sign, 83.7e-2 is 0.837."
        )
    if steps.names:
        own.append(
            "The first stages read each column that a formula needs, and then compute the "
            "formulas. Their values are named v1, v2 and so on."
        )
    if results.stages:
        own.append("The values named w1, w2 and so on are the workings of the results.")
    if isinstance(outputs, CardOutputs) and outputs.extras.reasons:
        own.append(
            "Bins are numbered from 0, in the card's order. A loss is the points that a reason "
            "lost, without a decimal point, and then digits that break a tie."
        )
    keeps = steps.forms.shape is Shape.STACKED and steps.forms.without is None
    if keeps and (steps.names or results.stages):
        own.append(f"{DIALECTS[dialect]} cannot drop a column, so the result has those values too.")
    if dialect == "oracle" and any(one.rules is None for one in program.readings.values()):
        own.append("Set NLS_DATE_FORMAT and NLS_TIMESTAMP_FORMAT to 'YYYY-MM-DD' first.")
    if dialect == "oracle":
        own.append("In SQL*Plus or SQL Developer, run SET DEFINE OFF first.")
    typed = (note.translate(_AS_TYPED) for note in (*notes, *own))
    plain = [note.encode("ascii", "backslashreplace").decode() for note in typed]
    return commented(plain, "--") + query.replace(_BREAK_IN_A_NAME, "\n")


def _added(outputs: Outputs, dialect: str, taken: Sequence[str]) -> list[str]:
    """The names of the new columns, as far as the database allows them."""
    names = outputs.names
    if dialect == "bigquery":
        names = [re.sub(r"[^\w &%=+:'<>#|-]", "_", name) for name in names]
    elif dialect == "mysql":
        names = [name.rstrip() for name in names]
    elif dialect == "postgres":
        most = _LONGEST_IN_POSTGRES
        names = [
            name
            if len(name.encode()) <= most
            else name.encode()[: most - 3].decode(errors="ignore")
            for name in names
        ]
    return unused_names(names, taken)


def _name(name: str, request: Request) -> str:
    case = request.name_case or usual_name_case(request.dialect)
    # Any other name had to be quoted when its table was made, and so kept its case.
    if name.isidentifier():
        name = {"upper": name.upper(), "lower": name.lower()}.get(case, name)
    if request.dialect == "postgres":
        return postgres_name(name)
    quoted = exp.to_identifier(name, quoted=True).sql(request.dialect)
    return quoted.replace("\n", _BREAK_IN_A_NAME)


def _table(request: Request) -> str:
    parts = [part.strip() for part in request.table.split(".")]
    if len(parts) > 3 or not all(parts) or not request.table.isprintable():
        raise ScoreDeskError(f"A table is named as loans or risk.loans, not {request.table!r}.")
    return ".".join(_name(part, request) for part in parts)

"""A card as one SELECT."""

import math
from collections.abc import Sequence

from sqlglot import exp

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.exports.formats import DIALECTS, Request, usual_name_case
from scoredesk.exports.rules import Rules, commented, unused_name
from scoredesk.exports.sql_cells import ALIAS, Branch, Cell
from scoredesk.exports.sql_dialects import SPOKEN
from scoredesk.exports.sql_text import postgres_name
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.to_sql import SqlSteps
from scoredesk.model.card import Scorecard

# Stands for a line break within a name while the lines of the query are indented.
_BREAK_IN_A_NAME = "\ud800"


def write_sql(
    card: Scorecard,
    variables: Sequence[Rules],
    notes: Sequence[str],
    request: Request,
    columns: Sequence[str],
    program: Program = NO_STEPS,
) -> str:
    """The table's own columns and `score`. `columns` are those that the table is known to have."""
    dialect, headers = request.dialect, program.headers(variables)
    folded = [name.casefold() for name in headers]
    if alike := [name for name in headers if folded.count(name.casefold()) > 1]:
        raise ScoreDeskError(f"SQL cannot tell the columns {listed(alike)} apart: rename one.")
    if dialect == "bigquery" and (dotted := [name for name in headers if "." in name]):
        raise ScoreDeskError(f"BigQuery allows no dot in a column's name: rename {listed(dotted)}.")

    def column(header: str) -> str:
        # Qualified, because SQLite reads a bare quoted name that it cannot find as text.
        return f"{ALIAS}.{_name(header, request)}"

    steps = SqlSteps(program, dialect, column, columns)

    def spelt(points: float) -> str:
        return "NULL" if math.isnan(points) else card.write(points)

    cells = (Cell(rules, spelt, SPOKEN[dialect], column(rules.header)) for rules in variables)
    total = "\n+ ".join(_points(cell, steps) for cell in cells)
    if card.base_points:
        total += f"\n+ {card.write(card.base_points)}"
    if card.scaling.decimals:
        total = f"ROUND({total}, {card.scaling.decimals})"
    score = unused_name("score", columns)
    query = steps.query(total, score, _table(request), request.table.split(".")[-1].strip())
    own = [
        "",
        f"This {DIALECTS[dialect]} query gives every column of the table, and {score}, which is "
        "null for a row that gets no score. Names are quoted, so their letter case must be as the "
        "database holds it. Letters outside ASCII are given by their Unicode numbers.",
    ]
    if any(rules.format for rules in variables):
        own.append(
            "Each outer CASE gives one variable's points. For numbers, it first sets aside text "
            "that is no number, and then tries the cuts. For a percent sign, 83.7e-2 is 0.837."
        )
    if steps.names:
        kept = f" {DIALECTS[dialect]} cannot drop a column, so the result has these too."
        own.append(
            "The stages read each column that a formula needs, and then compute the formulas. "
            f"Their values are named v1, v2 and so on.{kept if steps.leaves_columns else ''}"
        )
    if dialect == "oracle" and any(one.rules is None for one in program.readings.values()):
        own.append("Set NLS_DATE_FORMAT and NLS_TIMESTAMP_FORMAT to 'YYYY-MM-DD' first.")
    if dialect == "oracle":
        own.append("In SQL*Plus or SQL Developer, run SET DEFINE OFF first.")
    plain = [note.encode("ascii", "backslashreplace").decode() for note in (*notes, *own)]
    return commented(plain, "--") + query.replace(_BREAK_IN_A_NAME, "\n")


def _points(cell: Cell, steps: SqlSteps) -> str:
    rules = cell.rules
    if rules.computed is None:
        return cell.case()
    number, text = rules.computed.number, rules.computed.text
    branches: list[Branch] = []
    if text is not None:
        branches += [(steps.is_among(text, texts), points) for texts, points in rules.exact]
    branches.append((f"{steps.written(rules.computed.main)} IS NULL", rules.missing))
    if number is not None:
        branches += cell.by_number(steps.written(number))
    return cell.written(branches, cell.write(rules.other))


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

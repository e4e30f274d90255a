"""Putting a query's stages and results together, in the shape that its database allows."""

from collections.abc import Mapping, Sequence

from scoredesk.exports.rules import unused_name
from scoredesk.exports.sql_cells import ALIAS
from scoredesk.exports.steps.sql_forms import Forms, Shape

# Expressions by their names. Each may use the names of the stages before its own.
Stage = Mapping[str, str]

MOST_ARGUMENTS = 100  # SQLite's functions take 127
WIDEST = 88


def select(results: Stage, stages: Sequence[Stage], forms: Forms, table: str, bare: str) -> str:
    """Every column of the table, and then the `results`. `table` is quoted, and `bare` is not."""
    star, source, start = f"{ALIAS}.*", f"FROM {table} {ALIAS}\n", ""
    named = {
        unused_name(f"stage{number}", [bare]): _columns(stage)
        for number, stage in enumerate(stages, 1)
    }
    fence = f"\n{forms.fence}" if forms.fence else ""
    if forms.shape is Shape.LATERAL:
        for name, columns in named.items():
            source += forms.stage.format(f"{indented(columns)}{fence}\n", name) + "\n"
    elif named and forms.shape is Shape.SUBQUERY:
        chain, last = _chain(named, "*", "", "", fence)

        def subquery(value: str) -> str:
            return f"({indented(f'{chain}SELECT{indented(value)}{last}'.rstrip())}\n)"

        if len(results) == 1:
            results = {name: subquery(value) for name, value in results.items()}
        else:
            results, packed = _through_json(results)
            source += f"CROSS JOIN JSON_EACH(JSON_ARRAY({subquery(packed)})) results\n"
    elif named:
        start, source = _chain(named, star, f"\n{source}".rstrip(), f" {ALIAS}", fence)
        source = source.lstrip() + "\n"
        if forms.without is not None:
            star += f" {forms.without} ({', '.join(name for one in stages for name in one)})"
    return f"{start}SELECT\n  {star},{indented(_columns(results))}\n{source}"


def _through_json(results: Stage) -> tuple[Stage, str]:
    """SQLite's subquery gives one value, and only a table function can see the row beside it."""
    every, starts = list(results.values()), range(0, len(results), MOST_ARGUMENTS)
    arrays = (",\n".join(every[at : at + MOST_ARGUMENTS]) for at in starts)
    packed = ", ".join(f"JSON_ARRAY({indented(values)}\n)" for values in arrays)
    unpacked = {
        name: "JSON_EXTRACT(results.value, '$[{}][{}]')".format(*divmod(at, MOST_ARGUMENTS))
        for at, name in enumerate(results)
    }
    return unpacked, f"JSON_ARRAY({packed})"


def _columns(stage: Stage) -> str:
    return ",\n".join(f"{value} AS {name}" for name, value in stage.items())


def _chain(
    stages: Mapping[str, str], star: str, source: str, alias: str, fence: str
) -> tuple[str, str]:
    """A WITH clause in which each stage adds to the one before, and the FROM of the last."""
    clauses = []
    for name, columns in stages.items():
        kept = f"{star},\n" if source else ""
        clauses.append(f"{name} AS (SELECT{indented(kept + columns)}{source}{fence}\n)")
        source = f"\nFROM {name}{alias}"
    return f"WITH {', '.join(clauses)}\n", source


def indented(text: str) -> str:
    return f"\n{text}".replace("\n", "\n  ")


def case(branches: Sequence[tuple[str, str]], otherwise: str | None, subject: str = "") -> str:
    start = f"CASE {subject}".rstrip()
    lines = [f"WHEN {test} THEN {value}" for test, value in branches]
    lines += [] if otherwise is None else [f"ELSE {otherwise}"]
    if len(whole := f"{start} {' '.join(lines)} END") < WIDEST and "\n" not in whole:
        return whole
    return f"{start}{''.join(map(indented, lines))}\nEND"

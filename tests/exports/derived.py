"""Cards of derived variables, on a file whose cells are written as people write them."""

import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from scoredesk.binning.variables import bin_pending
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula import tree
from scoredesk.core.values import as_values
from scoredesk.data.dataset import Dataset
from scoredesk.exports.formats import Request
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.sources import open_source
from scoredesk.jobs.derive import cross, derive
from scoredesk.jobs.export import export
from scoredesk.model.card import current_card
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from tests.exports.loans import EVENTS, FILE
from tests.modelling import binned, by_hand, fit

WORDS = [
    "Rent",
    "RENT",
    " rent ",
    "Own",
    "owner's & <co>",
    "ÉTÉ été",
    "a b  c",
    "x😀y]z",
    "a\\$1",
    "",
]
DAYS = pd.to_datetime(
    [
        *("2019-12-31", "2020-01-31", "2020-02-29", "2020-03-01", "2020-03-31", "2021-02-28"),
        *("1969-12-31", "2000-02-29", "1999-03-15", "2012-06-30", "2012-06-15", "2024-11-05"),
    ]
)

# Between them they hold every operation.
FORMULAS = {
    "ratio": "loan / income",
    "nested": "ratio * 100 + use - -x",
    "whole": "k / 2",
    "modulo": "MOD(x, k)",
    "halves": "ROUND(x) + ROUND(x / 7, 2) + ROUND(loan, -2)",
    "floors": "FLOOR(x) * 100 + CEILING(x) * 10 + TRUNC(x) + ABS(k)",
    "root": "SQRT(x) * SIGN(k)",
    "logs": "COALESCE(LOG10(loan), LN(x))",
    "powers": "POWER(x, k) + EXP(k)",
    "overflow": "COALESCE(POWER(loan, 30) * EXP(x * 60), -1)",
    "extremes": "LEAST(x, k, 3) * 10 + GREATEST(x, use)",
    "logic": "x > 0 AND NOT k <= 1 OR use >= 0.5 AND k <> 2",
    "listed": "CASE WHEN k IN (1, 3) THEN 1 WHEN x NOT IN (0, 4) THEN 2 WHEN x IS NULL THEN 3 END",
    "coded": "CASE WHEN bureau = 'No hit' THEN -1 WHEN RAW(bureau) = 9999 THEN -2 ELSE bureau END",
    "same": "IF(home = 'rent', 'tenant', IF(LOWER(home) <> TRIM(RIGHT(home, 3)), 'long ', 'long'))",
    "cased": "UPPER(SUBSTRING(home, 2)) || IF(k > 2, SUBSTRING('-/', 2), ' ') || LOWER(home)",
    "spliced": "REPLACE(REPLACE(home, ' ', ''), '\\', '$1\\') || IF(x > 1, '+', ']')",
    "tail": "RIGHT(REPLACE(spliced, ']', '&]'), 3) || IF(k = 1, '1', '0')",
    "letters": "LENGTH(LEFT(home, 5)) + CONTAINS(home, '''s &') * 10 + (home LIKE 'a%') * 20",
    "turned": "TO_NUMBER(TO_TEXT(x * 2) || IF(k > 0, '.25 ', '') || LEFT(home, 4))",
    "history": "MONTHS_BETWEEN(applied, opened)",
    "waited": "DAYS_BETWEEN(applied, paid)",
    "parts": "YEAR(GREATEST(paid, opened)) + MONTH(COALESCE(paid, applied)) * 100",
    "day": "DAY(LEAST(paid, applied)) + (paid < DATE '2020-02-29') / 2",
    "years": "YEARS_BETWEEN(IF(k = 1, paid, applied), DATE '2000-02-29')",
}
_LENDING = (
    "issue_d",
    "earliest_cr_line",
    "loan_amnt",
    "annual_inc",
    "revol_util",
    "term",
    "purpose",
)


def raw_rows(rows=500, seed=1):
    random = np.random.default_rng(seed)

    def some(cells, blanks=("",)):
        cells = random.choice(np.array(list(cells), object), rows)
        return np.where(random.random(rows) < 0.08, random.choice(blanks, rows), cells)

    return pd.DataFrame(
        {
            "loan": some(map(str, [0, 10, 250, 1000, 3000, 12_350, 20_000, 100_000])),
            "income": some((f"${n:,}" for n in [0, 10_000, 30_000, 45_500, 99_999]), ("N/A", "")),
            "use": some((f"{n / 10:.2f}%" for n in range(0, 1000, 31)), ("NULL",)),
            "x": some(map(str, [-7.25, -2.5, -1, -0.5, 0, 0.1, 0.3, 0.5, 1.5, 2.5, 2.675, 4, 9])),
            "k": some(map(str, range(-2, 5))),
            "bureau": some([*map(str, range(300, 900, 20)), *["No hit", "NO HIT", "9999"] * 2]),
            "home": some(WORDS, ("N/A",)),
            "applied": some(DAYS.strftime("%Y-%m-%d")),
            "opened": some(DAYS.strftime("%b-%Y"), ("", "n/a")),
            "paid": some(f"{day.day}/{day.month}/{day.year} 14:30" for day in DAYS),
            "bad": random.integers(0, 2, rows).astype(str),
        },
        dtype=object,
    )


@dataclass(frozen=True)
class Derived:
    """`cells` is the file untouched."""

    folder: Path
    project: Project
    dataset: Dataset
    cells: pd.DataFrame

    def scores_of(self, rows):
        """By ScoreDesk's own scoring of new rows."""
        read = SchemaReader(self.project, ReadOptions()).from_frame(rows)
        return current_card(self.project).score(read).total.tolist()

    @property
    def scores(self):
        return self.scores_of(self.cells)

    @property
    def typed(self):
        """With numbers and dates stored as such, wherever a column holds nothing else."""
        frame = self.dataset.frame
        dates = {name: frame[name].dt.date for name in frame.select_dtypes("datetime")}
        return self.cells.assign(**frame.select_dtypes("number"), **dates)

    def export(self, kind, **options):
        path = self.folder / f"card.{kind}"
        export(self.project, self.dataset, Request(kind, **options), path)
        return path

    def query(self, dialect, **options):
        return self.export("sql", dialect=dialect, **options).read_text(encoding="utf-8")


def read(folder, cells):
    cells.to_csv(folder / "data.csv", index=False)
    table, source = open_source(folder / "data.csv", ReadOptions())
    return binned(table.frame, source=source)


def on_every_value(project, dataset, name):
    """With cuts on the variable's own values and on the floats above them, or a bin a level."""
    values = as_values(dataset.column(project, name))
    if values.levels is not None:
        return by_hand(project, dataset, name, groups=tuple((one,) for one in values.levels))
    met = np.unique(values.numbers[~np.isnan(values.numbers)])
    met = met[:: len(met) // 12 + 1]
    # SQLite may misread the last bit of a numeral that is far from 1.
    usual = met[(np.abs(met) > 1e-9) & (np.abs(met) < 1e15)]
    cuts = np.unique([*usual, *np.nextafter(usual[::3], np.inf), 0])
    return by_hand(project, dataset, name, cuts=tuple(cuts.tolist()))


def derived_card(folder, formulas, *, cells=None, direct=(), crossed=None, only_last=False):
    cells = raw_rows() if cells is None else cells
    project, dataset = read(folder, cells)
    if "bureau" in cells:
        project = settings.set_special(project, (9999.0, "No hit"))
    for name, formula in formulas.items():
        project = derive(project, dataset, name, formula)
    project = bin_pending(project, dataset, installed())
    for name in [*formulas, *(name for name in direct if name != "bureau")]:
        project = on_every_value(project, dataset, name)
    names = [*formulas][-1:] if only_last else [*formulas, *direct]
    if crossed:
        project = bin_pending(cross(project, *crossed, "crossed"), dataset, installed())
        project, names = on_every_value(project, dataset, "crossed"), [*names, "crossed"]
    others = [name for name in project.predictors if name not in names]
    project = fit(project, dataset, force_in=names, force_out=others, decimals=3)
    return Derived(folder, project, dataset, cells.drop(columns="bad"))


def every_operation(folder):
    card = derived_card(
        folder, FORMULAS, direct=("use", "bureau", "home"), crossed=("whole", "home")
    )
    formulas = card.project.model.formulas
    assert set(card.project.model.names) == {*FORMULAS, "use", "bureau", "home", "crossed"}
    parts = tree.steps(*map(formulas.expression, FORMULAS))
    assert {part.op for part in parts if isinstance(part, tree.Call)} == set(tree.Op)
    return card


def lending_card(folder, shared_data=None):
    """On loan over income and months since the first credit line, of public or made-up loans."""
    if shared_data is None:
        random, rows = np.random.default_rng(2), 1500
        loan, income = random.integers(1, 70, rows) * 500, random.integers(0, 40, rows) * 2500
        issued, months = random.integers(450, 500, rows), random.integers(6, 300, rows)
        risk = 2 * np.minimum(loan / np.maximum(income, 1), 1) - months / 100 - 0.5
        cells = pd.DataFrame(
            {
                "issue_d": pd.to_datetime(issued.astype("datetime64[M]")).strftime("%b-%y"),
                "earliest_cr_line": (issued - months)
                .astype("datetime64[M]")
                .astype("datetime64[D]"),
                "loan_amnt": loan,
                "annual_inc": income,
                "revol_util": [f"{one:.2f}%" for one in 100 * random.random(rows)],
                "bad": (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
            }
        ).astype(str)
    else:
        cells = pd.read_csv(shared_data / FILE, dtype=str, keep_default_na=False)
        cells["bad"] = cells.pop("loan_status").isin(EVENTS).astype(int)
        cells = cells[[*_LENDING, "bad"]]
    project, dataset = read(folder, cells)
    project = derive(project, dataset, "loan_to_income", "loan_amnt / annual_inc")
    project = derive(project, dataset, "history", "MONTHS_BETWEEN(issue_d, earliest_cr_line)")
    names = ["loan_to_income", "history", "annual_inc", "revol_util"]
    project = fit(bin_pending(project, dataset, installed()), dataset, force_in=names)
    assert set(names) <= set(project.model.names)
    return Derived(folder, project, dataset, cells.drop(columns="bad").astype(object))


_GRAMMAR = {
    "N": [
        *("(N + N)", "(N - N)", "(N * N)", "(N / N)", "MOD(N, N)", "ROUND(N)", "ROUND(N, 1)"),
        *("FLOOR(N)", "CEILING(N)", "TRUNC(N)", "ABS(N)", "SQRT(N)", "LN(N)", "LOG10(N)", "EXP(N)"),
        *("POWER(N, N)", "LEAST(N, N)", "GREATEST(N, N)", "COALESCE(N, N)", "NULLIF(N, N)"),
        *("IF(C, N, N)", "(C + N)", "LENGTH(T)", "MONTHS_BETWEEN(D, D)", "(D - D)", "DAY(D)"),
    ],
    "C": [
        *("(N < N)", "(N = N)", "(N <> N)", "(N >= N)", "(C AND C)", "(C OR C)", "(NOT C)"),
        *("(N IS NULL)", "(T = T)", "(T <> T)", "(D <= D)", "(N IN (0, 1, 2.5))", "IF(C, C, C)"),
        *("CONTAINS(T, 'e')", "(T NOT IN ('rent', 'own'))", "(T IS NULL)", "(C IS NULL)"),
    ],
    "T": [
        *("UPPER(T)", "LOWER(T)", "TRIM(T)", "LEFT(T, 2)", "RIGHT(T, 3)", "SUBSTRING(T, 2)"),
        *("(T || T)", "REPLACE(T, 'e', ' ')", "IF(C, T, T)", "COALESCE(T, T)"),
    ],
    "D": ["LEAST(D, D)", "COALESCE(D, D)", "IF(C, D, D)"],
}
_LEAVES = {
    "N": ["x", "x", "k", "k", "use", "loan", "income", "bureau", "0", "2", "0.1", "(-3)"],
    "C": ["(x > 0)", "(k = 1)", "(home = 'rent')", "TRUE"],
    "T": ["home", "home", "home", "'a '", "'Own'"],
    "D": ["applied", "opened", "paid", "DATE '2020-01-31'"],
}


def random_formula(random, kind, depth):
    if not depth:
        return random.choice(_LEAVES[kind])
    return re.sub(
        r"\b[NCTD]\b",
        lambda part: random_formula(random, part[0], random.integers(depth // 2, depth)),
        random.choice(_GRAMMAR[kind]),
    )


def random_card(folder, seed, count=8):
    """Of formulas that the language takes, and that have more than one value."""
    random, formulas = np.random.default_rng(seed), {}
    project, dataset = read(folder, raw_rows())
    while len(formulas) < count:
        formula = random_formula(random, random.choice(list("NNNNCT")), 3)
        with suppress(ScoreDeskError):
            column = dataset.column(derive(project, dataset, "tried", formula), "tried")
            if column.nunique() > 1 and (column.dtype.kind == "f" or column.nunique() < 40):
                formulas[f"f{len(formulas)}"] = formula
    return derived_card(folder, formulas)


def on_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql("applicants", connection, index=False)
        return pd.read_sql(query, connection)


def on_duckdb(query, rows):
    with duckdb.connect() as connection:
        connection.register("applicants", rows)
        return connection.sql(query).df()

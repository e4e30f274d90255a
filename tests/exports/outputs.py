"""Models with every output that code can give, and rows to try them on."""

import sqlite3
import tempfile
import warnings
from collections import Counter
from contextlib import closing
from functools import cache
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import scoredesk as sd
from scoredesk.model.card import current_card
from tests.modelling import loans

EVERYTHING = {"probability": True, "grade": True, "decision": True, "points": True, "reasons": 4}
ODD_WORDING = 'Owner\'s <b>debts</b> & "costs"] -- ${x} \\ {{ 7*7 }} 负债'
SHARED = "D'1 & é"
CLASSES = ["low", "it's <mid> & 中", "High", "high"]
CARDS = ("whole points", "decimal points", "higher is riskier", "joint", "inherited")
REGRESSIONS = ("amount", "share", "classes")


def applicants(rows=1500, seed=0):
    """The column `Score` takes a name that the code would like to have."""
    frame, random = loans(rows, seed), np.random.default_rng(seed)
    frame["loan/€"] = random.choice([500.0, 1000, 4000, 9000], rows)
    return frame.assign(Score=random.integers(0, 9, rows))


def new_rows():
    """With blanks and a level that training never met."""
    rows = applicants(300, seed=1).drop(columns="bad").astype({"age": float})
    rows.loc[::17, "age"], rows.loc[::13, "home"], rows.loc[::29, "home"] = np.nan, "boat", None
    return rows


@cache
def modelled(case):
    with warnings.catch_warnings(action="ignore"):
        return _regression(case) if case in REGRESSIONS else _card(case)


def _fitted(project, **choices):
    project = project.derive("burden", '"loan/€" / age').set_cuts("burden", [20, 100])
    return project.fit(force_in=["age", "debt", "home", "burden", "loan/€"], **choices)


def _regression(case):
    frame = applicants()
    noise = np.random.default_rng(3).normal(size=len(frame))
    amount = frame.age / 20 + 4 * frame.debt.fillna(1) + (frame.home == "rent") + noise
    target = {
        "amount": 1000 * (amount - 4),
        "share": (amount / 5 - 0.3).clip(0, 1),
        "classes": pd.qcut(amount, 4, CLASSES).astype(str),
    }[case]
    project = _fitted(sd.new_project(frame.assign(bad=target), "bad"))
    assert project.project.model.fractional == (case == "share")
    return project


def _card(case):
    if case == "inherited":
        return _inherited()
    project = sd.new_project(applicants(), "bad").set_cuts("age", [30, 45, 60])
    project = project.set_fallbacks(unseen="worst")
    if case == "joint":
        project = project.fit(method="joint")
    else:
        project = _fitted(project.override("age", 1, -0.25))
    # So few points that many reasons tie, and many rows lie on an edge.
    project = project.set_scaling(
        pdo=0.06 if case == "decimal points" else 4,
        decimals=2 if case == "decimal points" else 0,
        higher_is_riskier=case == "higher is riskier",
    )
    middle = float(project.score(applicants()).score.quantile(0.5, interpolation="lower"))
    project = project.set_grades({"A'": 0.1, "<B> & é": 0.25, "C": 0.5, "D": None})
    project = project.set_cutoff(middle).set_reason_code("debt", SHARED, ODD_WORDING)
    project = project.set_reason_code("home", SHARED)
    return project.set_reason_code("age", "07", "Too young", bin=0)


def _inherited():
    """It has base points, no scale, and nothing for a blank age or an unknown home."""
    lines = [
        ("basepoints", "", 500),
        *(("age", *one) for one in (("[-inf,30)", -10), ("[30,50)", 0), ("[50,inf)", 10))),
        *(("home", *one) for one in (("rent", -5), ("own", 5), ("owner's flat", 15))),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "card.csv")
        pd.DataFrame(lines, columns=["variable", "bin", "points"]).to_csv(path, index=False)
        card = sd.import_card(path)
    card = card.set_grades({"A": 515, "B": 495, "C": None}).set_cutoff(505)
    return card.set_reason_code("age", "07", ODD_WORDING)


def asked(case):
    """All that the model can give."""
    if case in REGRESSIONS:
        return {"probability": case == "classes"}
    return EVERYTHING | {"probability": case != "inherited"}


def expected(case, rows):
    """What ScoreDesk's own scoring gives."""
    wanted = {name: value for name, value in asked(case).items() if name != "probability"}
    with warnings.catch_warnings(action="ignore"):
        return modelled(case).score(rows, **wanted)


def plain_losses(case, rows):
    """For each row, the hundredths of a point that each code lost, in the order of the card."""
    card, found = current_card(modelled(case).project), []
    for (_, row), age in zip(expected(case, rows).iterrows(), rows.age, strict=True):
        codes = {"debt": SHARED, "home": SHARED, "age": "07" if age < 30 else "age"}
        codes = {"age": "07"} if case == "inherited" else codes
        found.append(Counter())
        for one in card.characteristics if pd.notna(row.score) else ():
            if (loss := round(100 * one.sign * (one.best - row[f"points_{one.name}"]))) > 0:
                found[-1][codes.get(one.name, one.name)] += loss
    return found


def written(case, path, **options):
    with warnings.catch_warnings(action="ignore"):
        return modelled(case).export(path, **options).path


def query_of(case, folder, dialect):
    return written(case, folder / "q.sql", dialect=dialect, **asked(case)).read_text("utf-8")


def on_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        rows.to_sql("applicants", connection, index=False)
        return pd.read_sql(query, connection)


def on_duckdb(query, rows):
    with duckdb.connect() as connection:
        connection.register("applicants", rows)
        return connection.sql(query).df()


def assert_same(found, wanted):
    """Column for column, in order. Numbers may have come as text."""
    assert found.shape == wanted.shape
    for (_, given), (name, right) in zip(found.items(), wanted.items(), strict=True):
        if right.dtype == "category":
            texts = [[None if pd.isna(cell) else cell for cell in one] for one in (given, right)]
            assert texts[0] == texts[1], name
        else:
            np.testing.assert_allclose(given.astype(float), right, rtol=1e-11, err_msg=name)

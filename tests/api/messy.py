"""Made-up applicants with every kind of column, as typed and as meant, in every kind of file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyreadstat

from scoredesk.io.sources import describe_frame, open_source
from scoredesk.model.card import current_card
from scoredesk.project.read_options import ReadOptions
from tests.modelling import binned, fit, save_project

TENURES = {1: "Owner", 2: "Renter", 3: "Lodger"}
_HOMES = {"Rent": ["RENT", " rent ", "Rent."], "Own": ["own"], "Owner's flat": ["Owner’s flat"]}
_TO_GERMAN = str.maketrans(".,", ",.")


@dataclass
class Applicants:
    """The same rows twice: `typed` as text, as people write it, and `meant` as clean values."""

    typed: pd.DataFrame
    meant: pd.DataFrame


def applicants(seed, rows=900, *, german=False):
    random = np.random.default_rng(seed)

    def pick(choices):
        return np.array(choices, object)[random.integers(0, len(choices), rows)]

    def number(value, form):
        text = form.format(value)
        return text.translate(_TO_GERMAN) if german else text

    meant = pd.DataFrame(
        {
            "amount": random.integers(20, 900, rows) * 50,
            "balance": random.integers(-90_000, 400_000, rows) / 100,
            "used": random.integers(0, 1000, rows) / 1000,
            "ratio": random.integers(1, 10, rows) / 10,
            "bureau": np.where(
                random.random(rows) < 0.2,
                pick(["No hit", "Deceased", "<1"]),
                pick(range(300, 850)),
            ),
            "code": pd.Series(pick(["001", "002", "010", None]), dtype="str"),
            "flag": random.random(rows) < 0.5,
            "home": pd.Series(pick([*_HOMES, None]), dtype="str"),
            "tenure": pd.Series(pick(list(TENURES.values())), dtype="str"),
            "waited": random.integers(0, 200, rows) / 2,
        }
    )
    meant.loc[random.random(rows) < 0.1, "used"] = np.nan
    # Every column bears on the risk, so that each gets several bins.
    ranks = meant.astype({"bureau": "str"}).rank(pct=True).fillna(0.9)
    risk = (ranks - ranks.mean()).sum(axis=1)
    meant["bad"] = (random.random(rows) < 1 / (1 + np.exp(-4 * risk))).astype(int)
    typed = meant.astype(object).map(str)
    typed["amount"] = [number(one, "{:,}") for one in meant.amount]
    typed["balance"] = [
        number(abs(one), "(${:,.2f})" if one < 0 else "${:,.2f}") for one in meant.balance
    ]
    typed["used"] = ["N/A" if one != one else number(one, "{:.2%}") for one in meant.used]
    typed["ratio"] = [number(one, "{}") for one in meant.ratio]
    typed["waited"] = [number(one, "{}") for one in meant.waited]
    typed["code"] = meant.code.fillna(pd.Series(pick(["NA", "?", "."])))
    typed["flag"] = typed.flag.str.upper()
    typed["home"] = [
        "#N/A" if one != one else random.choice(_HOMES[one]) if random.random() < 0.2 else one
        for one in meant.home
    ]
    return Applicants(typed.astype("str"), meant)


def with_own_types(meant, kind):
    """As a program would store the values: short floats, durations, codes and 1 for true."""
    frame = meant.copy()
    if kind in ("parquet", "dta", "frame"):
        frame["ratio"] = frame.ratio.astype("float32")
    if kind in ("parquet", "frame"):
        frame["waited"] = pd.to_timedelta(frame.waited, "D")
    if kind in ("sav", "dta"):
        frame["flag"] = frame.flag.astype(int)
        frame["tenure"] = frame.tenure.map({label: code for code, label in TENURES.items()})
    if kind in ("parquet", "sav", "dta"):
        frame["bureau"] = frame.bureau.map(str).astype("str")
    return frame


def save(frame, folder, kind, name="rows"):
    path = folder / f"{name}.{'csv' if kind == 'semicolons' else kind}"
    labels = {"tenure": TENURES} if frame.tenure.dtype.kind in "if" else {}
    if kind in ("sav", "dta"):
        text = frame.select_dtypes("str").columns
        frame = frame.fillna(dict.fromkeys(text, "")).astype(dict.fromkeys(text, object))
    if kind == "sav":
        pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    elif kind == "dta":
        frame.to_stata(path, write_index=False, version=118, value_labels=labels)
    elif kind == "semicolons":
        frame.to_csv(path, index=False, sep=";", decimal=",")
    else:
        getattr(frame, f"to_{'excel' if kind == 'xlsx' else kind}")(path, index=False)
    return path


def trained_on(data, folder, **options):
    """The path of a project with every column in its model, and the scores its rows had."""
    if isinstance(data, pd.DataFrame):
        frame, source = data, describe_frame(data)
    else:
        table, source = open_source(data, ReadOptions(**options))
        frame = table.frame
    project, dataset = binned(frame, frame.columns[-1], source=source)
    project = fit(project, dataset, force_in=project.predictors)
    assert sorted(project.model.names) == sorted(frame.columns[:-1]), (
        project.model.selection_results
    )
    save_project(project, folder / "p.scoredesk")
    return folder / "p.scoredesk", current_card(project).score(frame).total

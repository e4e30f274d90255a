"""A card built to trip an export, and rows with their right scores."""

import csv
import io
import math
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from scoredesk.exports.formats import Request
from scoredesk.jobs.export import export
from scoredesk.model.card import current_card
from scoredesk.model.choices import with_choices
from scoredesk.project.state import ColumnType
from scoredesk.report.conventions import takes_numbers
from scoredesk.report.test_cases import probe_rows, probes
from tests.modelling import binned, by_hand, fit, loans

LEVELS = (
    ("owner's flat", "007", "car, used", "back\\slash\\"),
    ("=1+1", "<b>x</b>", "07", "自有住房", "a%,%b", "Rent"),
    ("missing", "7", 'say "no"', "${x} & y; -- */", "rent", "two\nlines"),
)
LONG = "a very long name that differs only at the end "
THIRD = 0.1 + 0.2  # seventeen digits


@cache
def tricky(decimals=0):
    """A project and its dataset."""
    random, rows = np.random.default_rng(5), 2400
    levels = [level for group in LEVELS for level in group]
    frame = pd.DataFrame(
        {
            "order": random.choice([*levels, "unknown", None], rows),
            "debt/income": random.choice([0.1, 0.2, 0.3, THIRD, 0.4, -7, np.nan], rows),
            '负债 "率"': random.choice([2e7, 2e7 + 1, -1e-7, 3e17], rows),
            "term": random.choice([12.0, 36.0, 60.0, np.nan], rows),
            LONG + "1": random.normal(size=rows).round(2),
            LONG + "2": random.normal(size=rows).round(2),
        }
    )
    risk = -1.0
    for name in frame.columns[:4]:
        places, distinct = pd.factorize(frame[name], use_na_sentinel=False)
        risk = risk + random.permutation(np.linspace(-1.2, 1.2, len(distinct)))[places]
    frame["bad"] = (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int)
    project, dataset = binned(frame)
    changes = {
        "order": {"special": ("unknown",)},
        "debt/income": {"special": (-7.0,)},
        "term": {"type": ColumnType.CATEGORY},
    }
    project = project.with_variables(
        {name: replace(project.variables[name], **change) for name, change in changes.items()}
    )
    for name, bins in {
        "order": {"groups": LEVELS, "special": ("unknown",)},
        "debt/income": {"cuts": (0.3, THIRD, 0.35), "special": (-7.0,)},
        '负债 "率"': {"cuts": (-1e-8, 2e7 + 1, 1e17)},
        "term": {"groups": (("12",), ("36", "60")), "homes": (2, 0)},
    }.items():
        project = by_hand(project, dataset, name, **bins)
    project = fit(project, dataset, force_in=list(frame.columns[:4]), min_strength=0.5)
    return with_choices(project, decimals=decimals), dataset


def with_a_flag():
    """A project and its dataset, with a column of booleans on the card."""
    frame = loans(600)
    project, dataset = binned(frame.assign(flag=frame.pop("home") == "rent"))
    return fit(project, dataset, force_in=["flag"]), dataset


def trial(project, dataset):
    """Rows as a deployer holds them, with finite numbers only, and the card's verdict on them."""
    card = current_card(project)
    cases = [
        one
        for one in probes(card, exhaustive=True)
        if isinstance(one.value, str | None) or math.isfinite(one.value)
    ]
    own = dataset.frame[card.names].iloc[:600].astype(object)
    rows = pd.concat([probe_rows(card, cases), own], ignore_index=True)
    types = {one.name: float if takes_numbers(one.bins) else "str" for one in card.characteristics}
    return rows.astype(types), card.score(rows)


def exported(folder, project, dataset, kind, **options):
    path = folder / f"card.{kind}"
    export(project, dataset, Request(kind, **options), path)
    return path


def as_csv(rows):
    """With a row number first. Floats keep every digit; only text is quoted."""

    def cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', '""') + '"'
        return "" if pd.isna(value) else str(value)

    lines = [["n", *rows.columns], *([n, *row] for n, row in enumerate(rows.to_numpy().tolist()))]
    return "".join(",".join(map(cell, line)) + "\n" for line in lines)


def run_alone(module, data):
    """The module as a script, in a Python that can see no installed package."""
    command = [sys.executable, "-I", "-S", module, data]
    output = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    return list(csv.DictReader(io.StringIO(output, newline="")))

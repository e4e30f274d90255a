"""A file with every kind of column as people write them, and a project that has them all."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from scoredesk.cli import main
from scoredesk.io.project_file import load_project
from scoredesk.io.sources import project_frame
from scoredesk.model.card import current_card

HOMES = {
    "rent": ["rent"] * 6 + ["RENT", " Rent ", "Rent.", "rent\t"],
    "Eigentümer": ["Eigentümer"] * 6 + ["EIGENTÜMER", "eigentümer"],
    "租房": ["租房"],
    "İzmir 🏠": ["İzmir 🏠"],
    "owner's flat": ["owner's flat"] * 4 + ["owner’s flat", "owner's  flat"],
    "NA": ["NA"],
    None: ["", "N/A", "null"],
}


@dataclass(frozen=True)
class Messy:
    """`cells` is the file untouched, `clean` is as ScoreDesk reads it, and `scores` are its own."""

    project: Path
    data: Path
    cells: pd.DataFrame
    clean: pd.DataFrame
    scores: list

    def export(self, name, *flags):
        path = self.project.with_name(name)
        assert main(["export", str(self.project), "-o", str(path), *flags]) == 0
        return path

    def query(self, dialect, *flags):
        return self.export("card.sql", "--dialect", dialect, *flags).read_text(encoding="utf-8")

    @property
    def with_clean_numbers(self):
        """Numbers as numbers, beside untouched text."""
        numbers = self.clean.select_dtypes("number")
        return self.cells.assign(**{name: numbers[name] for name in numbers})

    @property
    def card(self):
        return current_card(load_project(self.project))


def messy_rows(rows=1500, seed=3):
    random = np.random.default_rng(seed)

    def some(share):
        return random.random(rows) < share

    def with_words(cells, words, share):
        return np.where(some(share), random.choice(words, rows), cells)

    use, income = random.integers(0, 1000, rows), random.integers(300, 90_000, rows)
    balance, debt, bureau = (random.integers(-2000, 3000, rows) for _ in range(3))
    age, home = random.integers(18, 80, rows), random.integers(0, len(HOMES), rows)
    branch, flag, no_hit = random.integers(1, 4, rows), some(0.4), some(0.1)
    bureau = np.where(some(0.1), random.integers(9997, 10_000, rows), bureau)
    risk = use / 500 - income / 40_000 - (balance + debt) / 2500 - age / 40 + home % 3 / 1.5
    risk += branch / 2 + flag + np.where(no_hit, 1.5, -np.minimum(bureau, 3000) / 2000) - 0.8
    german = str.maketrans(",.", ".,")
    frame = pd.DataFrame(
        {
            "use": with_words([f"{one / 10:.2f}%" for one in use], ["N/A", "", "#DIV/0!"], 0.05),
            "income": with_words([f"${one:,}" for one in income], ["NA", "unknown"], 0.004),
            "balance": [f"({-one:,})" if one < 0 else f"{one:,}" for one in balance],
            "Schuld €": [
                f"{abs(one) + 0.25:,.2f}".translate(german) + ("-" if one < 0 else "")
                for one in debt
            ],
            "bureau": np.where(no_hit, random.choice(["No hit", "NO HIT"], rows), bureau),
            "age ": with_words(age, ["NA", "?"], 0.05),
            "home": [random.choice(list(HOMES.values())[one]) for one in home],
            "branch": with_words([f"{one:03}" for one in branch], ["NA"], 0.05),
            "flag": np.where(flag, "TRUE", "false"),
            "bad": (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
        }
    )
    frame.loc[7, "balance"] = "12,50"
    return frame


def fitted(folder, data, target, *flags):
    """By command line, with the default split and every column in the model."""
    project, scored = folder / "p.scoredesk", folder / "scored.csv"
    assert main(["bin", str(data), "--target", target, *flags, "-o", str(project)]) == 0
    assert main(["fit", str(project), "--all"]) == 0
    assert main(["score", str(project), str(data), "-o", str(scored)]) == 0
    header, *lines = csv.reader(io.StringIO(data.read_text(encoding="utf-8"), newline=""))
    cells = pd.DataFrame(lines, columns=header, dtype=object)
    clean = project_frame(load_project(project)).set_axis(header, axis="columns")
    return Messy(project, data, cells, clean, pd.read_csv(scored)["score"].tolist())

"""Made-up loans, and short ways from a frame to a fitted project."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scoredesk.binning.variables import bin_pending
from scoredesk.core.bins import Bins
from scoredesk.core.samples import Split
from scoredesk.data.choose_target import choose_target
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.data.set_up import new_project
from scoredesk.io.project_file import ProjectFile
from scoredesk.io.sources import open_source
from scoredesk.model.choices import with_choices
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import DataSource, Role

ALL_ROWS = Split(test=0.0)


def loans(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    age, debt = random.integers(18, 80, rows), random.gamma(3, 0.1, rows).round(3)
    home = random.choice(["own", "rent", "owner's flat"], rows)
    blank = random.random(rows) < 0.1
    risk = -1.3 - 0.04 * (age - 45) + 3 * np.where(blank, 0.3, debt - 0.3) + 0.8 * (home == "rent")
    return pd.DataFrame(
        {
            "age": age,
            "debt": np.where(blank, np.nan, debt),
            "home": home,
            "noise": random.integers(0, 2, rows),
            "bad": (random.random(rows) < 1 / (1 + np.exp(-risk))).astype(int),
        }
    )


def with_ids(frame):
    """Rows that keep their samples whatever is done to their other cells."""
    # Not 1, 2, 3: a counter could have been made anew, so it does not identify a row.
    numbers = np.random.default_rng(0).choice(10**8, len(frame), replace=False)
    return frame.assign(loan_id=[f"L{number}" for number in numbers])[["loan_id", *frame]]


def binned(frame, target="bad", *, kind=None, weight=None, split=ALL_ROWS, source=None):
    project = new_project(frame, source or DataSource(None, "", len(frame)))
    project = settings.set_target(project, choose_target(target, frame[target], kind))
    if weight:
        project = settings.set_role(project, weight, Role.WEIGHT)
    dataset = Dataset(frame)
    project = with_draw(settings.set_split(project, split), dataset)
    return bin_pending(project, dataset, installed()), dataset


def by_hand(project, dataset, name, **bins):
    """Give a variable these cuts or groups."""
    variable = project.variables[name]
    edited = variable.binning.edited(Bins(**bins), dataset.totals(project, name))
    return project.with_variables({name: replace(variable, binning=edited)})


def fit(project, dataset, **choices):
    return fit_model(with_choices(project, **choices), dataset)


def fitted(frame, target="bad", **setup):
    return fit_model(*binned(frame, target, **setup))


def saved(folder, frame, target="bad", *, with_model=True, **setup):
    """The path of a project on this frame, saved with its data."""
    frame.to_csv(folder / "data.csv", index=False)
    table, source = open_source(folder / "data.csv", ReadOptions())
    project, dataset = binned(table.frame, target, source=source, **setup)
    save_project(fit_model(project, dataset) if with_model else project, folder / "p.scoredesk")
    return folder / "p.scoredesk"


def encoded(model, frame):
    """The regression's columns, for another library to fit."""
    columns = {term.name: np.array(term.encoding)[term.assign(frame)] for term in model.terms}
    return pd.DataFrame({"const": 1.0, **columns}, index=frame.index)


def verdict(project, name):
    return next(one for one in project.model.selection_results if one.name == name)


def save_project(project, path):
    ProjectFile(path).save(project, overwrite=True)

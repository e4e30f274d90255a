"""Simulated applicants, whose outcomes are known even where they were declined."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

import scoredesk as sd


def applicants(rows=6000, seed=0):
    """Underwriters see `hunch`, which the data lacks, so rejects are worse than they look.

    They also dislike a low `whim`, which has nothing to do with the outcome.
    """
    random = np.random.default_rng(seed)
    bureau, debt, term, hunch, whim = random.normal(size=(5, rows))
    home = random.choice(["own", "rent", "other"], rows, p=[0.4, 0.45, 0.15])
    risk = -0.9 * bureau + 0.6 * debt + 0.5 * (home == "rent") + 0.4 * term + 0.7 * hunch - 1.9
    doubt = -0.8 * bureau + 0.3 * debt + hunch - 1.2 * whim + 0.5 * random.normal(size=rows)
    return pd.DataFrame(
        {
            "app_id": 1000 + 7 * np.arange(rows),
            "bureau": (680 + 50 * bureau).round(),
            "debt": np.exp(0.5 * debt - 1).round(3),
            "home": home,
            "term": (48 + 12 * term).round(),
            "whim": whim.round(2),
            "bad": (random.random(rows) < expit(risk)).astype(int),
            "accepted": doubt < 0.7,
        }
    )


def two_files(everyone):
    """The accepts; and the rejects, who have no outcome and were never given a term."""
    accepts = everyone[everyone["accepted"]].drop(columns="accepted")
    rejects = everyone[~everyone["accepted"]].drop(columns=["accepted", "bad"])
    return accepts.reset_index(drop=True), rejects.assign(term=np.nan).reset_index(drop=True)


def one_file(everyone, mark):
    outcome = everyone["bad"].map({0: "good", 1: "bad"}).where(everyone["accepted"], mark)
    term = everyone["term"].where(everyone["accepted"])
    return everyone.assign(bad=outcome, term=term).drop(columns="accepted")


ACCEPTS, REJECTS = two_files(applicants())


@cache
def accepts_only(split="100"):
    return sd.new_project(ACCEPTS, "bad", split=split)


def quietly(edit, *arguments, **keywords):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return edit(*arguments, **keywords)


def inferred(project=None, rejects=REJECTS, **settings):
    return quietly((project or accepts_only()).infer_rejects, rejects, **settings)


def rows_of(project):
    """The rejects with their inferred outcomes."""
    return project._dataset.inferred(project.project)


def notices(project):
    return " ".join(project.project.model.notices)

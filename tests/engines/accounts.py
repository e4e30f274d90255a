"""Account-months with every kind of column, and the same project on a frame and in an engine."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

import scoredesk as sd
from scoredesk.project.freshness import fit_inputs_of

SAMPLE_ROWS = 4000


def accounts(rows=30_000, seed=0):
    """Three months of each account. `bad`, `loss` and `state` are targets of the three kinds."""
    random = np.random.default_rng(seed)
    score, use, age = random.normal(size=(3, rows))
    home = random.choice(["own", "rent", "o'ther", "租房"], rows, p=[0.4, 0.4, 0.15, 0.05])
    risk = -2.2 - 0.8 * score + 0.6 * use - 0.3 * age + 0.5 * (home == "rent")
    latent = risk + random.logistic(size=rows)
    frame = pd.DataFrame(
        {
            "account_id": 1000 + np.arange(rows) // 3,
            "month": pd.Timestamp("2023-01-31")
            + pd.to_timedelta(random.integers(0, 540, rows), "D"),
            "bureau": np.where(random.random(rows) < 0.04, -9, (600 + 60 * score).round()),
            "use": np.where(random.random(rows) < 0.1, np.nan, (0.5 + use / 5).round(2)),
            "age": (45 + 11 * age).round().astype(np.int32),
            "income": np.exp(random.normal(10, 0.6, rows) - 0.2 * use).round(-2),
            "home": pd.array(np.where(random.random(rows) < 0.03, None, home), dtype="str"),
            "insured": random.random(rows) < 0.3,
            "noise": random.integers(0, 12, rows),
            "weight": random.choice([0.0, 0.5, 1.0, 4.0], rows, p=[0.01, 0.3, 0.49, 0.2]),
            "bad": np.where(random.random(rows) < 0.02, np.nan, latent > 0),
            "loss": (100 + 20 * risk + random.normal(0, 25, rows)).round(1),
            "state": np.select([latent > 0, latent > -2], ["default", "late"], "current"),
        }
    )
    return frame.astype({"month": "datetime64[us]"})


def as_parts(frame, folder, parts=3):
    folder.mkdir()
    for at in range(parts):
        frame.iloc[at::parts].to_parquet(folder / f"part-{at}.parquet", index=False)
    return folder


def project_on(data, target="bad", **keywords):
    """Hashed by the account, so that a frame has the samples that an engine has."""
    others = [
        name
        for name in ("bad", "loss", "state", "weight")
        if name not in (target, keywords.get("weight"))
    ]
    if "engine" in keywords:
        keywords.setdefault("sample_rows", SAMPLE_ROWS)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return sd.new_project(
            data, target, **{"hash_by": "account_id", "ignore": others, **keywords}
        )


def pair(frame, folder, target="bad", **keywords):
    """The project on the frame, and in DuckDB with only a sample of the rows at hand."""
    files = as_parts(frame, folder / "accounts")
    return project_on(frame, target, **keywords), project_on(
        files, target, engine="duckdb", **keywords
    )


def with_model_of(project, other):
    """`project` with the other's bins and model, so that their figures must be the same."""
    state = replace(
        project.project, variables=other.project.variables, selection=other.project.selection
    )
    model = replace(other.project.model, fit_inputs=fit_inputs_of(state))
    return sd.Project.of(replace(state, model=model), project._dataset)

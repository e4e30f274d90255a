"""A project that uses every feature, for the tests that wander over the whole window."""

import warnings

import pandas as pd

import scoredesk as sd
from tests.monitoring.conftest import dated
from tests.project.test_ordering import employees


def applications(rows, seed=0, start="2023-01"):
    frame = dated(rows, seed, start).assign(length=employees(rows)["length"])
    frame["branch"] = [f"branch {number * 7 % 11}" for number in range(rows)]
    frame.loc[::30, "age"] = -999
    return frame


def finished(folder, rows=1500):
    """Its path. Beside it lie its data, `rejects.csv` and `later.csv`."""
    applications(rows).to_csv(folder / "loans.csv", index=False)
    applications(rows, 1, "2024-01").to_csv(folder / "later.csv", index=False)
    declined = applications(rows, 2)
    declined = pd.concat([declined[declined["bad"] == 1], declined[::9]])
    declined.drop(columns="bad").to_csv(folder / "rejects.csv", index=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        project = (
            sd.new_project(folder / "loans.csv", "bad", split="60/20/20")
            .derive("burden", "debt * 1000 / income")
            .exclude_rows("age > 77", "Policy")
            .fit()
            .copy_model("Challenger")
            .open_model("Model 1")
            .infer_rejects(folder / "rejects.csv")
            .set_cutoff(520)
            .find_grades(4)
            .set_reason_code("age", "R01", "Too young")
            .add_incumbent("income")
            .set_monitoring(files=[folder / "later.csv"], by="quarter")
        )
        project.save(folder / "finished.scoredesk")
    return folder / "finished.scoredesk"

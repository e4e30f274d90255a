import warnings

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.jobs import baselines
from tests.modelling import loans


def dated(rows=3000, seed=0, start="2023-01", months=12):
    """Loans that can be told apart by their income, spread over some months."""
    random = np.random.default_rng(seed + 100)
    frame = loans(rows, seed).drop(columns="noise")
    income = np.exp(random.normal(10 - 0.4 * frame["bad"], 0.6)).round(2)
    month = np.datetime64(start) + np.sort(random.integers(months, size=rows))
    return frame.assign(income=income, opened=pd.to_datetime(month))


def later(rows=3000, seed=1, months=12):
    return dated(rows, seed, "2024-01", months)


@pytest.fixture(autouse=True)
def as_in_a_new_process():
    baselines._counted.clear()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        yield


@pytest.fixture(scope="session")
def card():
    """With a sealed test sample."""
    return sd.new_project(dated(6000), "bad").fit()


@pytest.fixture
def alone(card, tmp_path):
    """The card's project file, whose data has gone."""
    card.save(tmp_path / "card.scoredesk")
    for data in tmp_path.glob("*.parquet"):
        data.unlink()
    baselines._counted.clear()
    return tmp_path / "card.scoredesk"

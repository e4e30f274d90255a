import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.cumulative_counts import count_values
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample, Split
from scoredesk.core.target import Kind
from scoredesk.core.values import as_values
from scoredesk.data.likely_codes import find_likely_codes, likely_codes
from tests.modelling import binned, loans, saved

RANDOM = np.random.default_rng(0)
COUNTS = np.minimum(RANDOM.geometric(0.4, 5000) - 1, 17)
INCOMES = RANDOM.lognormal(10.5, 0.8, 5000).round()
DAYS = RANDOM.integers(0, 700, 5000)
SCORES = RANDOM.integers(500, 800, 5000)
CHANGES = RANDOM.normal(0, 20, 5000).round(1)


def found(body, added, special=()):
    values = np.concatenate([body, *([code] * rows for code, rows in added.items())])
    outcome = Outcome(Kind.BINARY, np.arange(len(values)) % 2.0)
    return likely_codes(count_values(as_values(values), outcome, special))


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        (COUNTS, {96: 5, 98: 260}),
        (COUNTS, {-9: 500, -8: 20, -7: 900}),
        (COUNTS, {-999: 10, 999: 10}),
        (CHANGES, {-999: 40}),
        (INCOMES, {9999999: 1}),
        (INCOMES, {-99999: 30, 9999998: 20, 9999999: 20}),
        (DAYS, {999: 800}),
        (DAYS, {-1: 800}),
        (-20 * DAYS, {365243: 900}),
        (SCORES, {0: 250}),
        (SCORES, {0: 250, 9999: 40}),
        (RANDOM.poisson(2, 5000), {-3: 80, -2: 90, -1: 85}),
        (np.append(COUNTS, np.inf), {99: 30}),
    ],
)
def test_made_up_values_apart_from_the_rest_are_offered(body, codes):
    assert found(body, codes) == tuple(codes)
    assert found(body, codes, special=[float(code) for code in codes]) == ()


@pytest.mark.parametrize(
    ("body", "others"),
    [
        (COUNTS, {-2: 900, -1: 1500}),
        (COUNTS, {24: 3, 46: 2, 66: 1}),
        (COUNTS, {98: 1}),
        (INCOMES, {6_000_000: 5}),
        (INCOMES, {-350: 4, -20: 4}),
        (DAYS, {-1: 6}),
        (DAYS + 50, {0: 900}),
        (COUNTS, {-3: 8, -2: 60, -1: 300}),
        (DAYS % 97, {97: 60, 98: 60, 99: 300}),
        (np.repeat([12, 24, 36], 100), {96: 50}),
        (np.zeros(100), {99: 50}),
        (CHANGES, {}),
        (np.array([np.nan, np.nan]), {}),
    ],
)
def test_a_long_tail_or_a_scale_is_left_alone(body, others):
    assert found(body, others) == ()


def test_what_is_derived_from_a_variable_is_counted_again_when_its_codes_are_set_apart():
    frame = loans()
    frame.loc[::30, "age"] = -999
    project = sd.new_project(frame, "bad", split="100").derive("is_old", "age > 50")
    blanks = project.set_likely_codes_apart().bins["is_old"].table.set_index("bin")["count"]
    assert blanks["(missing)"] == (frame["age"] == -999).sum()


def test_a_code_in_sealed_rows_alone_is_not_seen():
    frame = loans()
    project, dataset = binned(frame, split=Split())
    frame.loc[dataset.assignment(project).rows(Sample.TEST)[:50], "age"] = -999
    assert find_likely_codes(project, dataset) == {}


def test_the_explorer_sets_them_apart(tmp_path):
    frame = loans().assign(age=lambda rows: rows["age"].where(rows.index % 9 > 0, -999))
    explorer = sd.explore(saved(tmp_path, frame, with_model=False))
    assert explorer.likely_codes() == {"age": (-999,)}
    after = explorer.set_likely_codes_apart()
    assert (after["age"].binning.bins.special, after.likely_codes()) == ((-999,), {})


def test_real_files(shared_data):
    heloc = pd.read_csv(shared_data / "heloc.csv")
    codes = find_likely_codes(*binned(heloc.replace({"Bad": 1, "Good": 0}), "RiskPerformance"))
    assert codes == {
        name: tuple(code for code in (-9, -8, -7) if code in heloc[name].to_numpy())
        for name in heloc.select_dtypes("number")
    }
    taiwan = pd.read_csv(shared_data / "taiwan_default.csv")
    assert find_likely_codes(*binned(taiwan, taiwan.columns[-1])) == {}

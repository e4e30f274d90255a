"""What a sample lacks is counted in the table, allowed for, or else said to be of the sample."""

import numpy as np
import pandas as pd
import pytest

from scoredesk.cli import main
from scoredesk.core.samples import Sample
from scoredesk.data.groupings import ByValue
from scoredesk.data.waterfall import waterfall
from scoredesk.engines import resolution
from scoredesk.engines.extent import Extent
from scoredesk.model import all_rows
from scoredesk.project.settings import on_sample
from tests.engines.accounts import accounts, as_parts, pair, project_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def panel(customers=1500, loans=2, months=10):
    """A customer's rows all have one outcome, and an account's one `opening` balance."""
    random = np.random.default_rng(0)
    account = np.arange(customers * loans).repeat(months)
    risk = random.normal(size=customers)
    return pd.DataFrame(
        {
            "account_id": account,
            "holder": account // loans,
            "opening": random.lognormal(8, 1, customers * loans)[account],
            "band": risk.round()[account // loans],
            "bad": (risk + random.logistic(size=customers) > 1).astype(int)[account // loans],
        }
    )


def test_values_that_stay_the_same_within_an_account_are_put_on_a_grid(tmp_path, monkeypatch):
    monkeypatch.setattr(resolution, "MOST_VALUES", 1000)
    engine = project_on(as_parts(panel(), tmp_path / "rows"), engine="duckdb", ignore=[])
    project, dataset = engine.project, engine._dataset
    assert dataset.frame["opening"].nunique() < 1000
    grids = [dataset.condensed(project, (ByValue(n),)).grid(n) for n in ("opening", "band")]
    assert [grid is not None for grid in grids] == [True, False]


def test_a_postcode_is_not_taken_for_a_key_as_an_account_number_is():
    ids = np.arange(10_000).repeat(24)
    postcodes = np.random.default_rng(0).integers(0, 20_000, 10_000)[ids]
    sample = pd.DataFrame({"id": ids, "postcode": postcodes})
    extent = Extent.of(sample, ["id"], 80 * len(sample))
    assert extent.distinct(sample["id"]) == 800_000
    assert 20_000 < extent.distinct(sample["postcode"]) < 200_000


@pytest.mark.parametrize(
    ("drawn_by", "group", "rows"), [("account_id", "holder", 20), ("holder", "account_id", 10)]
)
def test_a_group_that_is_named_later_costs_what_it_does_in_memory(tmp_path, drawn_by, group, rows):
    files = as_parts(panel(), tmp_path / "rows")
    engine = project_on(files, engine="duckdb", ignore=[], hash_by=drawn_by).set_role(
        group, "group"
    )
    assert engine.project.data.engine.sample_by == (drawn_by,)
    effect = engine._dataset.census(engine.project).outcome.design_effect
    assert effect == pytest.approx(rows, rel=0.25)
    notices = " ".join(engine.fit().project.model.notices)
    assert ("parts the groups" in notices) == (group == "holder")


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return pair(accounts(), tmp_path_factory.mktemp("pair"))


def test_the_training_range_is_that_of_all_the_training_rows(both):
    whole, engine = both
    frame = whole._dataset.frame
    training = frame.iloc[whole._dataset.assignment(whole.project).rows(Sample.TRAINING)]
    spans = {term.name: term.span for term in engine.fit().project.model.terms if term.span}
    assert len(spans) >= 3
    for name, span in spans.items():
        assert (span.low, span.high) == (training[name].min(), training[name].max())


def test_the_cost_of_fixed_points_is_of_all_the_training_rows(both):
    whole, engine = (one.fit().fix_points("age", 0, 0).project.model for one in both)
    assert engine.fixing_gini == pytest.approx(whole.fixing_gini, abs=0.002)


def test_a_fit_that_has_not_settled_says_so(both, monkeypatch):
    assert "settled" not in " ".join(both[1].fit().project.model.notices)
    monkeypatch.setattr(all_rows, "_MOST_ROUNDS", 1)
    assert "had not settled" in " ".join(both[1].fit().project.model.notices)


def test_the_totals_of_the_sample_are_kept_apart_from_the_tables(both):
    project, dataset = both[1].project, both[1]._dataset
    of_sample, of_table = (dataset.totals(one, "age") for one in (on_sample(project), project))
    assert of_sample.rows[0, -1] == dataset.assignment(project).sizes[Sample.TRAINING]
    assert of_table.rows[0, -1] == dataset.census(project).sizes[Sample.TRAINING]


def test_remarks_on_a_formula_name_the_sample(both):
    with pytest.warns(UserWarning, match="a sample of") as said:
        both[1].derive("rare", "IF(home = 'boat', 1, 0)")
    assert [" a sample of " in str(one.message) for one in said] == [True, True]


def test_the_comparison_of_binners_names_the_sample(both, tmp_path, capsys):
    both[1].save(path := tmp_path / "accounts.scoredesk")
    assert main(["compare", str(path), "--variable", "insured"]) == 0
    assert "held-out figures are of a sample of" in capsys.readouterr().err


def test_the_rows_that_a_count_stands_for_are_drawn_together():
    extent = Extent(80, np.arange(3))
    assert extent.fellows(pd.Series(["a", "a", None]), None) == 80
    assert extent.fellows(pd.Series(["a", "b", None]), np.array([0, 0, 0, 1, 2, 2])) == 1


def test_an_exclusion_too_rare_for_the_sample_still_tells_no_sealed_outcome(tmp_path):
    frame = accounts()
    frame["recovered"] = frame.index.isin(frame.index[frame["bad"] == 1][:40]).astype(int)
    whole, engine = pair(frame, tmp_path, exclude_rows="recovered > 0")
    assert engine._dataset.frame["recovered"].sum() < 10
    theirs, ours = (waterfall(one.project, one._dataset) for one in (whole, engine))
    assert any(line.deferred for line in theirs)
    assert [(a.rows, a.deferred) for a in ours] == [(a.rows, a.deferred) for a in theirs]

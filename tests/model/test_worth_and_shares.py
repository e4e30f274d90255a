"""The evidence for a selection, a share's fractional logit, and the table of contributions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.model.regression import Regression
from scoredesk.model.screening import screen
from tests.modelling import binned, loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_losses(rows=3000):
    frame, random = loans(rows), np.random.default_rng(2)
    mean = expit(2.5 - 0.06 * (frame["age"] - 45) + 1.5 * (frame["home"] == "rent"))
    loss = random.beta(2 * mean, 2 * (1 - mean)).round(3)
    return frame.drop(columns="bad").assign(loss=np.where(frame.index % 200, loss, -0.1))


def test_each_variables_worth_is_that_of_a_refit():
    frame = loans(4000).assign(part=lambda f: np.where(f.index % 4, "build", "check"))
    project = sd.new_project(frame, "bad", split_by="part", validation_value="check")
    project = project.fit(force_out=["home"])
    woe, build = project.woe(frame, ["age", "debt", "home"]), frame["part"] == "build"

    def fit(names):
        return sm.Logit(frame["bad"][build], sm.add_constant(woe[names][build])).fit(disp=0)

    def ginis(*names):
        risk = fit(list(names)).predict(sm.add_constant(woe[list(names)])).round(12)
        return np.array([2 * roc_auc_score(frame["bad"][r], risk[r]) - 1 for r in (build, ~build)])

    table, adds = project.worth(), ["adds_training", "adds_validation"]
    both = ginis("age", "debt")
    assert table.loc["debt", adds].tolist() == pytest.approx(both - ginis("age"))
    assert table.loc["home", adds].tolist() == pytest.approx(ginis("age", "debt", "home") - both)
    assert list(table.index[table["in_model"]]) == ["age", "debt"]
    wald = fit(["age", "debt"]).tvalues["debt"] ** 2
    assert table.loc["debt", "wald_chi2"] == pytest.approx(wald, rel=1e-4)
    steps = project.steps()[["training", "validation"]].to_numpy()
    assert steps == pytest.approx(np.array([ginis("age"), both]))


def test_a_trial_on_a_variable_and_its_twin_shares_the_coefficient():
    project, dataset = binned(loans().assign(twin=lambda rows: rows["age"]))
    regression = Regression(screen(project, dataset).design(["age", "twin"]), lambda: None)
    alone = regression.maximum(np.array([0, 1])).beta[1]
    both = regression.maximum(np.array([0, 1, 2])).beta[1:]
    assert both.sum() == pytest.approx(alone, rel=0.01)


def test_the_worth_of_a_sealed_sample_is_not_given():
    table = sd.new_project(loans(), "bad").fit(method="joint").worth()
    assert list(table) == ["in_model", "wald_chi2", "adds_training"]
    assert (table.loc[["age", "debt", "home"], "adds_training"] > 0.005).all()


def test_a_share_gets_papke_and_wooldridges_fractional_logit():
    frame = with_losses()
    project = sd.new_project(frame, "loss", split="100").fit()
    names = project.project.model.names
    labels = project.bin_labels(frame, names)
    means = logit(labels.apply(lambda bins: frame["loss"].groupby(bins).transform("mean")))
    plain = sm.GLM(frame["loss"], sm.add_constant(means), sm.families.Binomial()).fit(
        cov_type="HC0"
    )
    assert project.coefficients["coefficient"].to_numpy() == pytest.approx(plain.params, abs=1e-6)
    assert project.coefficients["std_error"].to_numpy() == pytest.approx(plain.bse, rel=1e-3)
    predicted = project.score(frame)["prediction"]
    assert predicted.between(0, 1).all()
    assert project.project.model.explained == pytest.approx(
        project.evaluate()["Training"].metrics["r2"]
    )
    assert project.fit(link="linear").score(frame)["prediction"].max() > 1


def test_an_amount_that_is_no_share_stays_linear():
    project = sd.new_project(with_losses().assign(loss=lambda f: 100 * f["loss"]), "loss")
    assert not project.fit().project.model.fractional
    with pytest.raises(sd.ScoreDeskError, match="needs a share"):
        project.fit(link="logit")


def test_no_loss_of_the_public_file_is_predicted_over_1(shared_data):
    frame = pd.read_csv(shared_data / "lendingclub_lgd_derived.csv")
    project = sd.new_project(frame, "lgd").fit(force_in=["recoveries"])
    assert project.score(frame)["prediction"].between(0, 1).all()


@pytest.mark.parametrize("kind", ["binary", "linear", "logit", "classes"])
def test_contributions_add_up_to_the_prediction(kind):
    frame = with_losses(1500)
    targets = {"binary": frame["loss"] > 0.9, "classes": pd.cut(frame["loss"], 3, labels=[*"xyz"])}
    frame["loss"] = targets.get(kind, frame["loss"])
    project = sd.new_project(frame, "loss").fit(**({"link": "linear"} if kind == "linear" else {}))
    table, model = project.contributions, project.project.model
    table = table[list(model.classes or ["contribution"])]
    labels = project.bin_labels(frame, model.names).astype(str)
    total = table.iloc[0].to_numpy() + sum(table.loc[n].loc[labels[n]].to_numpy() for n in labels)
    scored = project.score(frame).filter(
        regex="probability|^prediction" if kind != "classes" else "probability"
    )
    expected = {"linear": total, "classes": softmax(total, axis=1)}.get(kind, expit(total))
    assert scored.to_numpy() == pytest.approx(expected, abs=0.02 if kind == "binary" else 1e-9)


def test_ranks_and_bands_agree_with_scipy_and_pandas():
    random = np.random.default_rng(0)
    predicted = random.random(2000)
    actual = (predicted + random.normal(0, 0.4, 2000)).round(1)
    found = sd.evaluate(actual, predicted, "regression")
    assert found.metrics["spearman"] == pytest.approx(spearmanr(actual, predicted).statistic)
    means = pd.Series(actual).groupby(pd.qcut(predicted, 10, labels=False)).mean()
    assert found.tables["bands"]["actual"].to_numpy() == pytest.approx(means)
    counts = random.integers(1, 4, 2000)
    weighted = sd.evaluate(actual, predicted, "regression", weights=counts).metrics["spearman"]
    assert weighted == pytest.approx(spearmanr(actual.repeat(counts), predicted.repeat(counts))[0])


def test_a_neutral_bin_contributes_exactly_nothing():
    frame = loans().drop(columns="bad")
    frame["price"] = 1234.567 * frame["age"] + 54321.1 * (frame["home"] == "rent")
    frame["price"] += np.random.default_rng(0).normal(0, 20000, len(frame))
    table = sd.new_project(frame, "price").fit().contributions
    assert set(table["contribution"][table["share"] == 0]) == {0}

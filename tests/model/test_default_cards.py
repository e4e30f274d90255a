"""What gets onto a card by default: no noise, no plain leak, and all that is real."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import log_loss

import scoredesk as sd
from scoredesk.binning.variables import bin_pending
from scoredesk.model.card import current_card
from scoredesk.model.chance import chance
from scoredesk.model.predict import predict
from scoredesk.plugin_host.registry import installed
from scoredesk.project import settings
from scoredesk.project.fitted_model import Status
from scoredesk.project.state import Role
from tests.modelling import binned, by_hand, encoded, fit, fitted, loans, verdict


def with_random_columns(frame, seed):
    """Sixteen of numbers, and four of 20 levels."""
    random, levels = np.random.default_rng(seed), [f"kind {c}" for c in "abcdefghijklmnopqrst"]
    columns = [random.normal(size=len(frame)) for _ in range(16)]
    columns += [random.choice(levels, len(frame)) for _ in range(4)]
    return frame.assign(**{f"random {at}": column for at, column in enumerate(columns)})


def random_ones(model):
    return [name for name in model.names if name.startswith("random")]


@pytest.mark.parametrize(
    ("values", "arguments"),
    [
        *((size, {}) for size in (2, 5, 30, 3000)),
        (3000, {"min_share": 0.01}),
        (3000, {"trend": "none"}),
        (10, {"trend": "none"}),
        (3000, {"trend": "peak"}),
        (3000, {"binner": "best-ks"}),
        (3000, {"binner": "equal-frequency"}),
        (3000, {"kind": "continuous"}),
        (3000, {"kind": "multiclass"}),
        (3000, {"weights": np.random.default_rng(0).lognormal(size=1500)}),
        *((size, {"categorical": True}) for size in (4, 20, 100)),
        (20, {"categorical": True, "kind": "continuous"}),
        (20, {"categorical": True, "kind": "multiclass"}),
        (20, {"categorical": True, "max_bins": 8, "min_share": 0.05, "trend": "none"}),
    ],
)
def test_about_one_random_column_in_twenty_passes_for_real(values, arguments):
    random, passed = np.random.default_rng(values), 0
    x = random.integers(0, values, 1500)
    for _ in range(300):
        latent = random.normal(size=1500)
        by_kind = {"continuous": latent, "multiclass": np.digitize(latent, [-1, 0, 1])}
        y = by_kind.get(arguments.get("kind"), latent > 0.7)
        passed += chance(sd.bin_variable(x, y, **arguments).binning) <= 0.05
    assert 0.01 <= passed / 300 <= 0.09


def test_of_twenty_random_columns_about_one_gets_onto_the_german_card(sample_path):
    frame = sd.read_table(sample_path)
    models = [fitted(with_random_columns(frame, seed), "creditability").model for seed in range(8)]
    assert np.mean([len(random_ones(model)) for model in models]) <= 1.5
    assert min(len(model.names) - len(random_ones(model)) for model in models) >= 10
    assert any("A random column" in one.reason for one in models[0].selection_results)


@pytest.mark.parametrize("target", ["amount", "grade"])
def test_noise_stays_out_of_the_other_models_too(target):
    frame = loans().drop(columns="bad")
    amount = frame.age + np.random.default_rng(9).normal(0, 20, len(frame))
    frame[target] = amount if target == "amount" else pd.cut(amount, 3, labels=list("xyz"))
    models = [fitted(with_random_columns(frame, seed), target).model for seed in range(10, 15)]
    assert all("age" in model.names for model in models)
    assert np.mean([len(random_ones(model)) for model in models]) <= 1.5


def test_many_levels_that_only_repeat_a_chosen_variable_stay_out():
    random = np.random.default_rng(0)
    district = random.integers(0, 200, 8000)
    frame = pd.DataFrame({"district": [f"d {at:x}" for at in district], "north": district % 2})
    frame["bad"] = random.logistic(size=8000) < frame.north - 1.5
    project = fit(*binned(frame), force_in="north", max_correlation=1)
    assert project.model.names == ["north"]
    assert verdict(project, "district").status is Status.INSIGNIFICANT


def dealers(rows, seed, effects):
    random = np.random.default_rng(seed)
    score, dealer = random.normal(size=rows), random.integers(0, len(effects), rows)
    risk = effects[dealer] - score + random.logistic(size=rows)
    frame = pd.DataFrame({"score": score.round(1), "dealer": [f"d {at:x}" for at in dealer]})
    return frame.assign(risk=risk)


@pytest.mark.parametrize("kind", ["binary", "continuous", "multiclass"])
def test_many_small_levels_with_a_modest_effect_help_on_new_rows(kind):
    effects = np.random.default_rng(0).normal(0, 0.5, 300)
    old, new = dealers(8000, 1, effects), dealers(40_000, 2, effects)
    for frame in (old, new):
        risk = frame.pop("risk")
        by_kind = {"binary": risk > 2.3, "multiclass": np.digitize(risk, [-1, 2])}
        frame["y"] = by_kind.get(kind, risk) * 1
    project, dataset = binned(old, "y")
    assert "flatters it" in project.variables["dealer"].binning.notices[0]

    def loss(model):
        predicted = predict(model, new)
        return (
            np.mean((new.y - predicted) ** 2)
            if kind == "continuous"
            else log_loss(new.y, predicted)
        )

    with_dealer = fit(project, dataset).model
    assert "dealer" in with_dealer.names
    assert loss(with_dealer) < loss(fit(project, dataset, force_out="dealer").model)
    assert not any(one.leak for one in with_dealer.selection_results)


def test_regions_grouped_by_hand_on_other_grounds_keep_their_woe():
    frame = dealers(8000, 1, np.where(np.arange(300) < 150, -0.2, 0.2))
    project, dataset = binned(frame.assign(bad=frame.pop("risk") > 2.3))
    halves = (tuple(f"d {at:x}" for at in range(*ends)) for ends in ((150,), (150, 300)))
    binning = by_hand(project, dataset, "dealer", groups=tuple(halves)).variables["dealer"].binning
    assert (binning.lucky, binning.tally.used) == (False, None)


def test_a_flag_of_loans_that_never_default_is_used_at_its_tempered_woe():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"score": random.normal(size=8000).round(1)})
    frame["secured"] = (random.random(8000) < 0.1) * 1
    frame["bad"] = (random.logistic(size=8000) < -4 - frame.score) & (frame.secured == 0)
    model = fitted(frame).model
    assert sorted(model.names) == ["score", "secured"]
    assert model.terms[model.names.index("secured")].estimate.value == pytest.approx(-1, abs=0.1)


def test_a_small_knock_out_is_named_but_does_not_cost_a_score_its_place():
    frame = loans(20_000)
    struck = frame.index[frame.bad == 1][:60]
    frame["fraud"] = frame.index.isin(struck) * 1
    frame["age"] = frame.age.mask(frame.fraud == 1)
    project = fitted(frame)
    assert verdict(project, "fraud").status is Status.LEAK
    assert verdict(project, "age").kept
    assert "knock-out" in verdict(project, "age").leak


def test_a_leak_is_found_beside_a_strong_honest_variable():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(6000, 4))).add_prefix("x")
    bad = random.logistic(size=6000) < -2.5 - 2 * frame.x0
    chased = (random.random(6000) < np.where(bad, 0.7, 0.003)) * 1
    project = fitted(frame.assign(bad=bad, sent_to_collections=chased, step=chased))
    assert verdict(project, "sent_to_collections").status is Status.LEAK
    assert verdict(project, "step").leak
    assert verdict(project, "x0").kept


def test_a_flag_that_is_always_bad_is_named_and_can_be_forced_in():
    frame = loans()
    frame["flag"] = frame.bad * (np.arange(3000) % 2)
    project, dataset = binned(frame)
    automatic = fit(project, dataset)
    assert verdict(automatic, "flag").status is Status.LEAK
    assert "a leak, or a knock-out rule" in verdict(automatic, "flag").reason
    assert automatic.model.notices[0].startswith("Likely leakage: 'flag' is left out")
    card = current_card(fit(project, dataset, force_in="flag"))
    points = card.characteristics[card.names.index("flag")].points
    assert points[0] - points[1] > 100


@pytest.mark.parametrize("written", ["number", "text", "text with a filler", "for the goods"])
def test_a_date_of_the_outcome_is_left_out(written):
    frame = loans()
    month = pd.Series(np.random.default_rng(0).integers(0, 60, 3000))
    known = month if written in ("number", "for the goods") else "month " + month.astype(str)
    filler = "open" if written == "text with a filler" else None
    frame["closed"] = known.where(frame.bad == (written != "for the goods"), filler)
    project = fitted(frame)
    assert verdict(project, "closed").status is Status.LEAK
    assert sorted(project.model.names) == ["age", "debt", "home"]


@pytest.mark.parametrize("slope", [1.5, 2.5, 3.5])
@pytest.mark.parametrize("intercept", [-5, -2, 0])
def test_a_bureau_score_stays_in_however_strong(slope, intercept):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(20_000, 6))).add_prefix("x")
    risk = intercept - slope * frame.x0 + 0.2 * frame.sum(axis=1)
    project = fitted(frame.assign(bad=random.logistic(size=20_000) < risk))
    assert verdict(project, "x0").status is Status.SELECTED


@pytest.mark.parametrize("shape", [np.asarray, np.exp], ids=["even", "lognormal"])
def test_a_strong_predictor_of_an_amount_stays_in(shape):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(5000, 6))).add_prefix("x")
    frame["price"] = 100 * shape(frame.x0 + random.normal(0, 0.4, 5000))
    assert fitted(frame, "price").model.names[0] == "x0"


def test_an_amount_that_fixes_the_loss_is_left_out_whatever_its_name():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(5000, 6))).add_prefix("x")
    regained = random.random(5000) * (random.random(5000) < 0.6)
    frame = frame.assign(x0=regained * random.lognormal(8, 0.7, 5000), loss=1 - regained)
    assert verdict(fitted(frame, "loss"), "x0").status is Status.LEAK


def test_real_leaks_are_left_out_and_strong_variables_are_not(shared_data):
    def left_out(file, target):
        model = fitted(sd.read_table(shared_data / file), target).model
        return {one.name for one in model.selection_results if one.status is Status.LEAK}

    leaks = left_out("lendingclub_lgd_derived.csv", "lgd")
    assert leaks == {"recoveries", "collection_recovery_fee"}
    honest = {"hmeq.csv": "Default", "breast_cancer.csv": "target", "wine.csv": "target"}
    honest |= {"ames.csv": "Sale_Price", "longley.csv": "y"}
    assert not any(left_out(file, target) for file, target in honest.items())


def test_thin_bins_get_neither_the_most_points_nor_the_least():
    frame = loans(6000)
    frame["age"] = frame.age.astype(float)
    frame.loc[frame.index[frame.bad == 0][:25], "age"] = np.nan
    frame.loc[[*frame.index[frame.bad == 1][:2], frame.index[frame.bad == 0][30]], "age"] = -9
    project, dataset = binned(frame)
    project = bin_pending(settings.set_special(project, (-9.0,)), dataset, installed())
    card = current_card(fit(project, dataset))
    age = card.characteristics[card.names.index("age")]
    *ordinary, special, blank = age.points
    assert min(ordinary) <= special < blank <= max(ordinary)
    assert age.term.encoding == tuple(project.variables["age"].binning.tally.encoding)


def oversampled(seed, bads=200, goods=2000):
    random = np.random.default_rng(seed)
    bad = np.repeat([1, 0], [bads, goods])
    x = random.normal(size=(len(bad), 5)) + 0.6 * bad[:, np.newaxis]
    return pd.DataFrame(x).add_prefix("x").assign(bad=bad, w=np.where(bad, 1.0, 50.0))


def test_oversampled_bads_select_all_five_strong_variables_and_no_noise():
    models = [
        fitted(with_random_columns(oversampled(s), s + 9), weight="w").model for s in range(4)
    ]
    assert all({f"x{at}" for at in range(5)} <= set(model.names) for model in models)
    assert np.mean([len(random_ones(model)) for model in models]) <= 1.5


@pytest.mark.parametrize("weights", ["by class", "lognormal"])
def test_a_weighted_coefficient_covers_the_truth_95_times_in_100(weights):
    random, covered = np.random.default_rng(0), 0
    bad = np.repeat([1, 0], [200, 800])
    for _ in range(200):
        flag = random.random(1000) < np.where(bad, 0.6, 0.3)
        w = np.where(bad, 1.0, 50.0) if weights == "by class" else random.lognormal(0, 0.8, 1000)
        frame = pd.DataFrame({"flag": flag * 1, "bad": bad, "w": w})
        (term,) = fit(*binned(frame, weight="w"), force_in="flag").model.terms
        gap = term.encoding[1] - term.encoding[0]
        miss = term.estimate.value * gap - np.log(0.6 / 0.4 / (0.3 / 0.7))
        covered += abs(miss) < 1.96 * term.estimate.error * abs(gap)
    assert 0.91 <= covered / 200 <= 0.99


def test_groups_give_clustered_errors_and_keep_repeated_noise_out():
    accounts = with_random_columns(loans(1500), 7).assign(account=np.arange(1500))
    frame = accounts.loc[accounts.index.repeat(6)].reset_index(drop=True)
    project, dataset = binned(frame)
    assert len(random_ones(fit(project, dataset).model)) > 5
    grouped = bin_pending(settings.set_role(project, "account", Role.GROUP), dataset, installed())
    model = fit(grouped, dataset).model
    assert len(random_ones(model)) <= 2
    peer = sm.GLM(frame.bad, encoded(model, frame), sm.families.Binomial())
    peer = peer.fit(tol=1e-12, cov_type="cluster", cov_kwds={"groups": frame.account})
    errors = [term.estimate.error for term in model.terms]
    assert errors == pytest.approx(peer.bse.to_numpy()[1:], rel=1e-3)

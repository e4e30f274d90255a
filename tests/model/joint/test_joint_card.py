"""The joint card on made-up data whose true effects are known, and on real data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.core.limits import Trend
from scoredesk.jobs.fit import NothingSelected
from scoredesk.model.joint import shortlist
from scoredesk.model.predict import predict
from tests.model.joint.cards import check_rules, effects, joint, outcomes, project, term
from tests.model.test_default_cards import random_ones, with_random_columns
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def known(rows, seed=0):
    """A step, a line, a valley, levels and a blank; `echo` only follows the line."""
    random = np.random.default_rng(seed)
    common = random.normal(size=rows)
    step, line = (0.6 * common + 0.8 * random.normal(size=rows) for _ in range(2))
    valley, level = random.uniform(-2, 2, rows), random.integers(0, 4, rows)
    blank = random.random(rows) < 0.1
    true = {
        "step": 1.0 * (step >= 0.5),
        "line": np.where(blank, 0.4, -0.6 * line),
        "valley": 0.3 * valley**2,
        "level": np.array([0, 0, 0.5, -0.6])[level],
    }
    columns = {
        "step": step.round(3),
        "line": np.where(blank, np.nan, line.round(3)),
        "valley": valley.round(3),
        "level": np.array(list("abcd"))[level],
        "echo": level + random.normal(0, 1, rows),
        "bad": outcomes(sum(true.values()) - 2, random),
    }
    return pd.DataFrame(columns), true


def gini(card, frame):
    return 100 * (1 - 2 * roc_auc_score(frame.bad, card.score(frame)["score"]))


def test_known_effects_are_recovered():
    frame, true = known(60_000)
    card = joint(frame)
    check_rules(card)
    for name, effect in true.items():
        found = effects(card, name)[term(card, name).assign(frame)]
        assert np.std(found - effect) < 0.3 * np.std(effect), name
    step = term(card, "step")
    assert step.bins.cuts[np.diff(effects(card, "step")[:-1]).argmax()] == 0.5
    assert card.project.variables["valley"].binning.shape is Trend.VALLEY
    assert "echo" not in card.project.model.names or np.ptp(effects(card, "echo")) < 0.1
    assert predict(card.project.model, frame).mean() == pytest.approx(frame.bad.mean(), abs=1e-6)


def test_it_beats_woe_and_a_plain_penalised_fit_and_is_calibrated():
    new, true = known(40_000, seed=99)
    truth, errors, slopes = sum(true.values()) - 2, [], []
    for seed in range(4):
        frame, _ = known(3000, seed)
        start = project(frame)
        ours, woe = (logit(predict(one.project.model, new)) for one in (joint(start), start.fit()))
        both = pd.concat([frame, new], ignore_index=True).drop(columns="bad")
        tenths = both.apply(lambda x: x if x.name == "level" else pd.qcut(x, 10))
        x = pd.get_dummies(tenths, dummy_na=True).to_numpy(float)
        ridges = (LogisticRegression(C=c).fit(x[:3000], frame.bad) for c in (0.03, 0.1, 0.3, 1))
        ridge = min(np.std(one.decision_function(x[3000:]) - truth) for one in ridges)
        errors.append([np.std(ours - truth), np.std(woe - truth), ridge])
        slopes.append(np.polyfit(ours, truth, 1)[0])
    ours, *others = np.mean(errors, axis=0)
    assert ours < min(others)
    assert np.mean(slopes) == pytest.approx(1, abs=0.1)


def test_each_variable_left_out_has_its_reason():
    random = np.random.default_rng(0)
    a, b, c = random.normal(size=(3, 8000))
    bad = outcomes(a + 0.5 * c - 0.6 * b - 1.5, random)
    frame = pd.DataFrame(
        {
            "a": a,
            "twin": a + random.normal(0, 0.1, 8000),
            "against": 0.75 * a + 0.66 * b,
            "c": c,
            "noise": random.normal(size=8000),
            "leak": np.where(random.random(8000) < 0.99, bad, 1 - bad),
            "knock-out": bad * (random.random(8000) < 0.1),
            "banned": b,
            "bad": bad,
        }
    )
    card = joint(frame, force_out=["banned"])
    status = card.selection.status.to_dict()
    assert {status.pop("a"), status.pop("twin")} == {"selected", "correlated"}
    assert status.pop("noise") in ("weak", "could be noise")
    assert status.pop("knock-out") in ("leak", "separation")
    assert status == {
        "c": "selected",
        "against": "wrong sign",
        "leak": "leak",
        "banned": "forced out",
    }
    check_rules(card)

    full = joint(frame, force_out=["banned"], max_variables=1)
    assert len(full.project.model.terms) == 1
    assert full.selection.status["c"] == "over the limit"

    forced = joint(frame, force_in=["noise", "twin", "a", "knock-out"], force_out=["banned"])
    assert {"noise", "twin", "a", "knock-out"} <= set(forced.project.model.names)
    assert 2 < np.ptp(effects(forced, "knock-out")) < 10
    check_rules(forced)


def test_a_variable_makes_way_only_for_a_twin_that_stays():
    random = np.random.default_rng(0)
    chain = [random.normal(size=5000)]
    for _ in range(11):
        chain.append(0.95 * chain[-1] + 0.31 * random.normal(size=5000))
    frame = pd.DataFrame(np.transpose(chain)).add_prefix("x")
    card = joint(frame.assign(bad=outcomes(np.linspace(0.1, 0.3, 12) @ chain - 1, random)))
    assert set(card.selection.status) == {"selected", "correlated"}
    assert np.abs(np.triu(card.project.model.correlation, 1)).max() <= 0.8


def test_a_forced_variable_never_runs_against_its_rates_and_says_so():
    random = np.random.default_rng(0)
    a = random.integers(0, 2, 6000)
    b = np.where(random.random(6000) < 0.8, a, 1 - a)
    frame = pd.DataFrame({"a": a, "b": b, "bad": outcomes(2 * a - 0.5 * b - 2, random)})
    card = joint(frame, force_in=["b"])
    assert not effects(card, "b").any()
    assert any(one.startswith("No points: 'b'") for one in card.project.model.notices)


def test_nothing_to_select_and_other_targets_are_refused():
    frame = loans()
    with pytest.raises(NothingSelected):
        joint(frame[["noise", "bad"]])
    with pytest.raises(sd.ScoreDeskError, match="needs a binary target"):
        sd.new_project(frame, "age").fit(method="joint")
    with pytest.raises(sd.ScoreDeskError, match="'joint'"):
        project(frame).fit(method="jiont")


def test_limits_and_pins_hold():
    frame, _ = known(8000)
    start = project(frame).rebin("line", max_bins=3, min_share=0.2).set_trend("valley", "monotonic")
    start = start.rebin("step", min_gap=0.3, max_p_value=0.01).pin("step", [-0.123])
    card = joint(start, force_in=["valley"])
    check_rules(card)
    assert term(card, "line").bins.regular == 3
    assert card.project.variables["valley"].binning.shape in (Trend.ASCENDING, Trend.DESCENDING)
    assert -0.123 in term(card, "step").bins.cuts


def test_a_few_rows_get_no_points_of_their_own():
    frame = loans(6000)
    frame.loc[frame.index[frame.bad == 0][:12], "age"] = np.nan
    frame.loc[frame.index[frame.bad == 1][:12], "debt"] = 50
    card = joint(frame)
    age, debt = term(card, "age"), term(card, "debt")
    assert effects(card, "age")[age.bins.missing_bin] >= effects(card, "age")[:-1].min()
    assert debt.tally.count[: debt.bins.regular].min() >= 40


def test_a_few_neutral_blanks_do_not_stand_in_for_another_variable():
    random = np.random.default_rng(3)
    x, other = random.normal(size=(2, 20_000))
    bad = outcomes(1.5 * x - 2, random)
    # Rows that look risky, and went well.
    lucky = np.argsort(-x * (bad == 0))[:12]
    other[[*lucky, *np.flatnonzero(bad)[:2]]] = np.nan
    start = project(pd.DataFrame({"x": x, "other": other, "bad": bad})).set_cuts("other", [0])
    assert np.ptp(effects(joint(start, force_in=["other"]), "other")) < 0.1


@pytest.mark.parametrize("levels", [60, 400])
def test_many_small_levels_are_not_believed(levels):
    random = np.random.default_rng(0)
    true = random.normal(0, 0.4, levels)

    def rows(size):
        level, x = random.integers(0, levels, size), random.normal(size=size)
        bad = outcomes(true[level] + x - 1.5, random)
        return pd.DataFrame({"dealer": [f"D{one}" for one in level], "x": x, "bad": bad}), level

    frame, level = rows(levels * 30)
    card = joint(frame, force_in=["dealer"])
    found = effects(card, "dealer")[term(card, "dealer").assign(frame)]
    assert 0.65 < np.polyfit(found, true[level], 1)[0] < 1.6


def test_weights_and_groups_count_as_the_evidence_that_they_are():
    frame = loans(1500)
    plain = joint(frame)

    def log_odds(card):
        return logit(predict(card.project.model, frame))

    scaled = joint(project(frame.assign(w=1000.0), weight="w", weight_kind="sampling"))
    assert log_odds(scaled) == pytest.approx(log_odds(plain), abs=1e-6)

    counts = np.arange(len(frame)) % 3 + 1
    counted = joint(project(frame.assign(w=counts), weight="w", weight_kind="counts"))
    spelt_out = joint(frame.loc[frame.index.repeat(counts)].reset_index(drop=True))
    assert log_odds(counted) == pytest.approx(log_odds(spelt_out), abs=1e-6)

    goods = joint(project(frame.assign(w=np.where(frame.bad, 1, 5.0)), weight="w"))
    assert np.mean(log_odds(plain) - log_odds(goods)) == pytest.approx(np.log(5), abs=0.1)

    months = frame.assign(customer=frame.index).loc[frame.index.repeat(12)].reset_index(drop=True)
    grouped, blind = joint(project(months, group="customer")), joint(months.iloc[:, :-1])
    assert (
        np.std(log_odds(grouped) - log_odds(plain)) < np.std(log_odds(blind) - log_odds(plain)) / 2
    )


def test_special_codes_and_ordered_levels():
    random = np.random.default_rng(0)
    x, grade = random.integers(0, 50, 9000), random.integers(0, 7, 9000)
    coded = random.random(9000) < 0.1
    bad = outcomes(np.where(coded, 1.5, x / 50) + 0.2 * grade - 2.5, random)
    frame = pd.DataFrame({"x": np.where(coded, -9, x), "grade": [*np.array([*"ABCDEFG"])[grade]]})
    start = project(frame.assign(bad=bad), special=[-9]).set_order("grade", [*"ABCDEFGH"])
    card = joint(start)
    check_rules(card)
    assert effects(card, "x").argmax() == term(card, "x").bins.homes[0]
    assert "".join(map("".join, term(card, "grade").bins.groups)) == "ABCDEFGH"
    assert card.project.variables["grade"].binning.shape is Trend.ASCENDING


def test_many_variables_are_screened_first(monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_VARIABLES", 10)
    random = np.random.default_rng(0)
    causes = random.normal(size=(3000, 3))
    frame = pd.DataFrame(causes.repeat(8, axis=1) + random.normal(0, 0.2, (3000, 24)))
    card = joint(frame.add_prefix("x").assign(bad=outcomes(causes.sum(axis=1) - 1, random)))
    assert sorted(int(name[1:]) // 8 for name in card.project.model.names) == [0, 1, 2]
    assert card.selection.reason.str.startswith("In a first selection").sum() == 21


def awkward(kind, size, random):
    x = random.normal(size=size)
    shown = {
        "plain": x,
        "flag": x > 1.5,
        "count": np.exp(x).astype(int),
        "huge": np.sinh(x * 100).clip(-1e300, 1e300),
        "infinite": np.where(abs(x) > 1.5, np.copysign(np.inf, x), x),
        "blanks": np.where(x > 0, np.nan, x),
        "blank or one": np.where(x > 0, np.nan, 1),
        "blank or code": np.where(x > 0, np.nan, -9),
        "levels": pd.Series(np.round(2 * x)).map("L{}".format),
        "many levels": pd.Series(np.round(40 * x)).map("L{}".format),
        "one level": pd.Series(np.where(x > 0, "yes", None)),
    }
    return shown[kind], x


KINDS = (
    "plain,flag,count,huge,infinite,blanks,blank or one,blank or code,levels,many levels,one level"
)


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(KINDS.split(",")), min_size=1, max_size=4),
    st.sampled_from([25, 200, 2000]),
    st.sampled_from([0.0, 1.0, 30.0]),
    st.sampled_from(
        [{}, {"max_bins": 2}, {"min_share": 0.0}, {"trend": "peak"}, {"trend": "none"}]
    ),
    st.sampled_from(["dp", "best-ks", "equal-frequency"]),
    st.booleans(),
    st.integers(0, 99),
)
def test_any_data_gives_a_card_that_keeps_the_rules(
    kinds, size, slope, limits, binner, forced, seed
):
    random = np.random.default_rng(seed)
    columns, causes = zip(*(awkward(kind, size, random) for kind in kinds), strict=True)
    frame = pd.DataFrame({f"x{at}": column for at, column in enumerate(columns)})
    names, bad = list(frame), outcomes(slope * sum(causes) - 1, random)
    bad[:2] = 0, 1
    frame = frame.assign(bad=bad, w=random.uniform(0.1, 3, size) if seed % 2 else 1.0)
    limits = {} if binner == "equal-frequency" else limits
    start = project(frame, special=[-9], weight="w", keep=names, binner=binner, **limits)
    try:
        card = joint(start, force_in=names if forced else [])
    except NothingSelected:
        return
    check_rules(card)
    model = card.project.model
    assert model.deviance <= model.null_deviance * 1.001
    if not any(term.tally.used for term in model.terms) and "many levels" not in kinds:
        mean = np.average(predict(model, frame), weights=frame.w)
        assert mean == pytest.approx(model.mean, abs=1e-4)


@pytest.mark.parametrize(
    ("file", "target", "gain"),
    [("hmeq.csv", "Default", 1.0), ("german_credit.csv", "creditability", 0)],
)
def test_on_real_data_it_beats_woe_and_shrugs_off_random_columns(shared_data, file, target, gain):
    frame = sd.read_table(shared_data / file)
    frame["bad"] = frame.pop(target).isin([1, "bad"]).astype(int)
    noisy, found = with_random_columns(frame, 0), []
    for fold in range(3):
        held = np.arange(len(frame)) % 3 == fold
        start = project(frame[~held])
        cards = joint(start), joint(noisy[~held]), start.fit()
        check_rules(cards[0])
        assert len(random_ones(cards[1].project.model)) <= 3
        found.append([gini(card, noisy[held]) for card in cards])
    ours, with_noise, woe = np.mean(found, axis=0)
    assert ours > woe + gain
    assert with_noise > ours - 1

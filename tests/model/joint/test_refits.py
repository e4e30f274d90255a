"""A joint card among the analyst's edits, and through the rest of the program."""

import json

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import Cancelled
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation import cross_validation
from scoredesk.jobs.bin import bin_waiting
from scoredesk.jobs.fit import adopt_fit, fit
from scoredesk.model.choices import with_choices
from scoredesk.plugin_host.registry import installed
from scoredesk.project.settings import outdate
from tests.model.joint.cards import check_rules, effects, joint, project, term
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def card():
    return joint(loans())


def bins_of(one):
    return {name: variable.binning for name, variable in one.project.variables.items()}


def test_a_refit_without_an_edit_gives_the_same_card(card, sample_path):
    german = sd.new_project(sample_path, "creditability").fit(method="joint")
    for first in (card, german):
        assert first.fit().card.equals(first.card)
        assert bins_of(first.fit()) == bins_of(first)


def test_a_refit_keeps_the_edit_and_the_other_bins(card):
    edited = card.set_cuts("age", [25.5, 41, 77])
    assert "age" in edited.out_of_date
    again = edited.fit()
    check_rules(again)
    assert bins_of(again) == bins_of(edited)
    assert effects(again, "debt") == pytest.approx(effects(card, "debt"), abs=0.05)
    before, after = edited.model_effect().figures.popitem()[1]
    assert before.value > after.value


def test_bins_set_by_hand_before_the_fit_are_kept():
    start = project(loans()).set_cuts("debt", [0.123, 0.5]).merge_blanks("debt", 2)
    start = start.set_groups("home", [["own", "rent"]])
    card = joint(start)
    check_rules(card)
    assert all(bins_of(card)[name] == bins_of(start)[name] for name in ("debt", "home"))
    assert bins_of(card)["age"].alone == bins_of(start)["age"]


def test_rebinning_frees_only_that_variable(card):
    again = card.rebin("age", max_bins=3).fit()
    assert term(again, "age").bins.regular == 3
    assert bins_of(again)["age"].alone is not None
    assert bins_of(again)["debt"] == bins_of(card)["debt"]


def test_a_twin_takes_the_place_of_a_variable_forced_out():
    frame = loans()
    first = joint(frame.assign(born=2020 - frame.age))
    (kept,) = {"age", "born"} & set(first.project.model.names)
    assert {"age", "born"} & set(first.fit(force_out=[kept]).project.model.names) - {kept}


def test_overrides_and_fallbacks_hold_in_points(card):
    blank = term(card, "debt").bins.missing_bin

    def points(edited, name="debt"):
        again = edited.fit()
        check_rules(again)
        assert term(again, name).bins == term(card, name).bins
        return again.card.query("variable == @name").points.to_numpy(), effects(again, name)

    worst, _ = points(card.override("debt", blank, "worst"))
    assert worst[blank] == worst[:blank].min()
    like, _ = points(card.override("debt", blank, like=1))
    assert like[blank] == like[1]
    assert points(card.override("debt", [2, blank], "neutral"))[1][[2, blank]].tolist() == [0, 0]
    unseen, _ = points(card.set_fallbacks(unseen="worst"), "home")
    assert unseen[-1] == unseen[:-2].min() < unseen.max()
    # Age has no blanks, so theirs is a policy, in proportion to the WoE typed.
    typed = [points(card.override("age", "(missing)", woe), "age")[1][-1] for woe in (-3, -6)]
    assert typed[1] == pytest.approx(2 * typed[0])
    assert typed[0] > effects(card, "age").max()


def test_a_woe_fit_goes_back_to_the_binners_bins(card):
    plain, again = project(loans()).fit(), card.fit(method="woe")
    assert again.card.equals(plain.card)
    assert not plain.project.model.joint


def test_new_samples_find_the_bins_afresh(card):
    named = card.name_bin("age", 0, "Young").set_split("70/30")
    assert all(one.alone is None for one in bins_of(named).values() if one)
    check_rules(named.fit())


def test_each_fold_repeats_the_whole_fit(card, monkeypatch):
    seen, real = [], cross_validation.fit_model

    def watched(start, *rest):
        seen.append((start, real(start, *rest)))
        return seen[-1][1]

    monkeypatch.setattr(cross_validation, "fit_model", watched)
    card.evaluate(folds=3)
    assert [start.variables["age"].binning.alone for start, _ in seen] == [None] * 3
    assert all(done.model.joint and done.model.rows == 2000 for _, done in seen)
    assert len({done.variables["debt"].binning.bins for _, done in seen}) == 3


def test_rejects_move_the_points_and_add_no_evidence():
    frame = loans(4000)
    declined = frame.debt.fillna(0) + np.random.default_rng(0).normal(0, 0.1, 4000) > 0.5
    base, rejects = joint(frame[~declined]), frame[declined].drop(columns="bad")
    card = base.infer_rejects(rejects, factor=3).fit()
    check_rules(card)
    assert card.project.model.rows == (~declined).sum()
    assert card.score(rejects).probability.mean() > base.score(rejects).probability.mean() + 0.05
    many = base.infer_rejects(rejects.loc[rejects.index.repeat(10)], factor=3, accept_rate=0.8)
    few = base.infer_rejects(rejects, factor=3, accept_rate=0.8)
    assert many.fit().card.points.equals(few.fit().card.points)


def test_it_is_saved_reported_and_exported(tmp_path, capsys):
    frame, path = loans(), tmp_path / "p.scoredesk"
    frame.to_csv(tmp_path / "loans.csv", index=False)
    sd.new_project(tmp_path / "loans.csv", "bad").save(path)
    main(["fit", str(path), "--method", "joint"])
    printed = capsys.readouterr().out
    assert "Joint fit" in printed
    assert "p-value" not in printed

    card = sd.open_project(path)
    check_rules(card)
    assert list(card.coefficients) == ["log_odds"]
    main(["fit", str(path), "--json"])
    described = json.loads(capsys.readouterr().out)
    assert [b["points"] for v in described["variables"] for b in v["bins"]] == [*card.card.points]
    # Each export of code is run against the card before it is saved.
    for name in ("card.sql", "card.py", "card.pmml", "report.xlsx", "report.html"):
        card.export(tmp_path / name)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Log-odds" in report
    assert "Std error" not in report


def test_a_derived_variable_can_be_on_it():
    card = joint(project(loans()).derive("half", "age / 2"), force_out=["age"])
    check_rules(card)
    assert "half" in card.project.model.names


def test_the_estimator_fits_it(card):
    frame = loans()
    estimator = sd.ScorecardClassifier(selection={"method": "joint"})
    assert estimator.fit(frame.drop(columns="bad"), frame.bad).card_.equals(card.card)


def test_a_fit_in_the_background_is_adopted_unless_its_bins_were_edited():
    start, dataset = project(loans()), Dataset(loans())
    before = with_choices(start.project, method="joint")
    fitted = fit(before, dataset, installed())
    assert adopt_fit(before, before, fitted) == fitted
    edited = with_choices(start.set_cuts("age", [30]).project, method="joint")
    assert adopt_fit(edited, before, fitted) is None

    waiting = outdate(before)
    meanwhile = bin_waiting(waiting, dataset, installed())
    assert adopt_fit(meanwhile, waiting, fit(waiting, dataset, installed())) == fitted

    back = with_choices(fitted, method="woe")
    plain = fit(back, dataset, installed())
    assert adopt_fit(back, back, plain) == plain


def test_progress_rises_and_any_report_of_it_can_cancel():
    before, dataset = with_choices(project(loans()).project, method="joint"), Dataset(loans())
    shares = []
    fit(before, dataset, installed(), lambda done, total: shares.append(done / total))
    assert shares == sorted(shares)
    assert shares[-1] == 1
    for limit in (0.2, 0.5, 0.8):

        def cancel(done, total, limit=limit):
            if done > limit * total:
                raise Cancelled

        with pytest.raises(Cancelled):
            fit(before, dataset, installed(), cancel)

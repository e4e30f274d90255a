"""What a fit around fixed points, and a project of several models, may cost or lose."""

import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.evaluation.contest import verdict
from scoredesk.jobs.fixed_points import fix_points
from scoredesk.model import regression_fit
from scoredesk.model.joint import fit as joint_fit
from scoredesk.project.candidates import open_model
from scoredesk.report import build
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def woe():
    return sd.new_project(loans(2000), "bad", split="100").fit()


def raised(project, name, by=10):
    return project.fix_points(name, 0, project.card.query("variable == @name").points.iloc[0] + by)


def calls_to(monkeypatch, module, name):
    calls, real = [], getattr(module, name)

    def counted(*arguments, **keywords):
        calls.append(name)
        return real(*arguments, **keywords)

    monkeypatch.setattr(module, name, counted)
    return calls


@pytest.mark.parametrize(
    ("method", "module", "search"),
    [("woe", regression_fit, "Stepwise"), ("joint", joint_fit, "Search")],
)
def test_fixed_points_need_one_selection(monkeypatch, woe, method, module, search):
    fitted = woe.fit(method=method)
    calls = calls_to(monkeypatch, module, search)
    assert raised(fitted, "age").project.model.fixing_gini
    assert len(calls) == 1


@pytest.mark.parametrize("method", ["woe", "joint"])
def test_a_variable_that_stays_for_its_fixed_points_says_so(woe, method):
    kept = raised(woe.fit(method=method), "home").fit(min_strength=0.2)
    assert "fixed by hand" in kept.selection["reason"]["home"]
    assert not kept.out_of_date
    assert "home" not in kept.free_points("home").project.model.names


def test_the_command_line_frees_points_that_no_fit_can_keep(tmp_path, woe):
    path = tmp_path / "p.scoredesk"
    raised(woe, "age").force_out(["debt", "home", "noise"]).save(path)
    assert main(["fit", str(path)]) == 2
    assert main(["fit", str(path), "--free-points", "age"]) == 0
    assert sd.open_project(path).project.model.fixing_gini is None


def test_the_model_that_cannot_be_refitted_is_named(tmp_path, capsys, woe):
    path = tmp_path / "p.scoredesk"
    woe.copy_model("Bare").force_out(["age", "debt", "home", "noise"]).save(path)
    assert main(["models", str(path), "--refit"]) == 2
    assert "'Bare' cannot be fitted" in capsys.readouterr().err


def test_opening_a_model_copies_only_the_variables_that_have_changed(woe):
    both = woe.copy_model("Other").set_role("noise", "ignored").project
    opened = open_model(both, "Model 1").variables
    assert [name for name in opened if opened[name] is not woe.project.variables[name]] == ["noise"]


def test_a_challenger_that_fails_in_a_fold_does_not_stop_the_report(tmp_path, woe):
    # Only all the rows together make `home` strong enough, and a card needs one free variable.
    barely = woe.selection["strength"]["home"] - 1e-6
    frail = woe.copy_model("Frail").force_out(["debt", "noise"]).fit(min_strength=barely)
    both = raised(frail, "age")
    compared = both.compare_models()
    assert compared.notices[0].startswith("No cross-validation. Frail: Fold")
    assert compared.table["lead"].notna().sum() == 1
    both.export(tmp_path / "report.html", model="Model 1")
    assert "No cross-validation. Frail" in (tmp_path / "report.html").read_text()


def test_an_outline_has_the_sections_of_the_report_without_its_many_fits(monkeypatch, woe):
    both = woe.copy_model("Other")
    whole = build.build_report(both.project, both._dataset)
    fits = [
        calls_to(monkeypatch, build, "worth_of_variables"),
        calls_to(monkeypatch, verdict, "cross_validate"),
    ]
    outline = build.build_report(both.project, both._dataset, outline=True)
    assert fits == [[], []]
    assert [(one.title, one.summary) for one in outline.sections] == [
        (one.title, one.summary) for one in whole.sections
    ]


def test_a_grade_without_an_order_is_told_to_have_one(woe):
    with pytest.raises(sd.ScoreDeskError, match="make it an ordered category"):
        woe.add_incumbent("home")


def test_a_range_that_is_finer_than_the_points_is_not_passed(woe):
    points = woe.set_scaling(score_range=(300.5, 850.5)).card.groupby("variable")["points"]
    assert (points.min().sum(), points.max().sum()) == (301, 850)


def test_points_that_no_fit_could_keep_are_refused_before_they_are_stored(woe):
    with pytest.raises(sd.ScoreDeskError, match="every variable"):
        fix_points(woe.fit(max_variables=1).project, "age", 0, 500)


def test_a_small_count_is_not_taken_for_a_share():
    frame = loans(2000)
    claims = frame.pop("bad") + (frame.index % 40 == 0)
    assert claims.max() == 2
    project = sd.new_project(frame.assign(claims=claims), "claims", kind="continuous").fit()
    assert not project.project.model.fractional

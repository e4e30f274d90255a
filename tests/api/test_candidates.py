"""Named models, the champion, incumbents and the swap set."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, ttest_rel
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.evaluation.contest.swap_set import Queue, swap_set
from scoredesk.sdk import Predictions
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def frame():
    frame = loans(4000)
    random = np.random.default_rng(1)
    bureau = 700 + 2 * frame["age"] - 60 * frame["bad"] + random.normal(0, 90, len(frame))
    grade = pd.qcut(bureau, 5, labels=list("EDCBA")).astype(str)
    part = random.choice(["build", "check"], len(frame), p=[0.7, 0.3])
    return frame.assign(bureau=bureau.round(), grade=grade, part=part)


@pytest.fixture(scope="module")
def first(frame):
    project = sd.new_project(frame, "bad", ignore=["bureau", "grade"])
    return project.set_split(split_by="part", validation_value="check").fit()


@pytest.fixture(scope="module")
def both(first):
    return first.fit(name="Small", max_variables=1)


def test_a_new_model_leaves_the_first_as_it_was(frame, first, both):
    edited = both.set_cuts("age", [30]).fit(pdo=40)
    assert (edited.models, edited.model_name, edited.champion) == (
        ["Model 1", "Small"],
        "Small",
        "Model 1",
    )
    back = edited.open_model("model 1")
    pd.testing.assert_frame_equal(back.card, first.card)
    assert back.open_model("Small").bins["age"].cuts == edited.bins["age"].cuts


def test_the_champion_scores_unless_another_is_named(frame, first, both):
    with pytest.warns(UserWarning, match="uses the champion, 'Model 1'"):
        scores = both.score(frame)
    pd.testing.assert_frame_equal(scores, first.score(frame))
    small = both.score(frame, model="Small")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pd.testing.assert_frame_equal(both.set_champion("Small").score(frame), small)
    assert set(small["score"]) <= set(both.card["points"])


def test_the_first_fit_may_be_named(frame):
    project = sd.new_project(frame, "bad").fit(name="2027")
    assert (project.models, project.champion) == (["2027"], "2027")


@pytest.mark.parametrize(
    "change",
    [
        lambda p: p.set_split("60/40"),
        lambda p: p.set_special([18], "age"),
        lambda p: p.set_special([18]),
        lambda p: p.set_type("age", "category"),
        lambda p: p.set_order("home", ["own", "owner's flat", "rent"]),
        lambda p: p.set_role("age", "ignored"),
    ],
)
def test_a_shared_change_reaches_a_model_that_is_not_open(frame, first, both, change):
    with pytest.raises(sd.ScoreDeskError, match="out of date"):
        change(both).score(frame)
    later = change(both).open_model("Model 1").fit()
    pd.testing.assert_frame_equal(later.card, change(first).fit().card)


def test_models_are_saved_and_logged(tmp_path, frame, both):
    project = both.set_cuts("age", [30]).fit().set_champion("Small", reason="Simpler")
    project = project.add_incumbent("grade").open_model("Model 1")
    project.save(tmp_path / "p.scoredesk")
    again = sd.open_project(tmp_path / "p.scoredesk")
    assert again.project.candidates == project.project.candidates
    assert again.project.contest == project.project.contest
    log = again.changes
    assert list(log["action"][-4:]) == [
        "new model",
        "set cuts, in Small",
        "choose champion",
        "add incumbent",
    ]
    assert log.iloc[-2][["after", "reason"]].tolist() == ["champion Small", "Simpler"]


def test_names_are_checked(both):
    for wrong, cause in (
        (lambda: both.copy_model(" small"), "already a model"),
        (lambda: both.copy_model(""), "from 1 to 60"),
        (lambda: both.open_model("Smal"), "Small"),
        (lambda: both.delete_model("Model 1"), "is the champion"),
    ):
        with pytest.raises(sd.ScoreDeskError, match=cause):
            wrong()
    renamed = both.rename_model("Model 1", "Live").delete_model("Small")
    assert (renamed.models, renamed.champion, renamed.model_name) == (["Live"], "Live", "Live")


def test_the_standings_agree_with_scikit_learn(frame, both):
    project = both.add_incumbent("bureau").add_incumbent("grade")
    table, held = project.compare_models().table, frame[frame["part"] == "check"]
    risks = {
        "Model 1": -project.score(held)["score"],
        "Small": -project.score(held, model="Small")["score"],
        "bureau": -held["bureau"],
        "grade": held["grade"].map(ord),
    }
    ginis = {name: 2 * roc_auc_score(held["bad"], risk) - 1 for name, risk in risks.items()}
    assert table["gini validation"].to_dict() == pytest.approx(ginis)
    assert table.loc["grade", "lead"] == pytest.approx(ginis["grade"] - ginis["Model 1"])
    test = sd.compare(held["bad"], {name: risks[name] for name in ("Small", "Model 1")})
    assert table.loc["Small", "p_value"] == pytest.approx(test.tables["tests"]["p_value"].iloc[0])
    folded = project.evaluate(folds=5)["5-fold CV"].metrics["gini"]
    assert table.loc["Small", "gini 5-fold CV"] == pytest.approx(folded)
    assert table["variables"].tolist()[:2] == [3, 1]


def test_what_differs(both):
    table = both.compare_models().differences["Small"]
    assert table.loc["Max variables"].tolist() == ["1", "50"]
    assert table.loc["home"].tolist() == ["not in the model", "in the model"]
    assert "age" not in table.index


def test_fixed_points_are_a_difference(first):
    fixed = first.copy_model("Policy").fix_points("debt", "(missing)", 150)
    table = fixed.set_comparison(folds=None).compare_models().differences["Policy"]
    assert table.to_dict("index") == {
        "debt, fixed points": {"Policy": "(missing): 150", "Model 1": "none"}
    }


def test_the_swap_set_says_whether_it_could_be_chance(frame):
    random = np.random.default_rng(2)
    noisy = {name: frame["bureau"] + random.normal(0, 60, len(frame)) for name in ("a", "b")}
    data = frame.assign(**noisy, sharp=frame["bad"] + random.normal(0, 0.5, len(frame)))
    project = sd.new_project(data, "bad", split="100")
    for name in ("a", "b", "sharp"):
        project = project.add_incumbent(name)
    swaps = project.compare_models().verdict.standings.contenders
    one, other = (data[name] > data[name].median() for name in ("a", "b"))
    counts = pd.crosstab(one[one != other], data["bad"][one != other])
    alike = swap_set(swaps, "a", "b", approval=0.5)
    assert alike.p_value == pytest.approx(chi2_contingency(counts, False).pvalue, abs=0.01)
    assert "could be chance" in alike.rules
    assert "bads than a (p-value <0.0001)" in swap_set(swaps, "sharp", "a", approval=0.5).rules


def test_the_swap_set_against_a_grade_is_a_plain_count(frame, first):
    held = frame[frame["part"] == "check"]
    by_grade = held["grade"] <= "C"
    table = first.swap_set("grade", approval=by_grade.mean())
    assert "grade takes A to C." in table.attrs["rules"]
    assert table.loc["All that grade approves", "bads"] == held["bad"][by_grade].sum()
    # The rows tied at the card's edge, in every order: their mean is the fair count.
    score, random, bads = first.score(held)["score"].to_numpy(), np.random.default_rng(0), []
    for _ in range(300):
        chosen = np.argsort(-score + random.random(len(held)) / 2)[: by_grade.sum()]
        bads.append((held["bad"].to_numpy() * ~by_grade.to_numpy())[chosen].sum())
    assert table.loc["Swapped in: only by Model 1", "bads"] == pytest.approx(np.mean(bads), abs=1)
    assert table["share"].iloc[1] == pytest.approx(table["share"].iloc[2])
    assert table["share"].iloc[:4].sum() == pytest.approx(1)


def test_by_default_a_grade_is_cut_at_one_of_its_edges(first):
    assert "only some" not in first.swap_set("grade").attrs["rules"].partition("grade takes")[2]


def test_a_copy_swaps_nobody(first):
    table = first.copy_model("Copy").swap_set("Model 1", approval=0.613)
    assert table["share"].tolist()[:3] == pytest.approx([0.613, 0, 0])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 1), st.floats(0.1, 9)), min_size=2),
    st.floats(0.01, 0.99),
    st.booleans(),
)
def test_any_score_approves_exactly_the_share_asked_for(rows, rate, safer):
    scores, y, weights = np.array(rows, dtype=float).T
    chances = Queue.of(Predictions(Outcome(Kind.BINARY, y, weights), scores, safer)).chances(rate)
    assert np.average(chances, weights=weights) == pytest.approx(rate, abs=1e-8)
    assert (np.diff(chances[np.argsort(-scores if safer else scores)]) <= 0).all()


def test_sealed_rows_are_in_no_comparison(frame):
    project = sd.new_project(frame, "bad").fit().add_incumbent("grade")
    assert [c for c in project.compare_models().table if "gini" in c] == [
        "gini training",
        "gini 5-fold CV",
    ]
    with pytest.raises(sd.ScoreDeskError, match="open sample"):
        project.swap_set("grade", sample="test")


def test_a_special_code_is_no_prediction(frame):
    coded = frame.assign(bureau=frame["bureau"].where(frame.index % 10 > 0, -9))
    project = sd.new_project(coded, "bad", split="100", special=[-9]).add_incumbent("bureau")
    found, kept = project.compare_models(), coded[coded["bureau"] > 0]
    gini = 2 * roc_auc_score(kept["bad"], -kept["bureau"]) - 1
    assert found.table.loc["bureau", "gini training"] == pytest.approx(gini)
    assert "in 'bureau' are left out for every model: 400 in training." in found.notices[0]
    assert "Only rows that every incumbent predicts" in found.verdict.standings.table.help


def test_an_incumbent_that_cannot_be_judged_stops_no_report(tmp_path, frame):
    retired = frame.assign(bureau=frame["bureau"].where(frame["part"] == "build"))
    project = sd.new_project(retired, "bad", ignore=["bureau", "grade"])
    project = project.set_split(split_by="part", validation_value="check").fit()
    project = project.add_incumbent("bureau").set_comparison(folds=None)
    found = project.compare_models()
    assert found.table["gini validation"].isna().to_dict() == {"Model 1": False, "bureau": True}
    assert "'bureau' has no prediction in the validation sample" in found.notices[0]
    project.export(tmp_path / "report.html")
    with pytest.raises(sd.ScoreDeskError, match="no prediction in the validation"):
        project.swap_set("bureau")


def test_class_probabilities_are_added_one_column_at_a_time(frame):
    chances = {f"p_{name}": 0.1 + 0.5 * (frame["grade"] == name) for name in "ABCDE"}
    project = sd.new_project(frame[["grade", "bureau"]].assign(**chances), "grade", ignore=chances)
    project = project.add_incumbent("p_A")
    assert "one column for each" in project.compare_models().notices[0]
    for name in chances:
        project = project.add_incumbent(name)
    contenders = project.compare_models().verdict.standings.contenders
    assert contenders.incumbents == {"Class probabilities": "p_A"}
    assert contenders.judged == ["Class probabilities"]


def test_a_note_on_the_folds_names_its_model(both):
    (note,) = both.set_cuts("age", [30]).fit().compare_models().notices
    assert note.startswith("In 'Small': The hand-set bins of 'age'")


def test_models_of_an_amount_get_a_paired_test(frame):
    data = frame.assign(loss=frame["age"] / 9 + (frame["home"] == "rent") * 3 + frame["bureau"] / 9)
    data = data.drop(columns=["bad", "bureau", "grade"])
    project = sd.new_project(data, "loss").set_split(split_by="part", validation_value="check")
    project = project.fit().fit(name="Small", max_variables=1).set_comparison(folds=None)
    held = data[data["part"] == "check"]
    errors = [
        (project.score(held, model=m)["prediction"] - held["loss"]) ** 2 for m in project.models
    ]
    kind, found = project.compare_models().table.loc["Small", ["kind", "p_value"]]
    assert kind == "Least squares"
    assert found == pytest.approx(ttest_rel(*errors).pvalue, rel=0.1, abs=1e-4)


def test_the_command_line_and_the_report(tmp_path, capsys, frame, first):
    path, data = str(tmp_path / "p.scoredesk"), str(tmp_path / "new.csv")
    first.save(path)
    frame.to_csv(data, index=False)

    def scores(*flags):
        assert main(["score", path, data, "-o", str(tmp_path / "out.csv"), *flags]) == 0
        return pd.read_csv(tmp_path / "out.csv")["score"].tolist()

    assert main(["fit", path, "--name", "Small", "--max-variables", "1"]) == 0
    small = scores("--model", "Small")
    assert scores() == first.score(frame)["score"].tolist() != small
    capsys.readouterr()
    assert main(["models", path, "--champion", "Small", "--against", "grade", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [row["Model"] for row in printed["models"]] == ["Small", "Model 1", "grade"]
    assert scores() == small
    assert main(["export", path, "-o", str(tmp_path / "report.html")]) == 0
    page = (tmp_path / "report.html").read_text()
    assert "Swap set of Small against grade" in page
    assert f"{printed['models'][1]['gini 5-fold CV']:.4f}" in page
    assert main(["models", path, "--delete", "Small"]) == 2

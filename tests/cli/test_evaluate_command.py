import json

import pandas as pd
import pytest

from scoredesk.cli import main
from scoredesk.core.samples import Split
from scoredesk.core.target import Kind
from scoredesk.io.project_file import load_project
from tests.modelling import loans, saved


@pytest.fixture
def evaluate(capsys):
    def run(path, flags="", status=0):
        assert main(["evaluate", str(path), *flags.split()]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in flags else out + err

    return run


@pytest.fixture
def columns(tmp_path):
    content = {
        "bad": [1, 0, 1, 0],
        "p": [0.9, 0.7, 0.4, 0.2],
        "points": [500, 520, 510, 530],
        "gaps": [0.9, None, 0.4, 0.2],
        "w": [1, 2, 3, 4],
        "grade": list("abca"),
        "guess": list("abcb"),
        "p_a": [0.8, 0.1, 0.1, 0.6],
        "p_b": [0.2, 0.9, 0.1, 0.4],
        "p_c": [0, 0, 0.8, 0],
    }
    pd.DataFrame(content).to_csv(tmp_path / "scored.csv", index=False)
    return tmp_path / "scored.csv"


def test_bankloans_predictions_give_the_known_aucs(evaluate, shared_data):
    flags = "".join(f" --predicted preddef{number}" for number in (1, 2, 3))
    found = evaluate(shared_data / "bankloan.sav", f"--actual default --json{flags}")
    areas = [round(result["metrics"]["auc"], 6) for result in found["results"]]
    assert areas == [0.855609, 0.870269, 0.7353]
    assert len(found["tests"]) == 3


def test_columns_with_weights_points_and_options(evaluate, columns):
    flags = "--actual bad --predicted p --json"
    assert evaluate(columns, flags)["metrics"]["threshold"] == 0.5
    found = evaluate(columns, f"{flags} --weight w --threshold 0.3 --option tn_value=10")
    assert (found["metrics"]["precision"], found["metrics"]["profit"]) == (4 / 6, 40)
    both = evaluate(columns, f"{flags} --predicted points --higher-is-safer points")
    assert [result["metrics"]["auc"] for result in both["results"]] == [0.75, 1]
    alone = evaluate(columns, "--actual bad --predicted points --higher-is-safer")
    assert "Flagged as an event: points ≤ 510" in alone


def test_weights_as_counts_are_so_many_rows(evaluate, columns, tmp_path):
    frame, flags = pd.read_csv(columns), "--actual bad --predicted p --json"
    frame.loc[frame.index.repeat(frame.w)].to_csv(tmp_path / "rows.csv", index=False)
    counted = evaluate(columns, f"{flags} --weight w --weight-kind counts")
    assert counted == evaluate(tmp_path / "rows.csv", flags)
    assert counted["metrics"]["rows"] == 10


def test_good_is_not_taken_for_the_event(evaluate, columns, tmp_path):
    frame = pd.read_csv(columns)
    frame.assign(good=1 - frame.bad, good_bad=frame.bad).to_csv(tmp_path / "g.csv", index=False)
    found = evaluate(tmp_path / "g.csv", "--actual good --predicted p --json")
    assert found["metrics"]["auc"] == 0.75
    assert "good is '0'" in found["notices"][0]
    frame.assign(paid=frame.bad.map({1: "no", 0: "yes"})).to_csv(tmp_path / "w.csv", index=False)
    found = evaluate(tmp_path / "w.csv", "--actual paid --predicted p --json")
    assert "paid is 'no'" in found["notices"][0]
    assert "--event" in evaluate(tmp_path / "g.csv", "--actual good_bad --predicted p", status=2)


def test_the_kind_follows_the_actual_values(evaluate, columns):
    flags = " --predicted ".join(["--json --actual grade", "guess", "p_c", "p_a", "p_b"])
    found = {r["name"]: r["metrics"]["accuracy"] for r in evaluate(columns, flags)["results"]}
    assert found == {"guess": 0.75, "Class probabilities": 1}
    assert "Adjusted R² is undefined" in evaluate(columns, "--actual p --predicted p_a")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--actual bad", "--actual and --predicted"),
        ("--actual bda --predicted p", "Did you mean 'bad'"),
        ("--actual bad --predicted point", "Did you mean 'points'"),
        ("--actual bad --predicted gaps", "'gaps' is blank in row 2"),
        ("--actual bad --predicted guess", "labels do not match"),
        ("--actual bad --predicted p --folds 5", "--folds needs a project"),
        ("--actual bad --predicted p --higher-is-safer points", "not among the predictions"),
        ("--actual bad --predicted p --weight-kind counts", "--weight-kind needs --weight"),
        ("--actual bad --predicted p --weight p --weight-kind counts", "row 1 has 0.9"),
        ("--actual grade --predicted p_a", "one column for each"),
    ],
)
def test_a_mistake_is_one_line(evaluate, columns, flags, cause):
    (line,) = evaluate(columns, flags, status=2).splitlines()
    assert cause in line


def test_the_test_sample_opens_only_by_the_flag_and_the_project_records_it(evaluate, tmp_path):
    path = saved(tmp_path, loans(), split=Split())
    before = path.read_bytes()
    assert "The test sample (600 rows) is sealed" in evaluate(path)
    assert [result["name"] for result in evaluate(path, "--json")["results"]] == ["Training"]
    evaluate(path, "--open-test --threshold nonsense", status=2)
    assert path.read_bytes() == before
    for flags in ("--open-test --json", "--json"):
        assert [r["metrics"]["rows"] for r in evaluate(path, flags)["results"]] == [2400, 600]
    assert load_project(path).test_opened


@pytest.mark.parametrize(
    ("target", "kind", "metric"),
    [("bad", None, "gini"), ("home", None, "macro_f1"), ("age", Kind.CONTINUOUS, "rmse")],
)
def test_any_project_cross_validates_even_before_it_is_fitted(
    evaluate, tmp_path, target, kind, metric
):
    path = saved(tmp_path, loans(600), target, kind=kind, with_model=False)
    assert "fit one first" in evaluate(path, status=2)
    (result,) = evaluate(path, "--folds 3 --json")["results"]
    assert len({fold[metric] for fold in result["folds"] if fold["Fold"].startswith("Fold")}) == 3
    assert "Std dev" in evaluate(path, "--folds 3")

"""The flags of `bin` that set up the event, the weights, groups, orders and codes."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from scoredesk.cli import main
from scoredesk.data.dataset import Dataset
from scoredesk.io.project_file import load_project
from scoredesk.project.state import ColumnType
from tests.modelling import loans, save_project

COUNTED = pd.DataFrame(
    {"region": list("xxyyzz"), "bad": [0, 1] * 3, "n": [11700, 300, 9200, 800, 6400, 1600]}
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p.scoredesk"


@pytest.fixture
def run(capsys, tmp_path, path):
    def run(frame, *flags, target="bad", status=0):
        frame.to_csv(tmp_path / "data.csv", index=False)
        command = ["bin", str(tmp_path / "data.csv"), "--target", target, "-o", str(path)]
        ended = main([*command, "--json", *flags])
        out, err = capsys.readouterr()
        assert ended == status, err
        return json.loads(out or "null"), err

    return run


def test_the_printed_card_flags_a_thin_bin(run, path, capsys):
    frame = loans().astype({"age": float})
    frame.loc[frame.index[frame.bad == 0][:25], "age"] = np.nan
    run(frame)
    assert main(["fit", str(path)]) == 0
    (line,) = [one for one in capsys.readouterr().out.splitlines() if "observed WoE" in one]
    assert "(missing)" in line
    assert "thin, pure" in line


def test_a_target_named_good_gives_the_bins_of_one_named_bad(run):
    frame = loans()
    expected, _ = run(frame, "--split", "100")
    for good in (1 - frame.bad, frame.bad == 0):
        found, err = run(frame.drop(columns="bad").assign(good=good), "--split=100", target="good")
        assert found["variables"] == expected["variables"]
        assert f"Event (the bad outcome): good is {found['events'][0]!r}." in err
    _, err = run(frame.rename(columns={"bad": "good_bad"}), target="good_bad", status=2)
    assert "Give --event" in err


def test_a_sorted_file_gives_the_same_bins(run):
    assert run(loans())[0] == run(loans().sort_values(["home", "age"]))[0]


def test_counts_are_suggested_and_give_the_bins_of_the_rows_spelt_out(run):
    for flags in ((), ("--weight", "n")):
        assert (
            "30,000 in all. If so, add --weight n --weight-kind counts" in run(COUNTED, *flags)[1]
        )
    found, err = run(COUNTED, "--weight", "n", "--weight-kind", "counts")
    assert "If so" not in err
    assert (found["rows"]["training"], found["rows"]["test"]) == (24_000, 6000)
    assert found == run(COUNTED.loc[COUNTED.index.repeat(COUNTED.n), ["region", "bad"]])[0]


def test_a_weight_is_suggested_and_is_no_predictor(run):
    frame = loans().assign(weight=lambda table: np.where(table.bad, 1, 50))
    found, err = run(frame)
    assert list(found["ignored"]) == ["weight"]
    assert "add --weight weight." in err
    assert "If so" not in run(frame, "--weight", "weight")[1]
    assert "add --weight w_final." in run(frame.rename(columns={"weight": "w_final"}))[1]
    found, err = run(frame.assign(weight=40 + frame.age))  # the borrower's own
    assert not found["ignored"]
    assert "If so" not in err


def test_a_group_is_pointed_out_and_kept_together(run, path):
    frame = loans().assign(customer_id=np.arange(3000) // 6, branch_id=np.arange(3000) % 40)
    assert "its 500 values repeat" in run(frame)[1]
    assert "If so" not in run(frame, "--group", "Customer ID")[1]
    samples = Dataset(frame).assignment(load_project(path)).samples.reshape(500, 6)
    assert (samples == samples[:, :1]).all()
    assert np.bincount(samples[:, 0]).tolist() == [400, 0, 100]
    frame["day"] = np.where(frame.index < 2003, "2020-01-01", "2021-01-01")
    _, err = run(frame, "--group", "customer_id", "--test-from", "2021")
    assert "puts 1 of the groups of 'customer_id' in more than one" in err
    assert "too few groups" in run(frame.assign(all=1), "--group", "all")[1]


def test_the_public_files_get_their_suggestions(shared_data, capsys):
    for name, target, advice in (
        ("corporate_rating.csv", "Rating", ["--group Name."]),
        ("auto_accepts.csv", "bad", ["--weight weight."]),
        ("german_credit.csv", "creditability", []),
    ):
        assert main(["bin", str(shared_data / name), "--target", target]) == 0
        lines = capsys.readouterr().err.splitlines()
        assert [
            line.split(" add ")[1] for line in lines if "looks like a" in line and " add " in line
        ] == advice


def test_orders_are_given_found_and_removed(run, path):
    frame = loans().assign(term=lambda table: (table.age // 20 + 1).astype(str) + " years")
    found, _ = run(frame, "--ordered", "home=RENT, owner's flat,own", "--ordered", "age")
    project = load_project(path)
    assert project.order_for("home") == ("rent", "owner's flat", "own")
    assert project.order_for("age") == tuple(map(str, range(18, 80)))
    assert project.order_for("term") == ("1 years", "2 years", "3 years", "4 years")
    ages = next(one["groups"] for one in found["variables"] if one["name"] == "age")
    assert [level for group in ages for level in group] == list(project.order_for("age"))
    run(frame, "--categorical", "term")
    term = load_project(path).variables["term"]
    assert (term.type, term.order) == (ColumnType.CATEGORY, ())


def test_likely_codes_are_named_with_the_flag_for_that_column_alone(run, path):
    frame = loans().assign(late=np.where(np.arange(3000) % 50, np.arange(3000) % 7, 98))
    assert "add --special late=98." in run(frame)[1]
    assert "If so" not in run(frame, "--special", "late=98", "--special=-1")[1]
    project = load_project(path)
    assert (project.special_for("late"), project.special_for("age")) == ((-1, 98), (-1,))
    frame["later"] = frame.late
    assert run(frame)[1].count("add --special=98.") == 1
    assert run(frame.assign(age=frame.age + 30))[1].count("add --special late") == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--weight-kind", "counts"], "needs a weight column"),
        (["--weight", "half", "--weight-kind", "counts"], "must be whole numbers"),
        (["--weight", "age", "--group", "age"], "both the weight and the group"),
        (["--group", "bad"], "is the target"),
        (["--group", "nobody"], "nobody"),
        (["--ordered", "home"], "no evident order"),
        (["--ordered", "home=own,boat"], "boat"),
        (["--ordered", "home=own,own"], "repeats"),
        (["--ordered", "nothing=a,b"], "nothing"),
        (["--special", "nothing=1"], "nothing"),
    ],
)
def test_mistakes_get_one_line(run, flags, cause):
    _, err = run(loans(300).assign(half=0.5), *flags, status=2)
    assert cause in err
    assert err.count("\n") == 1


def test_a_model_or_an_opened_test_is_not_overwritten_unasked(run, path, capsys):
    run(loans())
    save_project(replace(load_project(path), test_opened="2026-01-31T09:00:00+00:00"), path)
    assert "holds an opened test sample" in run(loans(), status=2)[1]
    run(loans(), "--force")
    assert main(["fit", str(path)]) == 0
    capsys.readouterr()
    fitted = path.read_bytes()
    assert "holds a fitted model" in run(loans(), status=2)[1]
    assert path.read_bytes() == fitted
    run(loans(), "--force")
    assert load_project(path).model is None


def test_words_among_numbers_stand_outside_an_order_and_are_no_weights(run, path):
    frame = loans().astype({"age": object})
    frame.loc[:299, "age"] = "No hit"
    assert "No value matches" in run(frame, "--ordered", "age", "--special=-7")[1]
    assert load_project(path).order_for("age") == tuple(map(str, range(18, 80)))
    assert "should hold numbers, but has 'No hit'" in run(frame, "--weight", "age", status=2)[1]
    run(frame, "--text-column", "age")
    assert load_project(path).variables["age"].type is not ColumnType.NUMBER

"""Ordered and merged classes, from the project to its scores, reports and later files."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.ramp import ramp_colour, ranks

SCALE = ["AA", "A", "BBB", "BB", "B", "CCC", "D"]
MERGED = [*SCALE[:4], "B to D"]
AS_MERGED = dict.fromkeys(SCALE[4:], "B to D")


def firms(seed, rows=900):
    random = np.random.default_rng(seed)
    debt, sector = random.normal(size=rows).round(2), random.integers(0, 4, rows)
    notch = np.digitize(debt + sector / 3 + random.normal(0, 0.5, rows), [-1, 0, 0.7, 1.4, 2.3])
    notch[0] = 6
    return pd.DataFrame(
        {"debt": debt, "sector": np.array([*"wxyz"])[sector], "rating": np.array(SCALE)[notch]}
    )


@pytest.fixture(scope="module")
def plain():
    return sd.new_project(firms(0), "rating", split="100")


@pytest.fixture(scope="module")
def fitted(plain):
    return plain.order_classes().merge_classes(["D", "B", "CCC"], reason="Too thin").fit()


def test_merging_is_the_same_as_recoding_the_data(fitted):
    recoded = firms(0).replace({"rating": AS_MERGED})
    same = sd.new_project(recoded, "rating", split="100", class_order=MERGED).fit()
    assert fitted.class_order == MERGED
    pd.testing.assert_frame_equal(fitted.bins["debt"].table, same.bins["debt"].table)
    pd.testing.assert_frame_equal(fitted.score(firms(1)), same.score(firms(1)))


def test_they_are_saved_logged_and_undone(plain, fitted, tmp_path):
    fitted.save(tmp_path / "firms.scoredesk")
    opened = sd.open_project(tmp_path / "firms.scoredesk")
    assert (opened.class_order, opened.merged_classes) == (MERGED, {"B to D": SCALE[4:]})
    assert not opened.out_of_date
    entry = next(one for one in opened.project.changes if one.reason == "Too thin")
    assert "B to D merges B, CCC, D" in entry.after
    split = opened.split_class("B to D")
    assert split.class_order == SCALE
    assert split.out_of_date
    assert split.order_classes(None).project.target == plain.project.target
    assert opened.merge_classes(["BB", "B to D"], "Junk").merged_classes == {"Junk": SCALE[3:]}


def test_hand_made_bins_are_counted_again_and_the_sealed_rows_stay():
    project = sd.new_project(firms(0), "rating").set_cuts("debt", [0])
    merged = project.merge_classes(["CCC", "D"])
    assert merged.bins["debt"].cuts == [0]
    assert len(merged.bins["debt"].binning.tally.sums) == 1 + 6
    assert merged.project.draw.test_digest == project.project.draw.test_digest
    assert merged.project.broken_seal is None


def test_notches_agree_with_scikit_learn_on_a_later_file(fitted):
    later, weights = firms(1), np.random.default_rng(2).uniform(1, 3, 900)
    predicted = fitted.score(later)["prediction"]
    classes = {"class_order": fitted.class_order, "merge_classes": fitted.merged_classes}
    found = sd.evaluate(later.rating, predicted, "multiclass", weights, **classes)
    actual, called = (one.map(MERGED.index) for one in (later.rating.replace(AS_MERGED), predicted))
    off = (called.astype(int) - actual).to_numpy()
    expected = {
        "within_one_notch": np.average(abs(off) <= 1, weights=weights),
        "notches_off": np.average(abs(off), weights=weights),
        "notch_bias": np.average(off, weights=weights),
        "weighted_kappa": cohen_kappa_score(
            actual, called, weights="quadratic", sample_weight=weights
        ),
    }
    assert {key: found.metrics[key] for key in expected} == pytest.approx(expected)
    assert list(found.tables["confusion"].index) == MERGED
    assert np.allclose(
        found.tables["confusion"], confusion_matrix(actual, called, sample_weight=weights)
    )
    assert [one.rank for one in fitted.evaluate().charts["roc"].series] == [*ranks(5), None]


def test_an_ordered_categorical_has_its_own_evident_order():
    names = dict(zip(SCALE, ["oak", "ash", "yew", "elm", "fir", "box", "bay"], strict=True))
    rows = firms(0)
    rows["rating"] = pd.Categorical(rows.rating.map(names), list(names.values()), ordered=True)
    assert sd.new_project(rows, "rating", class_order="evident").class_order == [*names.values()]


def test_a_class_that_a_file_lacks_is_still_a_notch():
    found = sd.evaluate(["A", "C"], ["C", "C"], "multiclass", class_order=["A", "B", "C"])
    assert found.metrics["within_one_notch"] == 0.5
    assert "within_one_notch" not in sd.evaluate(["A", "C"], ["C", "C"], "multiclass").metrics


def test_a_rival_in_the_unmerged_classes_is_merged_too():
    classes = {"class_order": [*"ABC"], "merge_classes": {"Low": [*"BC"]}}
    chances = pd.DataFrame({"p_A": [0.4, 0.6], "p_B": [0.3, 0.2], "p_C": [0.3, 0.2]})
    for rival in (["B", "A"], chances):
        assert sd.evaluate(["C", "A"], rival, "multiclass", **classes).metrics["accuracy"] == 1


def test_a_step_without_training_rows_can_be_fitted_and_cross_validated():
    with pytest.warns(UserWarning, match="No training row is of class 'AAA'"):
        project = sd.new_project(firms(0, 300), "rating", class_order=["AAA", *SCALE]).fit()
    assert "AAA" not in set(project.score(firms(1))["prediction"])
    assert (project.evaluate(folds=2).table["within_one_notch"].iloc[:2] > 0.8).all()


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"class_order": SCALE[:-1]}, "no place for 'D'"),
        ({"class_order": [*SCALE, "A"]}, "lists 'A' twice"),
        ({"class_order": ["AAX", *SCALE[1:]]}, "AAX"),
        ({"class_order": "AA"}, "as a list"),
        ({"class_order": SCALE, "merge_classes": {"Odd": ["AA", "D"]}}, "only neighbours"),
        ({"merge_classes": {"A": ["CCC", "D"]}}, "another value"),
        ({"merge_classes": {"All": SCALE}}, "leaves one class"),
        ({"merge_classes": {"P": ["A", "B"], "Q": ["B", "D"]}}, "in two merged"),
        ({"merge_classes": {" ": ["A", "B"]}}, "needs a name"),
        ({"merge_classes": ["A", "B"]}, "as a dict"),
        ({"class_order": SCALE, "event": "D"}, "binary target"),
    ],
)
def test_mistakes_are_named(choices, cause):
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.new_project(firms(0), "rating", **choices)


def test_reports_take_the_order_and_its_palette(fitted, tmp_path):
    fitted.export(tmp_path / "firms.html")
    fitted.export(tmp_path / "firms.xlsx")
    page = (tmp_path / "firms.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "firms.xlsx") as book:
        charts = "".join(
            book.read(one).decode() for one in book.namelist() if "charts/chart" in one
        )
    assert "B to D merges B, CCC, D" in page
    assert "Within one notch" in page
    for colour in map(ramp_colour, ranks(5)):
        assert f'fill="{colour}"' in page
        assert f'stroke="{colour}"' in page
        assert colour[1:].upper() in charts


def test_the_palette_grows_lighter_at_every_step():
    srgb = np.array([list(bytes.fromhex(ramp_colour(rank)[1:])) for rank in ranks(22)]) / 255
    luminance = ((srgb + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(luminance) > 0).all()


def test_the_commands_do_the_same(fitted, tmp_path, capsys):
    data, later, project, scored = (
        str(tmp_path / name) for name in ("a.csv", "b.csv", "a.scoredesk", "scored.csv")
    )
    firms(0).to_csv(data, index=False)
    firms(1).to_csv(later, index=False)
    binning = ["bin", data, "--target", "rating", "--split", "100", "-o", project]
    assert main(binning) == 0
    assert "add --class-order evident" in capsys.readouterr().err
    assert main([*binning, "--class-order", "evident", "--merge-classes", "B to D=D,CCC,B"]) == 0
    assert sd.open_project(project).project.target == fitted.project.target
    assert main(["fit", project]) == main(["score", project, later, "-o", scored]) == 0
    capsys.readouterr()
    columns = ["--actual", "rating", "--predicted", "prediction"]
    assert main(["evaluate", scored, *columns, "--classes-of", project, "--json"]) == 0
    rows = pd.read_csv(scored)
    right = (rows.rating.replace(AS_MERGED) == rows.prediction).mean()
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert metrics["accuracy"] == pytest.approx(right)
    assert metrics["within_one_notch"] > right

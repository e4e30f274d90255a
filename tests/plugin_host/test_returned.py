"""What an evaluator may return, and what it is told of the rest."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk import sdk
from scoredesk.cli import main
from scoredesk.evaluation.evaluator_run import EvaluatorRun
from scoredesk.plugin_host.evaluations import checked_evaluation
from scoredesk.plugin_host.registry import installed
from tests.plugin_host.writing import evaluator_text

Y, P = [1, 0, 1, 0], [0.9, 0.7, 0.4, 0.2]


@pytest.fixture
def evaluated(plugin_folder):
    def run(result):
        (plugin_folder / "mine.py").write_text(evaluator_text(result))
        installed().scan()
        return sd.evaluate(Y, P, "mine")

    return run


def with_chart(series, rest=""):
    return f"Evaluation(1, Chart('c', 'C', 'x', 'y', {series}{rest}))"


@pytest.mark.parametrize(
    ("result", "metrics"),
    [
        ("0.5", {"value": 0.5}),
        ("Evaluation((np.float32(0.5), 2))", {"value": 0.5, "value_2": 2}),
        ("{'a': np.int64(3), 'b': np.nan, 'c': pd.NA}", {"a": 3, "b": None, "c": None}),
        ("pd.Series({'a': 0.25})", {"a": 0.25}),
        ("Evaluation([('a', np.array([0.5]))], headline='a')", {"a": 0.5}),
        ("Evaluation(Metric('a', 'A', np.inf, 'percent'))", {"a": None}),
    ],
)
def test_metrics_are_taken_in_any_obvious_form(evaluated, result, metrics):
    found = evaluated(result).metrics
    assert json.loads(json.dumps(found)) == {"rows": 4, **metrics}


@pytest.mark.parametrize(
    "points",
    ["[1, 2]", "(1, 2)", "range(1, 3)", "pd.Series([1, 2], [7, 5], 'Int64')", "iter([1, 2])"],
)
def test_points_are_taken_in_any_obvious_form(evaluated, points):
    (series,) = evaluated(with_chart(f"Series('s', {points}, [0, 1], 'joined')")).charts["c"].series
    assert (series.x.dtype, series.x.tolist()) == (np.float64, [1, 2])
    assert series.mark is sdk.Mark.JOINED


@pytest.mark.parametrize(
    ("last", "colours"), [("", [0, None, 1]), ("colour=3", [0, None, 3]), ("dash=1", [0, None, 0])]
)
def test_series_that_would_look_alike_get_colours_of_their_own(evaluated, last, colours):
    three = f"Series('a', 0, 0), Series('b', 0, 0, colour=None), Series('c', 0, 0, {last})"
    chart = evaluated(with_chart(f"[{three.replace('0', '[0]')}]")).charts["c"]
    assert [series.colour for series in chart.series] == colours


def test_tables_may_be_frames_or_hold_plain_numbers(evaluated, tmp_path, capsys):
    frame = "pd.DataFrame({'band': [1, 2], 'rate': [0.5, None]}).set_index('band')"
    table = "Table('t', 'T', ['a', 'b'], np.eye(2))"
    found = evaluated(f"Evaluation(1, tables={{'bands': {frame}, 't': {table}}}, notices='Mind')")
    assert (list(found.tables)[-2:], found.notices) == (["bands", "t"], ["Mind"])
    pd.DataFrame({"y": Y, "p": P}).to_csv(path := tmp_path / "d.csv", index=False)
    command = ["evaluate", str(path), "--actual", "y", "--predicted", "p", "--kind", "mine"]
    assert main([*command, "--json"]) == 0
    bands = json.loads(capsys.readouterr().out)["results"][0]["tables"]["bands"]
    assert bands == [{"band": "1", "rate": 0.5}, {"band": "2", "rate": None}]
    assert main(command) == 0


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("None", "Is a `return` missing"),
        ("Figure('a', 'A')", r"\.of\(value\)"),
        ("Figure('a', 'A', 'Some help').of(1)", "as the style of the metric 'a'"),
        ("{'a': [1, 2]}", r"\[1, 2\] as the metric 'a', not a number"),
        ("[('a', 1), ('a', 2)]", "repeats the key 'a'"),
        ("Evaluation({'a': 1}, headline='A')", "name 'A', which it lacks"),
        ("Evaluation(1, baselines=[0.5])", "the baselines, not a dict"),
        ("Evaluation(1, tables=Table('t', 'T', ['a', 'b'], [[1]]))", "Row 1 of the table 't'"),
        ("Evaluation(1, [Series('s', [1], [1])])", "one of the charts, not an sdk.Chart"),
        ("iter(int, 1)", "more than 200 items"),
        (with_chart("Series('s', ['a'], [1])"), "the x of the series 's' of the chart 'c'"),
        (with_chart("Series('s', [1], [None])"), "nan in the y of .* not finite"),
        (with_chart("Series('s', [1], [1e300])"), "too large to draw"),
        (with_chart("Series('s', [1], [1], colour='red')"), "'red' as the colour"),
        (with_chart("()", ", heat=Heat('h', [[1]], 'count')"), "1 by 1, but its axes have 0 by 0"),
        ("cut_at(0.3, lambda value: value)", "0.3 as the result of `move`"),
        ("predictions.predicted.sort()", "read-only"),
    ],
)
def test_the_rest_is_refused_with_the_plugin_the_part_and_the_line(evaluated, result, cause):
    with pytest.raises(sd.ScoreDeskError, match=rf"'mine' failed.*{cause}.*\(mine.py, line 1[78]"):
        evaluated(result)


@pytest.mark.parametrize("array", ["counts", "squares"])
def test_the_totals_of_counted_rows_are_read_only_too(plugin_folder, array):
    (plugin_folder / "mine.py").write_text(evaluator_text(f"predictions.actual.{array}.fill(0)"))
    installed().scan()
    y, totals = np.array(Y, float), np.full(4, 2.0)
    actual = sdk.Outcome(sdk.Kind.BINARY, y, totals, counts=totals, squares=totals)
    with pytest.raises(sd.ScoreDeskError, match="read-only"):
        EvaluatorRun(installed().evaluator("mine")).evaluate(sdk.Predictions(actual, np.array(P)))


@pytest.mark.parametrize("kind", list(sdk.Kind))
def test_checking_changes_nothing_that_a_built_in_evaluator_returns(kind):
    def plain(value):
        if dataclasses.is_dataclass(value):
            return {name: plain(one) for name, one in vars(value).items() if name != "move"}
        return list(map(plain, value)) if isinstance(value, tuple | list) else value

    random = np.random.default_rng(0)
    classes = ("a", "b") if kind is sdk.Kind.MULTICLASS else ()
    actual = sdk.Outcome(kind, random.integers(0, 2, 200).astype(float), classes=classes)
    predicted = random.random(200).round(0 if classes else 3)
    found = EvaluatorRun(installed().evaluator_for(kind)).evaluate(
        sdk.Predictions(actual, predicted)
    )
    np.testing.assert_equal(plain(checked_evaluation(found)), plain(found))


def test_every_point_of_a_series_has_a_threshold_to_drag_to():
    thresholds = np.array([np.inf, 0, 0, 0.3, -np.inf])
    series = sdk.Series("s", np.arange(5.0), np.arange(5.0), thresholds=thresholds)
    assert list(map(series.threshold_at, range(5))) == [1, 0, 0, 0, -np.inf]


def test_a_metric_that_some_folds_lack_is_undefined_across_them():
    both, one = checked_evaluation({"a": 1, "b": 2}), checked_evaluation({"b": 4})
    entry = sdk.Entry("e", "s", (), dataclasses.replace(both, headline=("a",)), (both, one))
    assert entry.spread.values[0] == ["Mean", None, 3]
    assert entry.charts[0].series[0].y.tolist() == [1]

import itertools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss
from sklearn.tree import DecisionTreeClassifier

import scoredesk as sd
from scoredesk import sdk
from scoredesk.plugin_host.registry import installed
from scoredesk.testing import check_binner, check_evaluator
from tests.plugin_host.writing import EXAMPLE


@pytest.mark.parametrize("plugin", installed().origins, ids=lambda plugin: plugin.id)
def test_the_built_in_plugins_conform(plugin):
    (check_binner if isinstance(plugin, sdk.Binner) else check_evaluator)(plugin)


def test_the_page_of_the_sdk_is_complete_and_runs(doc_examples, monkeypatch):
    page = (EXAMPLE.parents[1] / "docs" / "plugins.md").read_text("utf-8")
    assert [name for name in sdk.__all__ if f"`{name}" not in page] == []
    _, tree, calibration, checks = doc_examples("plugins.md")
    assert tree == (EXAMPLE / "scoredesk_example" / "tree.py").read_text()
    assert calibration == (EXAMPLE / "scoredesk_example" / "calibration.py").read_text()
    monkeypatch.syspath_prepend(EXAMPLE)
    exec(checks, {})


def test_the_example_agrees_with_scikit_learn(plugin_folder, monkeypatch):
    monkeypatch.setenv("SCOREDESK_PLUGIN_PATH", str(EXAMPLE / "scoredesk_example"))
    installed().scan()
    random = np.random.default_rng(0)
    x = random.integers(0, 30, 3000)
    y = np.digitize(np.sin(x / 4) + random.normal(size=3000), [-0.5, 0.5])
    # For several classes the objective is mutual information, which is the entropy criterion.
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=2, min_samples_leaf=150)
    nodes = theirs.fit(x[:, None], y).tree_
    ours = sd.bin_variable(x, y, None, "tree", 8, 0.05, "none", kind="multiclass", depth=2)
    assert ours.cuts == sorted(np.ceil(nodes.threshold[nodes.feature == 0]))

    chance, weights = random.random(3000), random.random(3000)
    found = sd.evaluate(y == 0, chance, "calibration", weights).metrics["brier"]
    assert found == pytest.approx(brier_score_loss(y == 0, chance, sample_weight=weights))


def quantiles(problem):
    return problem.values[problem.quantiles(problem.max_bins)]


def without_trend(problem):
    return installed().binner("best-ks").propose(replace(problem, trend=sdk.Trend.NONE), "ks")


def one_cut(position):
    return lambda problem: problem.values[[position(problem) % problem.size]][
        : problem.max_bins - 1
    ]


CALLS = itertools.count()


@pytest.mark.parametrize(
    ("propose", "supervised", "fault"),
    [
        (lambda problem: problem.values[1:], False, "the most is"),
        (lambda problem: [int(problem.values[-1])], False, r"OverflowError.*\[infinities"),
        (quantiles, True, "under the min bin size"),
        (without_trend, True, "break the trend"),
        (one_cut(lambda _: next(CALLS)), False, "run again"),
        (one_cut(lambda problem: int(problem.sums[0, -1])), False, "weights' scale"),
    ],
)
def test_each_fault_of_a_binner_is_found(propose, supervised, fault):
    members = {"id": "a", "name": "A", "supervised": supervised, "propose": staticmethod(propose)}
    with pytest.raises(AssertionError, match=fault):
        check_binner(type("Faulty", (sdk.Binner,), members)(), kinds=[sdk.Kind.BINARY])


def test_a_binner_may_refuse_some_targets_but_not_all():
    class Choosy(sdk.Binner):
        id, name, supervised = "a", "A", False

        def propose(self, problem):
            if problem.kind is sdk.Kind.MULTICLASS:
                raise sdk.ScoreDeskError("Not for several classes.")
            return quantiles(problem)

    check_binner(Choosy())
    with pytest.raises(AssertionError, match=r"refused\. Not for several classes\. \[every case"):
        check_binner(Choosy(), kinds=[sdk.Kind.MULTICLASS])


def test_a_search_may_give_its_positions_in_any_order():
    events = np.array([90.0, 60, 30, 10, 40])
    sums = np.cumsum([[0, *5 * [100], 0], [0, *events, 0], [0, *100 - events, 0]], axis=1)
    problem = sdk.Problem(sdk.Kind.BINARY, np.arange(5.0), sums, sums, 5, 0, 1, sdk.Trend.MONOTONIC)
    found = sdk.best_over_trends(problem, lambda one: sdk.best_among(one, [1, 2, 3, 4])[::-1])
    assert (found.trend, found.cuts.tolist()) == (sdk.Trend.DESCENDING, [1, 2, 3])


def test_the_helpers_that_take_and_give_positions_work_together():
    class Among(sdk.Binner):
        id = name = "among"

        def propose(self, problem):
            return sdk.best_over_trends(problem, lambda one: sdk.best_among(one, one.quantiles(20)))

    class Stale(Among):
        def propose(self, problem):
            return sdk.best_over_trends(problem, lambda _: problem.quantiles(3))

    check_binner(Among())
    with pytest.raises(
        AssertionError, match=r"in the problem that it is given\. That had 32 values"
    ):
        check_binner(Stale(), kinds=[sdk.Kind.BINARY])


def test_every_choice_is_tried():
    class Faulty(sdk.Binner):
        id, name, supervised = "a", "A", False
        options = (sdk.Option("way", "good", "Way", choices=("good", "bad")),)

        def propose(self, problem, way):
            return {"good": quantiles(problem)}[way]

    check_binner(Faulty(), kinds=[sdk.Kind.BINARY], way="good")
    with pytest.raises(AssertionError, match="KeyError: 'bad'"):
        check_binner(Faulty(), kinds=[sdk.Kind.BINARY])


def result(value=1.0, **rest):
    return sdk.Evaluation((sdk.Metric("m", "M", value),), **rest)


def chart(x, y):
    return (sdk.Chart("c", "C", sdk.Axis("X"), sdk.Axis("Y"), (sdk.Series("S", x, y),)),)


@pytest.mark.parametrize(
    ("evaluate", "fault"),
    [
        (lambda _: {"m": "high"}, "'high' as the metric 'm'"),
        (lambda _: result(np.nan), "must be finite"),
        (lambda _: result(None), "None with a note"),
        (lambda p: result(1 / int(p.actual.y.sum())), r"ZeroDivisionError.*\[one actual value"),
        (lambda p: result(p.predicted[0]), "order of the rows"),
        (lambda p: result(p.predicted.sort() or 1), "read-only"),
        (lambda _: result(headline=("other",)), "which it lacks"),
        (lambda _: result(charts=chart(np.ones(2), np.ones(3))), "must be of one length"),
        (lambda _: result(charts=chart(np.ones(1), np.array([np.inf]))), "not finite"),
        (lambda _: result(tables=(sdk.Table("t", "T", ("A",), (([1],),)),)), "row 1 of the table"),
    ],
)
def test_each_fault_of_an_evaluator_is_found(evaluate, fault):
    members = {"id": "a", "name": "A", "kind": sdk.Kind.BINARY, "evaluate": staticmethod(evaluate)}
    with pytest.raises(AssertionError, match=fault):
        check_evaluator(type("Faulty", (sdk.Evaluator,), members)())

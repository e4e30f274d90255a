"""The parts of the joint fit, against plain and slow ways to the same answers."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from scoredesk.core.decimals import last_place
from scoredesk.core.limits import Trend
from scoredesk.model.joint.coarse_bins import nearest_bins, shapes_of
from scoredesk.model.joint.fine_classes import fine_classes
from scoredesk.model.joint.ladder import ladder
from scoredesk.model.joint.points import fit_points
from scoredesk.model.joint.prior import Part, parts_of
from scoredesk.model.joint.rows import Rows
from scoredesk.model.joint.smooth import fit_smooth
from tests.model.joint.cards import outcomes, project
from tests.modelling import binned, loans

NAMES = ("age", "debt", "home")


def rows_of(codes, sizes, y, weights=None):
    weights = np.ones(len(y)) if weights is None else weights
    return Rows(np.array(codes, np.uint16), sizes, np.asarray(y, float), weights, lambda: None)


def indicators(rows):
    return np.hstack(
        [np.eye(size)[line] for size, line in zip(rows.sizes, rows.codes, strict=True)]
    )


def classes(state, dataset, name):
    return fine_classes(name, state.variables[name], dataset.totals(state, name), 24)


@pytest.mark.parametrize("size", [50, 40_000])
def test_sums_over_rows_are_those_of_the_indicator_matrix(size):
    random, sizes = np.random.default_rng(0), [3, 1, 7]
    rows = rows_of([random.integers(0, one, size) for one in sizes], sizes, np.zeros(size))
    dense, values, by_class = indicators(rows), random.random(size), random.random(11)
    assert rows.spread(by_class) == pytest.approx(dense @ by_class)
    assert rows.totals(values) == pytest.approx(values @ dense)
    assert rows.crossed(values) == pytest.approx(dense.T * values @ dense)


def test_the_smooth_model_is_a_plain_ridge_fit_at_its_variances():
    frame = loans()
    state, dataset = binned(frame)
    fine = [classes(state, dataset, name) for name in NAMES]
    codes = [one.bins.assign(dataset.predictor(state, one.name)) for one in fine]
    weights = np.random.default_rng(0).uniform(0.5, 1.5, len(frame))
    rows = rows_of(codes, [one.bins.size for one in fine], frame.bad, weights)
    parts = list(map(parts_of, fine))
    smooth = fit_smooth(rows, parts)

    spreads = iter(np.sqrt(smooth.variances))
    shapes = block_diag(*(np.hstack([one.shapes * next(spreads) for one in own]) for own in parts))
    x = indicators(rows) @ shapes
    plain = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-10).fit(x, frame.bad, weights)
    assert smooth.risk == pytest.approx(plain.predict_proba(x)[:, 1], abs=0.002)


@pytest.mark.parametrize("spread", [0.2, 0.8])
def test_the_spread_between_levels_is_learnt(spread):
    random = np.random.default_rng(1)
    true, level = random.normal(0, spread, 200), random.integers(0, 200, 60_000)
    rows = rows_of([level], [200], outcomes(true[level] - 1, random))
    smooth = fit_smooth(rows, [[Part(np.eye(200), 0.15)]])
    assert np.sqrt(smooth.variances[0]) == pytest.approx(true.std(), rel=0.12)


def test_the_points_are_the_best_that_keep_the_order_of_the_woe():
    frame = loans()
    state, dataset = binned(frame)
    binnings = [state.variables[name].binning for name in NAMES]
    codes = [state.variables[n].binning.bins.assign(dataset.predictor(state, n)) for n in NAMES]
    rows = rows_of(codes, [one.bins.size for one in binnings], frame.bad)
    # Age is made to turn, so that the order binds.
    risk = expit(0.03 * abs(frame.age - 55) + 3 * frame.debt.fillna(0.6) - 2).to_numpy()
    rows = rows_of(codes, rows.sizes, risk)
    x = np.column_stack([np.ones(len(frame)), indicators(rows)])
    order = []
    for binning, first in zip(binnings, 1 + rows.starts, strict=False):
        rising = [at for at in np.argsort(binning.tally.encoding) if binning.tally.count[at]]
        order += [
            np.eye(x.shape[1])[[first + a, first + b]].T @ [1, -1] for a, b in pairwise(rising)
        ]
    plain = minimize(
        lambda beta: rows.deviance(risk, x @ beta) / 1000,
        np.zeros(x.shape[1]),
        jac=lambda beta: 2 * (expit(x @ beta) - risk) @ x / 1000,
        constraints={"type": "ineq", "fun": lambda beta: np.array(order) @ beta},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    assert (np.array(order) @ plain.x < 1e-6).any()

    start = np.zeros(x.shape[1] - 1)
    for _ in range(4):  # each pass leaves a twentieth of the tether's pull
        found = fit_points(rows, risk, binnings, start, [{}] * 3)
        start = np.concatenate(found.effects)
    assert found.log_odds == pytest.approx(x @ plain.x, abs=0.003)

    fixed = fit_points(rows, risk, binnings, start, [{}, {1: 0.7}, {}])
    assert fixed.effects[1][1] == 0.7
    assert expit(fixed.log_odds).mean() == pytest.approx(risk.mean())
    # It beats changing that bin and the intercept alone.
    alone = found.log_odds + (0.7 - found.effects[1][1]) * (codes[1] == 1)
    best = minimize_scalar(lambda shift: rows.deviance(risk, alone + shift)).fun
    assert rows.deviance(risk, fixed.log_odds) < best - 1


def test_a_regression_on_woe_is_one_of_the_cards_that_the_ladder_allows():
    binning = project(loans()).override("debt", 0, -3.0).project.variables["debt"].binning
    shapes, woe = ladder(binning), binning.tally.encoding
    steps = np.linalg.lstsq(shapes, -woe)[0]
    assert shapes @ steps == pytest.approx(-woe)
    assert (steps > 0).all()


@pytest.mark.parametrize("seed", range(12))
def test_the_cuts_are_the_best_of_all_that_keep_the_limits(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 9, 900)
    frame = pd.DataFrame({"x": x, "bad": outcomes(0.15 * x - 1.5, random)})
    start = project(frame).rebin(max_bins=4, min_share=0.15, trend="ascending")
    fine = classes(start.project, start._dataset, "x")
    effect, weights = np.sort(random.normal(size=10)), random.uniform(5, 50, 10)
    effect[9] = 0
    (shape,) = shapes_of(fine, effect, weights, 0.5)

    def cost(cuts):
        home = np.searchsorted(cuts, np.arange(9), "right")
        seen = frame.bad.groupby(home[x]).agg(["size", "mean"])
        if seen["size"].min() < 135 or (np.diff(seen["mean"]) <= 0).any():
            return np.inf
        means = np.bincount(home, (weights * effect)[:9]) / np.bincount(home, weights[:9])
        return weights[:9] @ (effect[:9] - means[home]) ** 2 + 0.5 * len(cuts)

    best = min(cost(cuts) for size in range(4) for cuts in combinations(range(1, 9), size))
    found = nearest_bins(fine, shape, 0.5).binning
    assert cost(found.bins.cuts) == pytest.approx(best)
    assert found.trend is Trend.ASCENDING


def test_fine_classes_are_short_even_and_set_a_heavy_value_apart():
    random = np.random.default_rng(0)
    x = np.where(random.random(20_000) < 0.3, 0, random.lognormal(7, 1, 20_000))
    state, dataset = binned(pd.DataFrame({"x": x, "bad": outcomes(x * 0 - 1, random)}))
    fine = classes(state, dataset, "x")
    assert fine.weights[0] == (x == 0).sum()
    assert fine.weights[1:].max() < 2 * len(x) / 24
    assert fine.weights[fine.bins.regular - 1] < 0.005 * len(x)
    grid = set(fine.bins.cuts) - set(state.variables["x"].binning.bins.cuts)
    assert all(cut / 10 ** last_place(cut) < 100 for cut in grid)

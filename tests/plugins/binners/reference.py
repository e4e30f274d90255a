"""Slow, plain binners that share no code with the real ones. They work on rows."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

import numpy as np

TRENDS = ("ascending", "descending", "peak", "valley", "none")


@dataclass(eq=False)
class Case:
    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None
    kind: str
    max_bins: int
    min_share: float
    min_events: int
    trend: str

    def __post_init__(self):
        self.w = np.ones(len(self.x)) if self.weights is None else self.weights
        self.values = np.unique(self.x[~np.isnan(self.x)])
        self.n = len(self.values)
        for name in ("rows", "value", "mean", "fits"):
            setattr(self, name, cache(getattr(self, name)))

    @property
    def arguments(self):
        names = ("x", "y", "weights", "kind", "max_bins", "min_share", "min_events", "trend")
        return {name: getattr(self, name) for name in names}

    def edges_of(self, cuts):
        return [0, *(int((self.values < cut).sum()) for cut in cuts), self.n]

    def rows(self, i, j):
        return (self.x >= self.values[i]) & (self.x <= self.values[j - 1])

    def weight(self, i, j):
        return self.w[self.rows(i, j)].sum()

    def mean(self, i, j):
        return np.average(self.y[self.rows(i, j)], weights=self.w[self.rows(i, j)])

    def cells(self, i, j):
        return np.array([self.w[self.rows(i, j) & (self.y == c)].sum() for c in np.unique(self.y)])

    def effective(self, chosen):
        """The factor from these rows' weights to their effective number."""
        return self.w[chosen].sum() / (self.w[chosen] ** 2).sum()

    def effective_cells(self, i, j):
        return self.cells(i, j) * [self.effective(self.y == c) for c in np.unique(self.y)]

    def has_one_class_bin(self, edges):
        several = self.kind == "binary" and len(edges) > 2
        return several and any(not self.cells(i, j).all() for i, j in pairwise(edges))

    def fits(self, i, j):
        events = self.y[self.rows(i, j)]
        mixed = self.kind != "binary" or (self.min_events <= events.sum() < len(events))
        return mixed and self.weight(i, j) >= self.min_share * self.w.sum() * (1 - 1e-11)

    def value(self, i, j):
        if self.kind == "continuous":
            centre = np.average(self.y, weights=self.w)
            spread = (self.w * (self.y - centre) ** 2).sum()
            return self.weight(i, j) * (self.mean(i, j) - centre) ** 2 / spread
        cells = self.cells(i, j)
        totals = np.array([self.w[self.y == c].sum() for c in np.unique(self.y)])
        if self.kind == "binary":
            good, bad = cells / totals
            return (good - bad) * math.log(good / bad) if good and bad else 0.0
        expected = totals * cells.sum() / totals.sum()
        pairs = zip(cells, expected, strict=True)
        return sum(cell * math.log(cell / e) for cell, e in pairs if cell) / totals.sum()

    def objective(self, edges):
        return sum(self.value(i, j) for i, j in pairwise(edges))

    def shape(self, edges):
        means = [self.mean(i, j) for i, j in pairwise(edges)]
        return "".join(
            "=" if abs(a - b) < 1e-11 else "/" if b > a else "\\" for a, b in pairwise(means)
        )

    def keeps_limits(self, edges):
        if len(edges) == 2:
            return True
        sized = len(edges) - 1 <= self.max_bins and all(self.fits(*bin) for bin in pairwise(edges))
        return sized and follows(self.shape(edges), self.trend)


def follows(shape, trend):
    rest = {
        "ascending": shape.lstrip("/"),
        "descending": shape.lstrip("\\"),
        "peak": shape.lstrip("/").lstrip("\\"),
        "valley": shape.lstrip("\\").lstrip("/"),
        "none": "",
    }
    return not rest[trend]


def random_case(seed, rows, distinct, kind="binary", trend=None):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, distinct, rows).astype(float)
    if rng.random() < 0.3:  # heavy ties
        x = np.floor(x**2 / distinct)
    place = x / distinct
    signal = rng.normal(0, 2) * place + rng.normal(0, 1) * np.sin(rng.uniform(2, 14) * place)
    if kind == "binary":
        y = (rng.random(rows) < 1 / (1 + np.exp(rng.normal(0.5, 1) - signal))).astype(float)
        y[:4] = 0, 1, 1, 1
    else:
        y = signal + rng.normal(size=rows)
        y = np.digitize(y, np.quantile(y, [0.3, 0.7])) * 1.0 if kind == "multiclass" else y
    x[4:][rng.random(rows - 4) < rng.choice([0, 0.1])] = np.nan
    weights = [None, rng.integers(1, 4, rows) * 1.0, rng.lognormal(size=rows)][rng.integers(3)]
    return Case(
        x,
        y,
        weights,
        kind,
        max_bins=int(rng.integers(2, 8)),
        min_share=float(rng.choice([0, 0.02, 0.05, 0.1, 0.15, 0.25])),
        min_events=int(rng.choice([1, 1, 3])),
        trend="none" if kind == "multiclass" else trend or str(rng.choice(TRENDS)),
    )


def brute_force(case):
    every = (
        [0, *cuts, case.n]
        for count in range(case.max_bins)
        for cuts in combinations(range(1, case.n), count)
    )
    return max(case.objective(edges) for edges in every if case.keeps_limits(edges))


def plain_recurrence(case):
    """The best value of bins from position j on, given the bin before and whether it has turned."""
    first, last = {"ascending": "//", "descending": "\\\\", "peak": "/\\", "valley": "\\/"}.get(
        case.trend, (None, None)
    )

    @cache
    def best(i, j, turned, bins_left):
        if j == case.n:
            return 0.0
        found = -math.inf
        for k in range(j + 1, case.n + 1) if bins_left else ():
            if not case.fits(j, k):
                continue
            step = first if i is None or first is None else case.shape([i, j, k])
            if step == last or (step == first and not turned):
                before = None if first is None else j
                rest = best(before, k, turned or step != first, bins_left - 1)
                found = max(found, case.value(j, k) + rest)
        return found

    return max(best(None, 0, False, case.max_bins), case.objective([0, case.n]))


def best_ks(case, criterion):
    def score(i, cut, j):
        wl, wr = case.weight(i, cut), case.weight(cut, j)
        if case.kind == "continuous":
            gap = abs(case.mean(i, cut) - case.mean(cut, j))
            return gap * wl * wr if criterion == "ks" else gap**2 * wl * wr
        left, right = case.cells(i, cut), case.cells(cut, j)
        whole = left + right
        if criterion == "ks":
            present = (whole > 0) & (whole < whole.sum())
            own, rest = left[present] / whole[present], (wl - left[present])
            return np.abs(own - rest / (whole.sum() - whole[present])).max(initial=0)

        def impurity(cells):
            shares = cells[cells > 0] / cells.sum()
            terms = 1 - shares if criterion == "gini" else -np.log(shares)
            return cells.sum() * (shares * terms).sum()

        return impurity(whole) - impurity(left) - impurity(right)

    edges = [0, case.n]
    while True:
        offers = []
        for i, j in pairwise(edges):
            allowed = [c for c in range(i + 1, j) if case.keeps_limits(sorted([*edges, c]))]
            if allowed:
                top = max(score(i, cut, j) for cut in allowed)
                cut = next(c for c in allowed if score(i, c, j) >= top - 1e-9 * abs(top))
                offers.append(sorted([*edges, cut]))
        best = max(offers, key=lambda e: round(case.objective(e), 10), default=edges)
        if case.objective(best) <= case.objective(edges) + 1e-11:
            return edges
        edges = best


def chi_merge(case, least_chi):
    scale = case.effective(slice(None))
    present = ~np.isnan(case.x)

    def chi(i, j, k):
        if case.kind == "continuous":
            variance = np.cov(case.y[present], aweights=case.w[present], ddof=0)
            sizes = 1 / case.weight(i, j) + 1 / case.weight(j, k)
            return scale * (case.mean(i, j) - case.mean(j, k)) ** 2 / (variance * sizes)
        observed = np.array([case.effective_cells(i, j), case.effective_cells(j, k)])
        observed = observed[:, observed.sum(axis=0) > 0]
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
        return ((observed - expected) ** 2 / expected).sum()

    def merge_while(edges, offends):
        while True:
            triples = [
                t for t in zip(edges, edges[1:], edges[2:], strict=False) if offends(edges, *t)
            ]
            if not triples:
                return edges
            edges.remove(min(triples, key=lambda t: round(chi(*t), 8))[1])

    edges = merge_while(
        list(range(case.n + 1)), lambda _, i, j, k: not (case.fits(i, j) and case.fits(j, k))
    )
    means = [round(case.mean(i, j), 11) for i, j in pairwise(edges)]
    turn = edges[np.argmax(means) if case.trend == "peak" else np.argmin(means)]

    def against_trend(_, i, j, k):
        wanted = {"ascending": "//", "descending": "\\\\", "peak": "/\\", "valley": "\\/"}
        return case.trend != "none" and case.shape([i, j, k]) != wanted[case.trend][j > turn]

    while len(merge_while(edges, against_trend)) > 2:
        weakest = min(
            zip(edges, edges[1:], edges[2:], strict=False), key=lambda t: round(chi(*t), 8)
        )
        if len(edges) - 1 <= case.max_bins and chi(*weakest) >= least_chi:
            break
        edges.remove(weakest[1])
    return edges

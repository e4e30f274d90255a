"""Choosing the card's variables and bins, each in turn, to come nearest to the smooth model.

Distances are measured by the likelihood's curvature, on the scale of a chi-square. So the search
needs no rows, and what one variable's bins leave out is made up for by the others where they can.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.model_settings import Selection
from scoredesk.model.joint.coarse_bins import Coarse, nearest_bins, shapes_of
from scoredesk.model.joint.fine_classes import FineClasses, is_settled
from scoredesk.model.joint.knobs import K
from scoredesk.model.joint.ladder import best_steps, tether, without_intercept
from scoredesk.model.joint.rows import Rows
from scoredesk.model.joint.smooth import Smooth
from scoredesk.model.stepwise import Refusal, too_correlated, too_many
from scoredesk.project.fitted_model import Status

# In a refit, it takes this many times more to enter and less to stay, so that the card is steady.
_INERTIA = 3.0
_OVERLAP = 0.4


@dataclass(frozen=True, eq=False)
class _Trial:
    coarse: Coarse
    steps: Floats
    gain: float


class Search:
    """Variables go by their place in `variables`.

    After `run`, `chosen` holds the card's and `steps` their steps on the ladder.
    """

    def __init__(
        self, variables: Sequence[FineClasses], rows: Rows, smooth: Smooth, limits: Selection
    ) -> None:
        self._variables, self._blocks, self._tick = variables, rows.blocks, rows.tick
        self._limits, self._target = limits, smooth.effects
        self._forced = {at for at, one in enumerate(variables) if one.name in limits.forced}
        self._refit = any(one.start.alone for one in variables)
        curvature = without_intercept(smooth.curvature, rows.blocks)
        self._metric = curvature + tether(curvature, rows.blocks)
        self._weights = np.diag(smooth.curvature) * (1 + K["ridge"])
        self._pairs = without_intercept(smooth.pairs, rows.blocks)
        self._price = max(K["price"], K["pshare"] * float(self._target @ curvature @ self._target))
        self._effects = self._target.copy()
        self._barred: dict[int, Refusal] = {}
        self.chosen: dict[int, Coarse] = {}
        self.steps: dict[int, Floats] = {}

    def run(self) -> None:
        for _ in range(K["sweeps"]):
            for at in range(len(self._variables)):
                if at not in self._barred:
                    self._visit(at)
            self._settle()

    def correlation(self, binned: dict[int, Coarse]) -> Floats:
        """Between these variables' WoE; 0 for one that is constant."""
        woe = {at: one.binning.tally.encoding[one.homes, np.newaxis] for at, one in binned.items()}
        products = self._between(self._pairs, woe)
        size = np.sqrt(np.diag(products).clip(0))
        size = np.where(size > 0, size, np.inf)
        return np.asarray(np.clip(products / size / size[:, np.newaxis], -1, 1))

    def refusals(self) -> dict[int, Refusal]:
        """Why each of the other variables is not on the card."""
        every = {at: Coarse(one, one.start) for at, one in enumerate(self._variables)} | self.chosen
        links, inside = np.abs(self.correlation(every)), list(self.chosen)
        found = dict(self._barred)
        for at in sorted(every.keys() - self.chosen.keys() - found.keys()):
            nearest = max(inside, key=links[at].__getitem__, default=at)
            beside = "the others"
            if nearest != at and links[at, nearest] > _OVERLAP:
                beside = f"{self._variables[nearest].name!r} and the others"
            woe, block = every[at].binning.tally.encoding[every[at].homes], self._blocks[at]
            against = float(woe @ self._pull(at))
            if against > np.sqrt(self._bar(at) * max(woe @ self._metric[block, block] @ woe, 0)):
                reason = f"Beside {beside}, its points would run against its own event rates."
                found[at] = Status.WRONG_SIGN, reason
            else:
                found[at] = Status.INSIGNIFICANT, f"Beside {beside}, it adds next to nothing."
        return found

    def _bar(self, at: int) -> float:
        """What a variable must add to be on the card."""
        bar = K["vprice"] * self._price
        if self._refit:
            return bar / _INERTIA if is_settled(self._variables[at].start) else bar * _INERTIA
        return bar

    def _pull(self, at: int) -> Floats:
        """What the other variables, as they stand, leave to each of this one's classes."""
        block = self._blocks[at]
        left = self._target - self._effects
        left[block] = self._target[block]
        return np.asarray(self._metric[block] @ left)

    def _visit(self, at: int) -> None:
        """Give one variable its best bins and steps, or take it off the card."""
        self._tick()
        fine, block, pull = self._variables[at], self._blocks[at], self._pull(at)
        weights, own = self._weights[block], self._metric[block, block]

        def tried(coarse: Coarse, cost: float = 0.0) -> _Trial:
            towards = coarse.shapes.T @ pull
            steps = best_steps(coarse.shapes.T @ own @ coarse.shapes, towards)
            return _Trial(coarse, steps, float(steps @ towards) - cost)

        effect, regular = pull / np.maximum(weights, 1e-300), fine.bins.regular
        apart, best = float(pull[regular:] @ effect[regular:]), None
        for shape in shapes_of(fine, effect, weights, self._price):
            if best is None or apart + shape.gain - shape.cost > best.gain:
                trial = tried(nearest_bins(fine, shape, self._price), shape.cost)
                best = trial if best is None or trial.gain > best.gain else best
        if best is None or (at in self._forced and best.gain <= self._price):
            best = tried(Coarse(fine, fine.start))
        if best.gain > self._bar(at) or at in self._forced:
            self.chosen[at], self._effects[block] = best.coarse, best.coarse.shapes @ best.steps
        else:
            self.chosen.pop(at, None)
            self._effects[block] = 0

    def _settle(self) -> None:
        """Fit all the steps together, until no variable and no cut is left to remove."""
        while True:
            self._tick()
            adds = self._fit_steps()
            if (worst := self._to_remove(adds)) is not None:
                del self.chosen[worst]
                continue
            simpler = {
                at: one.without_idle_cut(one.ladder @ self.steps[at])
                for at, one in self.chosen.items()
            }
            if simpler == self.chosen:
                return
            self.chosen = simpler

    def _fit_steps(self) -> dict[int, float]:
        """Returns what each variable adds, where the others would make up for it."""
        self.chosen = dict(sorted(self.chosen.items()))
        shapes = {at: one.shapes for at, one in self.chosen.items()}
        self._effects = np.zeros(len(self._target))
        if not shapes:
            self.steps = {}
            return {}
        owner = np.repeat(list(shapes), [one.shape[1] for one in shapes.values()])
        curvature, towards = self._between(self._metric, shapes), self._metric @ self._target
        pull = np.concatenate([one.T @ towards[self._blocks[at]] for at, one in shapes.items()])
        steps = best_steps(curvature, pull)
        self.steps = {at: steps[owner == at] for at in shapes}
        for at, one in shapes.items():
            self._effects[self._blocks[at]] = one @ self.steps[at]
        taken = np.flatnonzero(steps)
        covariance = np.linalg.inv(curvature[np.ix_(taken, taken)] + 1e-9 * np.eye(len(taken)))
        adds = {}
        for at in shapes:
            own = np.flatnonzero(owner[taken] == at)
            size = steps[taken[own]]
            adds[at] = float(size @ np.linalg.solve(covariance[np.ix_(own, own)], size))
        return adds

    def _to_remove(self, adds: dict[int, float]) -> int | None:
        """The variable that adds least, of those that add too little or break a limit."""
        places, links = list(self.chosen), self.correlation(self.chosen)
        np.fill_diagonal(links, 0)
        # In a refit, a newcomer makes way for a variable that was on the card.
        free = sorted(
            set(places) - self._forced,
            key=lambda at: (self._refit and is_settled(self._variables[at].start), adds[at]),
        )
        for at in free:
            if adds[at] <= self._bar(at):
                return at
        for at in free:
            own = links[places.index(at)]
            twin = self._variables[places[int(np.abs(own).argmax())]].name
            if refusal := too_correlated(self._limits, twin, float(max(own, key=abs))):
                self._barred[at] = refusal
                return at
        if free and (refusal := too_many(self._limits, len(places) - 1)):
            self._barred[free[0]] = refusal
            return free[0]
        return None

    def _between(self, table: Floats, shapes: dict[int, Floats]) -> Floats:
        """A table between classes, as one between these shapes of some variables."""
        if not shapes:
            return np.empty((0, 0))

        def gathered(lines: Floats) -> Floats:
            return np.vstack([one.T @ lines[self._blocks[at]] for at, one in shapes.items()])

        return gathered(gathered(table).T)

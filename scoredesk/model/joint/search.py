"""Choosing the card's variables and bins, each in turn, to come nearest to the smooth model.

Distances are measured by the likelihood's curvature, on the scale of a chi-square. So the search
needs no rows, and what one variable's bins leave out is made up for by the others where they can.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.model_settings import Selection
from scoredesk.model.joint.coarse_bins import Coarse, nearest_bins, shapes_of
from scoredesk.model.joint.fine_classes import FineClasses
from scoredesk.model.joint.ladder import TETHER, best_steps, tether, without_intercept
from scoredesk.model.joint.rows import Rows, between
from scoredesk.model.joint.smooth import Smooth
from scoredesk.model.stepwise import Refusal, too_correlated, too_many
from scoredesk.project.fitted_model import Status

_SWEEPS = 2
# The price of a bin: this much or, on large data, this share of all that the smooth model explains.
_BIN_PRICE, _SHARE_OF_ALL = 0.05, 0.000025
# What a variable must add, in prices of a bin.
_VARIABLE = 8
# In a refit, it takes this many times more to enter and less to stay, so that the card is steady.
_INERTIA = 3.0
# A reason names the variable on the card with which the correlation is over this.
_OVERLAP = 0.4


@dataclass(frozen=True, eq=False)
class _Trial:
    coarse: Coarse
    steps: Floats
    gain: float


class Search:
    """Variables go by their place in `variables`.

    After `run`, `chosen` holds the card's and `steps` their steps on the ladder. A refit starts
    from the card's `incumbents`, and a first fit from the smooth model.
    """

    def __init__(
        self,
        variables: Sequence[FineClasses],
        rows: Rows,
        smooth: Smooth,
        limits: Selection,
        incumbents: Collection[str],
    ) -> None:
        self._variables, self._blocks, self._tick = variables, rows.blocks, rows.tick
        self._limits, self._target = limits, smooth.effects
        self._forced = {at for at, one in enumerate(variables) if one.name in limits.forced}
        self._incumbents = {at for at, one in enumerate(variables) if one.name in incumbents}
        curvature = without_intercept(smooth.curvature, rows.blocks)
        self._metric = curvature + tether(curvature, rows.blocks)
        self._towards = self._metric @ self._target
        self._weights = np.diag(smooth.curvature) * (1 + TETHER)
        self._pairs = without_intercept(smooth.pairs, rows.blocks)
        self._price = max(
            _BIN_PRICE, _SHARE_OF_ALL * float(self._target @ curvature @ self._target)
        )
        self._alone = self.correlation(
            {at: Coarse(one, one.start.alone or one.start) for at, one in enumerate(variables)}
        )
        self._effects = self._target.copy()
        # The bins with which each variable last broke a limit.
        self._crowded: dict[int, Coarse] = {}
        self._tried: list[list[Coarse]] = [[] for _ in variables]
        self.chosen: dict[int, Coarse] = {}
        self.steps: dict[int, Floats] = {}

    def run(self) -> None:
        if self._incumbents:
            self.chosen = {at: self._as_it_is(at) for at in self._incumbents}
            self._fit_steps()
        for _ in range(_SWEEPS):
            for at in range(len(self._variables)):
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
        every = {at: self._as_it_is(at) for at in range(len(self._variables))}
        every |= self._crowded | self.chosen
        links = self._links(every)
        return {
            at: self._refusal(at, one, links[at, list(self.chosen)])
            for at, one in every.items()
            if at not in self.chosen
        }

    def _refusal(self, at: int, coarse: Coarse, links: Floats) -> Refusal:
        twin, link = self._nearest(links)
        if refusal := too_correlated(self._limits, twin, link):
            return refusal
        if at in self._crowded and (refusal := too_many(self._limits, len(self.chosen))):
            return refusal
        beside = f"{twin!r} and the others" if abs(link) > _OVERLAP else "the others"
        woe, block = coarse.binning.tally.encoding[coarse.homes], self._blocks[at]
        against, spread = woe @ self._pull(at), woe @ self._metric[block, block] @ woe
        if against > 0 and against**2 > spread * _VARIABLE * self._price:
            reason = f"Beside {beside}, its points would run against its own event rates."
            return Status.WRONG_SIGN, reason
        return Status.INSIGNIFICANT, f"Beside {beside}, it adds next to nothing."

    def _links(self, binned: dict[int, Coarse]) -> Floats:
        """Twins stay twins, though their bins may share the work so as to seem unrelated."""
        now, alone = self.correlation(binned), self._alone[np.ix_(list(binned), list(binned))]
        return np.where(np.abs(alone) > np.abs(now), alone, now)

    def _nearest(self, links: Floats) -> tuple[str, float]:
        """Of a variable's correlations with those on the card, the strongest."""
        names = (self._variables[at].name for at in self.chosen)
        pairs = zip(names, links.tolist(), strict=True)
        return max(pairs, key=lambda pair: abs(pair[1]), default=("", 0.0))

    def _as_it_is(self, at: int) -> Coarse:
        return Coarse(self._variables[at], self._variables[at].start)

    def _bar(self, at: int) -> float:
        """What a variable must add to be on the card."""
        bar = _VARIABLE * self._price
        if not self._incumbents:
            return bar
        return bar / _INERTIA if at in self._incumbents else bar * _INERTIA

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
                coarse = nearest_bins(fine, shape, self._price, self._tried[at])
                self._tried[at].append(coarse)
                trial = tried(coarse, shape.cost)
                best = trial if best is None or trial.gain > best.gain else best
        if best is None or (at in self._forced and best.gain <= self._price):
            best = tried(self._as_it_is(at))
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
        curvature, towards = self._between(self._metric, shapes), self._towards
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
            adds[at] = float(size @ np.linalg.solve(covariance[own][:, own], size))
        return adds

    def _to_remove(self, adds: dict[int, float]) -> int | None:
        """The variable that adds least, of those that add too little or break a limit."""
        places = list(self.chosen)
        # In a refit, a newcomer makes way for a variable that was on the card.
        free = sorted(set(places) - self._forced, key=lambda at: (at in self._incumbents, adds[at]))
        if idle := [at for at in free if adds[at] <= self._bar(at)]:
            self._crowded.pop(idle[0], None)
            return idle[0]
        # Only a twin that stays is a reason to go.
        stays, links = np.isin(places, list(self._forced)), self._links(self.chosen)
        for at in reversed(free):
            own = places.index(at)
            stays[own] = not too_correlated(self._limits, *self._nearest(links[own] * stays))
        surplus = [at for at in free if not stays[places.index(at)]]
        surplus += free if too_many(self._limits, len(places) - 1) else []
        if not surplus:
            return None
        self._crowded[surplus[0]] = self.chosen[surplus[0]]
        return surplus[0]

    def _between(self, table: Floats, shapes: dict[int, Floats]) -> Floats:
        """A table between classes, as one between these shapes of some variables, in order."""
        upper = np.triu(between(table, list(shapes.values()), [self._blocks[at] for at in shapes]))
        return upper + np.triu(upper, 1).T

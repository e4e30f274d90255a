"""The training rows as the joint fit sees them: each row's class in every variable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from scoredesk.core.arrays import Floats, Ints
from scoredesk.model.design import Codes
from scoredesk.runtime.jit import kernel
from scoredesk.runtime.parallel import map_on_cores

_BLOCK_ROWS = 16_384
_LEAST_CURVATURE = 1e-9
# The curvature changes too little within this move of the log-odds for a step to overshoot.
_SAFE_MOVE = 0.5


@dataclass(frozen=True, eq=False)
class Rows:
    """`codes` has a line for each variable, which has `sizes` classes.

    A vector over the classes holds one variable's after another. `weights` are scaled so that
    the likelihood counts the evidence that there is. `tick` is called often, and may cancel.
    """

    codes: Codes
    sizes: Sequence[int]
    y: Floats
    weights: Floats
    tick: Callable[[], None]

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum([0, *self.sizes])

    @cached_property
    def blocks(self) -> list[slice]:
        """Where each variable lies in a vector over the classes."""
        return slices_of(self.sizes)

    def merged(self, homes: dict[int, Ints], sizes: Sequence[int]) -> "Rows":
        """Some of the variables, with each class put into its home."""
        codes = np.empty((len(homes), len(self.y)), dtype=np.uint16)
        for line, (at, home) in zip(codes, homes.items(), strict=True):
            home.astype(np.uint16).take(self.codes[at], out=line, mode="clip")
        return Rows(codes, sizes, self.y, self.weights, self.tick)

    def spread(self, effects: Floats) -> Floats:
        """The sum of each row's classes' effects."""
        self.tick()
        return _spread(self.codes, self.starts, np.ascontiguousarray(effects))

    def totals(self, values: Floats) -> Floats:
        """The sum of the rows' values in each class."""
        return _totals(self.codes, self.starts, values)

    def crossed(self, values: Floats) -> Floats:
        """The sum of the rows' values in each pair of classes."""
        self.tick()
        table = np.diag(self.totals(values))

        def fill(first: int) -> None:
            _cross(self.codes, self.starts, values, first, table)

        # Each variable fills its own cells, so the sums are the same on any number of cores.
        if len(values) > _BLOCK_ROWS:
            map_on_cores(fill, range(len(self.sizes)), lambda done, total: self.tick())
        else:
            for first in range(len(self.sizes)):
                fill(first)
        return table

    def deviance(self, y: Floats, log_odds: Floats) -> float:
        return float(self.weights @ losses(y, log_odds))

    def curvature(self, risk: Floats) -> Floats:
        return np.asarray(self.weights * np.maximum(risk * (1 - risk), _LEAST_CURVATURE))

    def step_length(
        self, y: Floats, log_odds: Floats, move: Floats, slope: float, bend: float
    ) -> float:
        """The share t of a Newton step to take, where a penalty adds 2 t `slope` + t² `bend`."""
        if np.abs(move).max() < _SAFE_MOVE:
            return 1.0
        before, share = self.deviance(y, log_odds) * (1 + 1e-9), 1.0
        while (
            self.deviance(y, log_odds + share * move) + share * (2 * slope + share * bend) > before
        ):
            share /= 2
        return share


def between(table: Floats, shapes: Sequence[Floats], blocks: Sequence[slice]) -> Floats:
    """A symmetric table between classes, as one between some variables' shapes over them.

    Each variable has its `shapes`, one a column, and its place among the classes in `blocks`, which
    must be in order. Only the cells of a variable with itself and with later ones are filled.
    """
    places = slices_of([own.shape[1] for own in shapes])
    size, pieces = places[-1].stop if places else 0, list(zip(shapes, blocks, places, strict=True))
    half, found = np.empty((size, len(table))), np.zeros((size, size))
    for own, block, place in reversed(pieces):
        np.matmul(own.T, table[block, : block.stop], out=half[place, : block.stop])
        np.matmul(own.T, half[place.start :, block].T, out=found[place, place.start :])
    return found


def slices_of(sizes: Sequence[int]) -> list[slice]:
    """Where parts of these sizes lie, one after another."""
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


def losses(y: Floats, log_odds: Floats) -> Floats:
    """Each row's part of the deviance."""
    softplus = np.log1p(np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0)
    return np.asarray(2 * (softplus - y * log_odds))


@kernel
def _spread(codes: Codes, starts: Ints, effects: Floats) -> Floats:
    found = np.zeros(codes.shape[1])
    for start in range(0, len(found), _BLOCK_ROWS):
        part = found[start : start + _BLOCK_ROWS]
        for at in range(len(codes)):
            line, own = codes[at, start : start + _BLOCK_ROWS], effects[starts[at] :]
            for row in range(len(part)):
                part[row] += own[line[row]]
    return found


@kernel
def _totals(codes: Codes, starts: Ints, values: Floats) -> Floats:
    found = np.zeros(starts[-1])
    for start in range(0, len(values), _BLOCK_ROWS):
        part = values[start : start + _BLOCK_ROWS]
        for at in range(len(codes)):
            line, own = codes[at, start : start + _BLOCK_ROWS], found[starts[at] :]
            for row in range(len(part)):
                own[line[row]] += part[row]
    return found


@kernel
def _cross(codes: Codes, starts: Ints, values: Floats, first: int, table: Floats) -> None:
    """Cross one variable with each later one.

    A row's cells all differ, so no sum waits for the last, as it would down a column of one value.
    """
    top, left = starts[first], starts[first + 1]
    own, later = codes[first], codes[first + 1 :]
    offsets = (starts[first + 1 : -1] - left).astype(np.uint64)
    cells = np.zeros((left - top, starts[-1] - left))
    for row in range(len(values)):
        line, value = cells[own[row]], values[row]
        for at in range(len(later)):
            line[offsets[at] + later[at, row]] += value
    for down in range(cells.shape[0]):
        for across in range(cells.shape[1]):
            one, other = top + down, left + across
            table[one, other] = table[other, one] = cells[down, across]

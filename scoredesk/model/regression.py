"""Weighted logistic regression and least squares, by Newton's method on a `Design`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, fdtrc

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.errors import ScoreDeskError
from scoredesk.model.design import Design
from scoredesk.model.sandwich import clusters, gradient_variance
from scoredesk.project.fitted_model import Estimate

# Under separation, each coefficient gets a normal prior with this standard deviation.
PRIOR_SPREAD = 2.5
# An anchored coefficient gets a normal prior around -1 with this standard deviation.
_ANCHOR_SPREAD = 0.2
# No step moves one variable's part of the log-odds further: a longer one can overshoot so far
# that no curvature is left to come back by.
_LONGEST_STEP = 5.0
_MOST_ROUNDS = 60


class Separation(Exception):
    """The likelihood has no maximum: the coefficients of `columns` grow without end."""

    def __init__(self, columns: list[int]) -> None:
        self.columns = columns


@dataclass(frozen=True, eq=False)
class Point:
    """Coefficients for some columns, with the deviance there and the likelihood's derivatives."""

    columns: Ints
    beta: Floats
    deviance: float
    gradient: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class Regression:
    """`tick` is called before each pass over the rows, and may cancel the fit."""

    design: Design
    tick: Callable[[], None]
    penalised: bool = False

    @property
    def logistic(self) -> bool:
        return self.design.logistic

    @cached_property
    def null(self) -> Point:
        """The model without variables, with the derivatives for all columns."""
        design, mean = self.design, self.design.outcome.mean
        columns = np.arange(len(design.table))
        if self.logistic:
            intercept, curvature = np.log(mean / (1 - mean)), mean * (1 - mean)
            deviance = -2 * design.size * (mean * intercept + np.log1p(-mean))
        else:
            intercept, curvature = mean, 1.0
            deviance = design.weights @ (design.outcome.y - mean) ** 2
        beta, products = np.where(columns, 0.0, intercept), design.products
        if design.anchored.any() or design.offset is not None:
            return self.at(columns, beta)
        return Point(columns, beta, float(deviance), products[-1], curvature * products[:-1])

    def penalty(self, columns: Ints) -> Floats:
        """The precision of each coefficient's prior; 0 where it has none."""
        usual = (columns > 0) * self.penalised / PRIOR_SPREAD**2
        return np.where(self.design.anchored[columns], 1 / _ANCHOR_SPREAD**2, usual)

    def from_prior(self, columns: Ints, beta: Floats) -> Floats:
        """How far each coefficient lies from the middle of its prior."""
        return np.asarray(beta + self.design.anchored[columns])

    def at(self, columns: Ints, beta: Floats) -> Point:
        self.tick()
        y, weights, size = self.design.outcome.y, self.design.weights, len(columns)
        offset = self.design.offset

        def part(block: Floats, rows: slice) -> Floats:
            linear, weight = beta @ block, weights[rows]
            if offset is not None:
                linear += offset[rows]
            if self.logistic:
                # One exponential, which cannot overflow, gives the loss and both derivatives.
                small = np.exp(-np.abs(linear))
                large = 1 / (1 + small)
                error = y[rows] - 0.5 - np.copysign(large - 0.5, linear)
                loss = 2 * (np.log1p(small) + np.maximum(linear, 0) - y[rows] * linear)
                root = np.sqrt(weight * small) * large
            else:
                error = y[rows] - linear
                loss, root = error**2, np.sqrt(weight)
            gradient = block @ (weight * error)
            block *= root
            return np.concatenate(([weight @ loss], gradient, (block @ block.T).ravel()))

        sums, penalty = self.design.total(columns, part), self.penalty(columns)
        away = self.from_prior(columns, beta)
        return Point(
            columns,
            beta,
            float(sums[0] + penalty @ away**2),
            sums[1 : size + 1] - penalty * away,
            sums[size + 1 :].reshape(size, size) + np.diag(penalty),
        )

    def fit(self, columns: Ints, start: Floats) -> Point:
        """The maximum of the likelihood. Raises `Separation` where there is none."""
        point = self.at(columns, start)
        for _ in range(_MOST_ROUNDS):
            step = inverse(point.information) @ point.gradient
            if not self.logistic:
                return self.at(columns, point.beta + step)
            gain, reach = point.gradient @ step, self._reach(columns, step)
            if gain < 1e-15 * self.design.size and reach.max() < 1e-5:
                return replace(point, beta=point.beta + step)
            # A long step that gains next to nothing is heading for infinity. Many variables may
            # each take a small part of it.
            if gain < 1e-5 and np.linalg.norm(reach) > 0.3 and not self.penalised:
                break
            step = self.shortened(columns, step)
            no_worse = point.deviance * (1 + 1e-9)
            while (trial := self.at(columns, point.beta + step)).deviance > no_worse:
                step /= 2
            point = trial
        if self.penalised:
            raise ScoreDeskError(f"The regression did not converge in {_MOST_ROUNDS} rounds.")
        # Steps that go on for so many rounds are heading there too, across a narrow margin.
        moving = (reach > 0.05 * reach[1:].max()) & (columns > 0)
        raise Separation(columns[moving].tolist())

    def maximum(self, columns: Ints, start: Floats | None = None) -> Point:
        """As `fit`, but with a prior where there would be no maximum, or no single one."""
        start = self.null.beta[columns] if start is None else start
        try:
            return self.fit(columns, start)
        except (Separation, np.linalg.LinAlgError):
            return replace(self, penalised=True).fit(columns, start)

    def estimates(self, point: Point) -> list[Estimate]:
        """The intercept and the coefficients of a fit, with their errors and tests."""
        size, deviance = len(point.columns), self.plain_deviance(point)
        # The columns were centred, which moves only the intercept.
        uncentre = np.eye(size)
        uncentre[0, 1:] = -self.design.centres[point.columns[1:]]
        beta = uncentre @ point.beta
        errors = np.sqrt(np.diag(uncentre @ self.covariance(point, deviance) @ uncentre.T))
        p_values = self.p_value((beta / errors) ** 2, size)
        return [Estimate(*row) for row in np.column_stack((beta, errors, p_values)).tolist()]

    def shortened(self, columns: Ints, step: Floats) -> Floats:
        longest = self._reach(columns, step).max() if self.logistic else 0
        return step * _LONGEST_STEP / max(longest, _LONGEST_STEP)

    def _reach(self, columns: Ints, step: Floats) -> Floats:
        return np.asarray(np.abs(step) * np.abs(self.design.table[columns]).max(axis=1))

    @cached_property
    def _groups(self) -> Ints | None:
        return clusters(self.design.outcome)

    @cached_property
    def robust(self) -> bool:
        """Whether unequal weights, groups of rows or a share call for sandwich variances."""
        unequal = bool(np.ptp(self.design.weights) > 1e-12 * self.design.stands_for)
        return unequal or self._groups is not None or self.design.fractional

    def gradient_variance(self, point: Point) -> Floats | None:
        """None where the information, times the `dispersion`, gives it."""
        if not self.robust:
            return None
        self.tick()
        found = gradient_variance(self.design, self._groups, point.columns, point.beta)
        if self.logistic:
            return found + np.diag(self.penalty(point.columns))
        # As in `dispersion`, a perfect fit must not leave rounding errors to be explained.
        return found + point.information * self.dispersion(0.0, len(point.columns))

    def plain_deviance(self, point: Point) -> float:
        """Without the priors' part."""
        away = self.from_prior(point.columns, point.beta)
        return point.deviance - float(self.penalty(point.columns) @ away**2)

    def covariance(self, point: Point, deviance: float) -> Floats:
        """Of the coefficients of a fit."""
        bread, meat = inverse(point.information), self.gradient_variance(point)
        if meat is None:
            return bread * self.dispersion(deviance, len(point.columns))
        return bread @ meat @ bread

    def dispersion(self, deviance: Floats | float, size: int) -> Floats:
        """What scales the inverse information to a covariance, for `size` coefficients."""
        if self.logistic:
            return np.ones(())
        # A perfect fit leaves only rounding errors, which nothing should seem to explain.
        floor = 1e-13 * self.null.deviance
        return np.asarray(np.maximum(deviance, floor) / max(self.design.size - size, 1))

    def p_value(self, statistic: Floats, size: int) -> Floats:
        """Of a squared z, or of a squared t in a model of `size` coefficients."""
        if self.logistic:
            return np.asarray(chdtrc(1, statistic))
        spare = self.design.size - size
        return np.asarray(fdtrc(1, spare, statistic)) if spare > 0 else np.ones_like(statistic)


def inverse(matrix: Floats) -> Floats:
    """Of a symmetric matrix whose rows may differ in scale by many powers of ten."""
    size = np.sqrt(np.diag(matrix))
    scale = np.outer(size, size)
    return np.asarray(np.linalg.inv(matrix / scale) / scale)

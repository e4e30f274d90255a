"""Stepwise selection that keeps every sign right, with a reason for each variable left out.

A variable's bins were fitted to the same rows, so each degree of freedom that they used has pulled
its score statistic the right way by about 1. What is left without that is what WoE from other rows
would show, found without binning again, and it too must have the right sign.

Variables are the columns of a `Design`, from 1; column 0 is the intercept.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.errors import listed
from scoredesk.core.model_settings import Selection
from scoredesk.model.design import Design
from scoredesk.model.regression import Point, Regression, Separation, inverse
from scoredesk.project.fitted_model import RIGHT_SIGN, Status, Step

# Up to this many rows times columns squared, the model is refitted after every single move.
_SMALL_WORK = 5e7
# The share of a column's variance that the others must leave unexplained.
_LEAST_TOLERANCE = 1e-7

Refusal = tuple[Status, str]

# For a column that looks fit to enter, but has been tried in this very model.
_TRIED = Status.INSIGNIFICANT, "It was tried, and then its own or another's test or sign failed."
_OVERFITTED = "Beside the others, it adds no more than its own bins have fitted to chance."


@dataclass(frozen=True, eq=False)
class _Outlook:
    """Each column's coefficient and test: in the model as it is, or if it alone were added.

    `overfitted` marks those that add no more than the search for their bins would by chance.
    """

    beta: Floats
    statistic: Floats
    overfitted: Bools
    p_value: Floats
    tolerance: Floats
    # How each column is made up of the model's, in units of their standard deviations.
    make_up: Floats


def crowding(design: Design, limits: Selection, chosen: list[int], column: int) -> Refusal | None:
    """What keeps a column out, whatever it would add: a twin in the model, or a full model."""
    if chosen:
        links = design.correlation[column - 1, np.array(chosen) - 1]
        nearest = int(np.abs(links).argmax())
        if refusal := too_correlated(limits, design.names[chosen[nearest] - 1], links[nearest]):
            return refusal
    return too_many(limits, len(chosen))


def too_correlated(limits: Selection, twin: str, link: float) -> Refusal | None:
    if abs(link) <= limits.max_correlation:
        return None
    reason = f"Its correlation with {twin!r} is {link:.2f}, beyond {limits.max_correlation:g}."
    return Status.CORRELATED, reason


def too_many(limits: Selection, others: int) -> Refusal | None:
    if limits.max_variables is None or others < limits.max_variables:
        return None
    return Status.NO_ROOM, f"The model is full: its limit is {limits.max_variables}."


@dataclass(eq=False)
class Stepwise:
    """After `run`, `chosen` holds the model's columns and `refusals` explains all the others."""

    regression: Regression
    limits: Selection
    chosen: list[int] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    refusals: dict[int, Refusal] = field(default_factory=dict)
    # The columns that made the fit need a penalty.
    separating: list[int] = field(default_factory=list)
    _tried: set[frozenset[int]] = field(default_factory=set)
    _variance: tuple[Point, Floats | None] | None = None

    def __post_init__(self) -> None:
        self.design = self.regression.design
        self._every = np.arange(len(self.design.names) + 1)
        self._sign = RIGHT_SIGN[self.design.outcome.kind]
        evidence = self.design.tallies[0].evidence if self.design.tallies else 0.0
        self._entry, self._stay = self.limits.p_values(self.design.outcome.kind, evidence)
        self._forced = [
            column for column, name in enumerate(self.design.names, 1) if name in self.limits.forced
        ]

    def run(self) -> Point:
        """Select and fit.

        Moves are judged on the likelihood's quadratic expansion around the latest fit. On large
        data, and for least squares where that is exact, several are made between fits. Either
        way it ends only when the exact fit itself calls for no further move.
        """
        around = self.regression.null
        for column in self._forced:
            twins = self._collinearity(self._outlook(around, self.chosen), self.chosen, column)
            if twins:
                self.refusals[column] = twins
            else:
                self.chosen.append(column)
        if self.chosen:
            around = self._refit(around, self.chosen, tolerant=True)

        small = len(self.design.weights) * len(self._every) ** 2 <= _SMALL_WORK
        most = usual = 1 if small and self.regression.logistic else math.inf
        while True:
            trial, steps, tried = list(self.chosen), [], set(self._tried)
            while step := self._move(around, trial, tried):
                steps.append(step)
                if len(steps) >= most:
                    break
            if not steps:
                break
            tolerant = self.limits.allow_separation or not steps[0].entered
            try:
                around = self._refit(around, trial, tolerant=tolerant and len(steps) == 1)
            except Separation as found:
                if len(steps) == 1:
                    self.refusals[trial[-1]] = self._separation(trial[-1], found.columns)
                most = len(steps) // 2 or usual  # halving finds the one to blame in a few fits
            else:
                self.chosen, self._tried = trial, tried
                self.steps += steps

        outlook = self._outlook(around, self.chosen)
        for column in set(self._every[1:].tolist()).difference(self.chosen, self.refusals):
            self.refusals[column] = self._refusal(outlook, self.chosen, column) or _TRIED
        return _within(around, _columns(self.chosen))

    def _refit(self, around: Point, chosen: list[int], *, tolerant: bool) -> Point:
        """Fit these columns exactly, and expand the likelihood there over all columns."""
        columns = _columns(chosen)
        step = self._outlook(around, chosen).beta[columns] - around.beta[columns]
        start = around.beta[columns] + self.regression.shortened(columns, step)
        try:
            fitted = self.regression.fit(columns, start)
        except Separation as found:
            if not tolerant:
                raise
            self.regression = replace(self.regression, penalised=True)
            self.separating = found.columns
            fitted = self.regression.fit(columns, start)
        if len(columns) == len(self._every):
            return _within(fitted, np.argsort(columns))
        beta = np.zeros(len(self._every))
        beta[columns] = fitted.beta
        return self.regression.at(self._every, beta)

    def _outlook(self, around: Point, chosen: list[int]) -> _Outlook:
        inside, information = _columns(chosen), around.information
        pull = around.gradient + information @ around.beta
        covariance = inverse(information[np.ix_(inside, inside)])
        fitted = covariance @ pull[inside]
        make_up = covariance @ information[inside]
        own = np.maximum(np.diag(information), 1e-300)
        tolerance = 1 - (information[inside] * make_up).sum(axis=0) / own
        precision = own * np.maximum(tolerance, _LEAST_TOLERANCE)
        beta = (pull - fitted @ information[inside]) / precision
        beta[inside], precision[inside] = fitted, 1 / np.diag(covariance)
        gain = beta**2 * precision

        move = -around.beta
        move[inside] += fitted
        deviance = around.deviance - move @ (2 * around.gradient - information @ move)
        size, regression = len(inside), self.regression
        # How many times more each coefficient varies than its precision alone would say.
        variance = self._gradient_variance(around)
        if variance is None:
            inflation = regression.dispersion(deviance - gain, size + 1) * np.ones(len(own))
            inflation[inside] = regression.dispersion(deviance, size)
        else:
            within = variance[np.ix_(inside, inside)]
            beside = (make_up * (2 * variance[inside] - within @ make_up)).sum(axis=0)
            inflation = np.maximum(np.diag(variance) - beside, 1e-300) / precision
            inflation[inside] = np.diag(covariance @ within @ covariance) * precision[inside]
        # Other variables explain part of the chance that the bins were fitted to.
        unexplained = own / np.diag(regression.null.information)
        optimism = np.array([0.0, *self.design.freedom]) * unexplained * inflation
        overfitted = (np.abs(beta) * precision <= optimism) & (self._entry < 1)
        statistic = gain / inflation
        p_value = regression.p_value(statistic, size + 1)
        p_value[inside] = regression.p_value(statistic[inside], size)
        make_up *= np.sqrt(own[inside, np.newaxis] / own)
        return _Outlook(beta, statistic, overfitted, p_value, tolerance, make_up)

    def _gradient_variance(self, around: Point) -> Floats | None:
        """Kept for the latest fit, as it takes a pass over the rows."""
        if self._variance is None or self._variance[0] is not around:
            self._variance = around, self.regression.gradient_variance(around)
        return self._variance[1]

    def _move(self, around: Point, chosen: list[int], tried: set[frozenset[int]]) -> Step | None:
        """Change `chosen` by one: out with a wrong sign or a failed test, else in with the best."""
        outlook = self._outlook(around, chosen)
        # Rounded, so that of two equal variables the order of the rows never picks one.
        strength = np.log1p(outlook.statistic).round(8)
        wrong = outlook.beta * self._sign < 0
        failing = [
            column
            for column in chosen
            if column not in self._forced
            and (
                wrong[column] or outlook.overfitted[column] or outlook.p_value[column] > self._stay
            )
        ]
        if failing:
            column = min(failing, key=lambda one: (not wrong[one], strength[one]))
            chosen.remove(column)
        else:
            for column in np.argsort(-strength[1:], kind="stable") + 1:
                known = column in chosen or column in self.refusals
                if not (
                    known or {*chosen, column} in tried or self._refusal(outlook, chosen, column)
                ):
                    break
            else:
                return None
            chosen.append(int(column))
        tried.add(frozenset(chosen))
        name = self.design.names[column - 1]
        return Step(name, not failing, float(outlook.p_value[column]), bool(wrong[column]))

    def _refusal(self, outlook: _Outlook, chosen: list[int], column: int) -> Refusal | None:
        crowded = crowding(self.design, self.limits, chosen, column)
        if obstacle := self._collinearity(outlook, chosen, column):
            return obstacle
        if crowded and crowded[0] is Status.CORRELATED:
            return crowded
        p_value = outlook.p_value[column]
        if p_value > self._entry:
            reason = f"It adds too little: p = {p_value:.3f}, over {self._entry:g}."
            return Status.INSIGNIFICANT, reason
        if outlook.beta[column] * self._sign < 0:
            # The variable that takes the most of its effect away.
            overlap = (
                outlook.make_up[1:, column]
                * self.design.correlation[column - 1, _columns(chosen)[1:] - 1]
            )
            beside = self._names([chosen[int(overlap.argmax())]] if chosen else [])
            return Status.WRONG_SIGN, f"Beside {beside}, its coefficient would have the wrong sign."
        if outlook.overfitted[column]:
            return Status.INSIGNIFICANT, _OVERFITTED
        return crowded

    def _collinearity(self, outlook: _Outlook, chosen: list[int], column: int) -> Refusal | None:
        if outlook.tolerance[column] > _LEAST_TOLERANCE:
            return None
        parts = np.abs(outlook.make_up[1:, column]) > 1e-3
        others = self._names(np.array(chosen, dtype=np.int64)[parts])
        return Status.COLLINEAR, f"It repeats {others} exactly, so it can have no coefficient."

    def _separation(self, column: int, moving: list[int]) -> Refusal:
        others = [other for other in moving if other != column]
        subject = f"With {self._names(others)} it" if others else "It"
        return Status.SEPARATES, (
            f"{subject} separates events from non-events without error, in all rows or in some "
            "bins, so its coefficient would be infinite. If it is a knock-out rule, apply it "
            "before the card, or force it in."
        )

    def _names(self, columns: Iterable[int]) -> str:
        return listed((self.design.names[column - 1] for column in columns), 5)


def _columns(chosen: list[int]) -> Ints:
    return np.array([0, *chosen], dtype=np.int64)


def _within(point: Point, places: Ints) -> Point:
    return Point(
        point.columns[places],
        point.beta[places],
        point.deviance,
        point.gradient[places],
        point.information[np.ix_(places, places)],
    )

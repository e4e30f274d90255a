"""Rejects with the outcomes that an inference gives them, and the training rows that they join."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.cutoff import approved, probability_at
from scoredesk.core.inferred import joined
from scoredesk.core.lots import lots_of
from scoredesk.core.outcome import Outcome
from scoredesk.core.samples import Sample
from scoredesk.core.values import Values
from scoredesk.data.rejects import Rejects, gap_in
from scoredesk.project.formulas import is_derived, raw_columns
from scoredesk.project.rejects import Gap, InferBy, Inference, InferenceSettings
from scoredesk.project.state import ColumnType, Project

if TYPE_CHECKING:
    from scoredesk.data.dataset import Dataset

# The samples' lots are drawn at other attempts, so these owe nothing to them.
_PARCEL_ATTEMPT = 1 << 20


@dataclass(frozen=True, eq=False)
class Applicants:
    """A project's accepted training rows, and its rejects."""

    dataset: "Dataset"
    rejects: Rejects
    settings: InferenceSettings

    def accept_rate(self, project: Project) -> float:
        """The analyst's or, failing that, the training sample's by weight."""
        accepted = self.dataset.assignment(project).weights[Sample.TRAINING]
        declined = float(self.rejects.weights[self.rejects.training].sum())
        return self.settings.accept_rate or accepted / (accepted + declined)

    def accepted(self, project: Project, name: str, *, numeric: bool) -> Values:
        column = self.dataset.values_in(project, name, numeric=numeric)
        column = column.take(self.dataset.counted_rows(project))
        return column.take(self.dataset.assignment(project).training_rows)

    def gap(self, project: Project, name: str) -> Gap | None:
        numeric = project.variables[name].type is ColumnType.NUMBER
        return self.columns(project, name, numeric=numeric)[2]

    def columns(
        self, project: Project, name: str, *, numeric: bool
    ) -> tuple[Values, Values, Gap | None]:
        """The accepts' values, and all the rejects' with any scattered blanks filled."""
        ours = self.accepted(project, name, numeric=numeric)
        theirs = self.rejects.values(project, name, numeric=numeric)
        if name in self.settings.keep:
            return ours, theirs, None
        # A formula can hide its inputs' blanks, as `COALESCE(loan, 0) + deposit` and a cross do.
        inputs = raw_columns(project, name) if is_derived(project, name) else []
        behind = [gap for one in inputs if (gap := self.gap(project, one))]
        worst = max(behind, key=lambda gap: (gap.lacking, gap.rejects), default=None)
        through = worst and replace(worst, name=name, through=worst.name)
        if through and through.lacking:
            return ours, theirs, through
        if behind:
            blanks = np.any([self._blanks(project, gap.name) for gap in behind], axis=0)
            theirs = self.rejects.filled(theirs, blanks)
        gap = gap_in(name, ours, theirs.take(self.rejects.training))
        if gap and not gap.lacking:
            theirs = self.rejects.filled(theirs)
        return ours, theirs, gap or through

    def _blanks(self, project: Project, name: str) -> Bools:
        numeric = project.variables[name].type is ColumnType.NUMBER
        return np.isnan(self.rejects.values(project, name, numeric=numeric).numbers)


@dataclass(frozen=True, eq=False)
class InferredRows:
    """`scores`, `bad` and `weights` have a place for each reject. `known` is the training sample.

    `unseen` is, by variable, the share of training rejects in a bin that has no accept. Nothing
    that is given to a training reject depends on a row that is held out.
    """

    applicants: Applicants
    inference: Inference
    known: Outcome
    accept_scores: Floats
    scores: Floats
    unseen: dict[str, float]

    @classmethod
    def of(cls, project: Project, dataset: "Dataset", inference: Inference) -> "InferredRows":
        applicants = Applicants(dataset, dataset.rejects(project), inference.settings)
        known = dataset.assignment(project).training
        accepts, rejects = np.zeros(len(known.y)), np.zeros(len(applicants.rejects.rows))
        unseen = {}
        for term, points in zip(inference.base.terms, inference.points, strict=True):
            *columns, _ = applicants.columns(project, term.name, numeric=term.bins.numeric)
            ours, theirs = map(term.bins.assign, columns)
            accepts += np.take(points, ours)
            rejects += np.take(points, theirs)
            empty = term.tally.count == 0
            unseen[term.name] = float(empty[theirs[applicants.rejects.training]].mean())
        places = inference.scaling.decimals
        return cls(
            applicants, inference, known, accepts.round(places), rejects.round(places), unseen
        )

    @property
    def rejects(self) -> Rejects:
        return self.applicants.rejects

    @cached_property
    def accept_weights(self) -> Floats:
        return np.ones(len(self.known.y)) if self.known.weights is None else self.known.weights

    @cached_property
    def weights(self) -> Floats:
        own, rate = self.rejects.weights, self.inference.settings.accept_rate
        if rate is None:
            return own
        wanted = self.accept_weights.sum() * (1 - rate) / rate
        return np.asarray(own * wanted / own[self.rejects.training].sum())

    @cached_property
    def expected(self) -> Floats:
        """Each reject's probability of bad, once its odds are multiplied by the factor."""
        plain = probability_at(self.scores, self.inference.scaling)
        raised = plain * self.inference.settings.factor
        return raised / (raised + 1 - plain)

    @cached_property
    def bad(self) -> Floats:
        """The share of each reject that counts as bad."""
        match self.inference.settings.method:
            case InferBy.FUZZY:
                return self.expected
            case InferBy.PARCELLING:
                return self._parcelled()
            case InferBy.CUTOFF:
                passed = approved(self.scores, self.cutoff, self.inference.scaling)
                return np.where(passed, 0.0, 1.0)

    @cached_property
    def cutoff(self) -> float:
        """The analyst's, or else the one that declines as many rejects as are expected bad."""
        if (given := self.inference.settings.cutoff) is not None:
            return given
        rows, sign = self.rejects.training, self.inference.scaling.sign
        safety, places = np.unique(sign * self.scores[rows], return_inverse=True)
        declined = np.append(0, np.bincount(places, self.weights[rows]).cumsum())
        nearest = np.abs(declined - self.weights[rows] @ self.expected[rows]).argmin()
        return sign * float(np.append(safety, safety[-1] + 1)[nearest])

    def _parcelled(self) -> Floats:
        """In each band, rejects are labelled bad in the order of their lots, up to its share."""
        lots = lots_of(self.rejects.keys, self.inference.settings.seed, _PARCEL_ATTEMPT)
        parcels = self.inference.bands.assign(Values(self.scores)) * len(Sample)
        parcels += self.rejects.samples
        bad = np.zeros(len(lots))
        for parcel in np.unique(parcels):
            rows = np.flatnonzero(parcels == parcel)
            rows = rows[np.argsort(lots[rows])]
            weights = self.weights[rows]
            bad[rows] = weights.cumsum() - weights / 2 < weights @ self.expected[rows]
        return bad

    @property
    def oversampling(self) -> Floats:
        """Of bads and of goods. The card corrects the accepts', so rejects are given the same."""
        mean = self.known.mean
        rate = self.inference.scaling.population_rate or mean
        return np.array([mean / rate, (1 - mean) / (1 - rate)])

    @cached_property
    def _entries(self) -> tuple[Ints, Floats, Floats]:
        """The reject, outcome and weight of each added row. A fuzzy reject has two."""
        rows = self.rejects.training
        bads, goods = self.weights[rows] * self.bad[rows], self.weights[rows] * (1 - self.bad[rows])
        weights = (np.array([bads, goods]) * self.oversampling[:, np.newaxis]).ravel()
        used = weights > 0
        return np.tile(rows, 2)[used], np.repeat([1.0, 0.0], len(rows))[used], weights[used]

    @property
    def added(self) -> Ints:
        """The reject behind each row that follows the accepts in `training`."""
        return self._entries[0]

    @cached_property
    def training(self) -> Outcome:
        return self.appended_to(self.known)

    def appended_to(self, known: Outcome) -> Outcome:
        rows, y, weights = self._entries
        groups = known.groups
        if groups is not None:
            groups = np.append(groups, groups.max() + 1 + rows)
        return Outcome(
            known.kind,
            np.append(known.y, y),
            np.append(np.ones(len(known.y)) if known.weights is None else known.weights, weights),
            groups=groups,
            find_keys=lambda: np.append(known.keys, self.rejects.units[rows]),
            inferred=np.arange(len(known.y) + len(y)) >= len(known.y),
        )

    def column(self, project: Project, name: str) -> Values | None:
        """A predictor's values in the rows of `training`; None if rejects lack it."""
        numeric = project.variables[name].type is ColumnType.NUMBER
        ours, theirs, gap = self.applicants.columns(project, name, numeric=numeric)
        return None if gap and gap.lacking else joined(ours, theirs.take(self.added))

"""Known outcomes beside inferred ones, by score band and by bin, and what looks wrong in them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scoredesk.core.arrays import Bools, Floats, ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.samples import Sample
from scoredesk.core.values import Values
from scoredesk.data.dataset import Dataset
from scoredesk.data.inferred_rows import InferredRows
from scoredesk.project.fitted_model import Model
from scoredesk.project.rejects import Inference
from scoredesk.project.state import Project
from scoredesk.sdk import Column, Style

# A known bad rate that rests on fewer bads is too rough to hold the rejects against.
_LEAST_BADS = 5
# Totals are differences of running sums, so a bin without rejects has their rounding.
_DUST = 1e-9
# The share of rejects that must have a filled blank, or an unseen value, for a warning.
_WORTH_TELLING = 0.01
# A reject that stands for more of all the applicants can sway a bin alone.
_HEAVY_REJECT = 0.01


@dataclass(frozen=True, eq=False)
class BadRates:
    """The training applicants of some bands or bins, by weight. `bad_rows` counts known bads."""

    labels: tuple[str, ...]
    accepts: Floats
    known_bads: Floats
    rejects: Floats
    inferred_bads: Floats
    bad_rows: Floats

    @property
    def accept_rate(self) -> Floats:
        return ratio(self.accepts, self.accepts + self.rejects)

    @property
    def known(self) -> Floats:
        return ratio(self.known_bads, self.accepts)

    @property
    def inferred(self) -> Floats:
        return ratio(self.inferred_bads, self.rejects)

    @property
    def combined(self) -> Floats:
        return ratio(self.known_bads + self.inferred_bads, self.accepts + self.rejects)

    @property
    def safer(self) -> Bools:
        """Where the rejects look safer than the accepts."""
        return (self.inferred < self.known) & (self.bad_rows >= _LEAST_BADS)

    @property
    def total(self) -> "BadRates":
        lines = self.accepts, self.known_bads, self.rejects, self.inferred_bads, self.bad_rows
        return BadRates(("All",), *(line.sum(keepdims=True) for line in lines))

    @property
    def columns(self) -> tuple[Column, ...]:
        """As the window, the command line, the API and the reports all show them."""
        return tuple(
            Column(key, title, getattr(self, field), style, explanation)
            for field, (key, title, style, explanation) in _COLUMNS.items()
        )


_COLUMNS = {
    "accepts": ("accepts", "Accepts", Style.COUNT, "The accepted training rows, by weight."),
    "rejects": ("rejects", "Rejects", Style.COUNT, "The training rejects, by weight."),
    "accept_rate": (
        "accept_rate",
        "Accept rate",
        Style.PERCENT,
        "The share of the applicants that was accepted.",
    ),
    "known": (
        "known_bad_rate",
        "Known bad rate",
        Style.PERCENT,
        "The share of the accepts that went bad.",
    ),
    "inferred": (
        "inferred_bad_rate",
        "Inferred bad rate",
        Style.PERCENT,
        "The share of the rejects that is assumed to be bad.",
    ),
    "combined": (
        "combined_bad_rate",
        "Combined bad rate",
        Style.PERCENT,
        "Of accepts and rejects together. The card learns from this rate.",
    ),
}


@dataclass(frozen=True, eq=False)
class InferenceReview:
    """All of it is of the training sample. `bands` are of the accepts-only card's score."""

    rows: InferredRows

    @property
    def inference(self) -> Inference:
        return self.rows.inference

    @property
    def sizes(self) -> dict[Sample, int]:
        """How many rejects each sample has."""
        sizes = np.bincount(self.rows.rejects.samples).tolist()
        return {Sample(at): size for at, size in enumerate(sizes) if size}

    @property
    def bands(self) -> BadRates:
        rows, bands = self.rows, self.inference.bands
        band = bands.assign(Values(np.append(rows.accept_scores, rows.scores[rows.added])))
        everyone = tally_by(band, bands.size, rows.training)
        known = tally_by(band[: len(rows.known.y)], bands.size, rows.known)
        return self._rates(bands, everyone, known)

    def bins(self, project: Project, name: str) -> BadRates:
        binning = project.variable(name).current
        if binning is None:
            raise ScoreDeskError(f"{name!r} has no bins.")
        if binning.tally.known is None:
            raise ScoreDeskError(f"Rejects lack {name!r}, so its bins count only the accepts.")
        return self._rates(binning.bins, binning.tally, binning.tally.known)

    def warnings(self, model: Model | None) -> list[str]:
        """Of the bins, only those of the `model`'s variables are looked at."""
        of_rows = (*_of_gaps(self.inference), *self._of_unseen(), *self._of_weights())
        return [*self._of_risk(model), *of_rows]

    def _rates(self, bins: Bins, everyone: BinStats, known: BinStats) -> BadRates:
        shown = [at for at, count in enumerate(everyone.count) if count or at < bins.regular]
        added = (everyone.matrix - known.matrix)[1:, shown]
        added[added < _DUST * everyone.count.sum()] = 0
        to_population = 1 / self.rows.oversampling[:, np.newaxis]
        ours, theirs = known.matrix[1:, shown] * to_population, added * to_population
        totals = ours.sum(axis=0), ours[0], theirs.sum(axis=0), theirs[0]
        return BadRates(tuple(map(bins.label, shown)), *totals, known.row_counts[1, shown])

    def _of_unseen(self) -> Iterator[str]:
        for name, share in self.rows.unseen.items():
            if share >= _WORTH_TELLING:
                yield (
                    f"{share:.0%} of the rejects have a value of {name!r} that no accept has. It "
                    "scored as neutral, so keep any policy rule that declined them."
                )

    def _of_weights(self) -> Iterator[str]:
        rows = self.rows
        unstated = self.inference.settings.accept_rate is None
        if names := rows.rejects.passed_over:
            advice = " If it takes out many accepts, give the true accept rate." if unstated else ""
            yield (
                f"No reject is excluded by {listed(names, 3)}, which asks what only a granted "
                f"loan has.{advice}"
            )
        count, declined = len(rows.rejects.training), 1 - self.bands.total.accept_rate[0]
        if declined / count > _HEAVY_REJECT:
            yield (
                f"The training rejects number only {count:,}, but stand for {declined:.0%} of the "
                "applicants. The card rests on too few of them."
            )
        if unstated and rows.known.weights is not None and not rows.rejects.weighted:
            yield (
                "The accepts are weighted and the rejects are not, which makes the accept rate "
                f"{self.bands.total.accept_rate[0]:.1%}. If they are a sample, give the true rate."
            )

    def _of_risk(self, model: Model | None) -> Iterator[str]:
        bands = self.bands
        whole = bands.total
        if whole.inferred[0] < whole.known[0]:
            yield (
                f"Rejects look safer than accepts: {whole.inferred[0]:.1%} are inferred bad, and "
                f"{whole.known[0]:.1%} of the accepts went bad. Check how they were inferred."
            )
            return
        places = [f"{bands.safer.sum()} of the {len(bands.labels)} score bands"]
        places = places if bands.safer.any() else []
        if names := [
            term.name
            for term in (model.terms if model else ())
            if self._rates(term.bins, term.tally, term.tally.observed).safer.any()
        ]:
            places.append(f"some bins of {listed(names, 4)}")
        if places:
            yield f"Rejects look safer than accepts in {', and in '.join(places)}."


def review_inference(project: Project, dataset: Dataset) -> InferenceReview:
    if project.inference is None:
        raise ScoreDeskError("This model has no reject inference.")
    if (rows := dataset.inferred(project)) is None:
        raise ScoreDeskError(
            "The set-up has changed since the rejects were inferred: fit the model again."
        )
    return InferenceReview(rows)


def _of_gaps(inference: Inference) -> Iterator[str]:
    if lacking := [gap.name for gap in inference.gaps if gap.lacking]:
        yield (
            f"Rejects lack {listed(lacking, 5)}. What they lack would stand for having been "
            "declined, so it stays off the card."
        )
    filled = [gap for gap in inference.gaps if not gap.lacking]
    if patchy := [gap.name for gap in filled if gap.rejects >= _WORTH_TELLING]:
        yield (
            f"Rejects are blank far more often than accepts in {listed(patchy, 5)}. Those blanks "
            "took other rejects' values, so that a blank does not stand for having been declined."
        )

"""Every installed binner, and the hand-made bins, side by side on the same folds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoredesk.binning.evidence.study import Study
from scoredesk.core.arrays import ratio
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import draw_folds
from scoredesk.core.target import Kind
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress
from scoredesk.sdk import Style

HAND = "by hand"
FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    """`binner` is an id, or `HAND`, whose cuts have seen the rows that judge them.

    `held_out` is the strength, over the folds, on rows that the bins were not learnt from.
    """

    binner: str
    binning: Binning | None = None
    held_out: float | None = None
    seconds: float | None = None
    failure: str = ""

    @property
    def texts(self) -> tuple[str, str, str, str]:
        """The number of bins, both strengths and the time, as they are shown."""
        binning, seconds = self.binning, self.seconds
        return (
            Style.COUNT.write(binning.bins.regular if binning else None),
            Style.DECIMAL.write(binning.tally.strength if binning else None),
            Style.DECIMAL.write(self.held_out),
            "–" if seconds is None else f"{1000 * seconds:,.{int(seconds < 0.01)}f} ms",
        )

    @property
    def record(self) -> dict[str, object]:
        """For a DataFrame or JSON."""
        binning = self.binning
        return {
            "binner": self.binner,
            "bins": binning and binning.bins.regular,
            "cuts": list(binning.bins.cuts) if binning and binning.bins.numeric else None,
            "strength": binning and binning.tally.strength,
            "held_out": self.held_out,
            "seconds": self.seconds,
            "failure": self.failure,
        }


def compare_binners(
    study: Study, progress: Progress = no_progress, among: Sequence[str] | None = None
) -> list[Trial]:
    return compare_on_variables([study], progress, each_binner=True, among=among)[0]


def compare_on_variables(
    studies: Sequence[Study],
    progress: Progress = no_progress,
    each_binner: bool = False,
    among: Sequence[str] | None = None,
) -> list[list[Trial]]:
    """For variables of one project. Progress counts variables or, if asked, binners.

    `among` names the binners to try, where that is not all of them.
    """
    if not studies:
        return []
    training = studies[0].assignment.training
    folds = draw_folds(training, min(FOLDS, len(training.y)), studies[0].project.split.seed + 1)
    rest = [np.delete(np.arange(len(training.y)), fold) for fold in folds]
    parts = [
        [(rows, training.take(rows)) for rows in pair] for pair in zip(rest, folds, strict=True)
    ]
    totals_of = studies[0].dataset.counter(
        studies[0].project, [one.name for one in studies], progress
    )
    usable = [pair for pair in parts if np.ptp(pair[0][1].y)]
    binners = [one.id for one in studies[0].registry.binners_in_order] if among is None else among

    def one(study: Study) -> list[Trial]:
        column = study.column(study.assignment.training_rows)
        totals = totals_of(study.name)
        # The folds are of the rows at hand, so their shares must be too.
        folded = study.count(column, training) if study.project.data.sampled else totals
        counted = [tuple(study.count(column.take(rows), y) for rows, y in pair) for pair in usable]
        trials = []
        for number, binner in enumerate(binners):
            if each_binner:
                progress(number, len(binners))
            trials.append(_trial(study, binner, totals, folded, counted))
        if (own := study.project.variables[study.name].current) and own.hand_set:
            pairs = [
                (own.recounted(own.bins, learnt).tally, held.tally(own.bins))
                for learnt, held in counted
            ]
            trials.append(Trial(HAND, own, held_out_strength(pairs, folded.tally(own.bins))))
        return trials

    return map_on_cores(one, studies, (lambda *_: progress(0, 0)) if each_binner else progress)


def _trial(
    study: Study,
    binner: str,
    totals: CumulativeCounts,
    folded: CumulativeCounts,
    folds: list[tuple[CumulativeCounts, ...]],
) -> Trial:
    own = study.method
    method = replace(own, binner=binner, options=own.options if binner == own.binner else {})
    try:
        pairs = []
        for learnt, held in folds:
            found = study.rebinned(learnt, method)
            pairs.append((found.tally, held.tally(found.bins)))
        start = time.perf_counter()  # after the folds, which have paid for any compiling
        binning = study.rebinned(totals, method)
        seconds = time.perf_counter() - start
    except ScoreDeskError as error:
        return Trial(binner, failure=str(error))
    return Trial(binner, binning, held_out_strength(pairs, folded.tally(binning.bins)), seconds)


def held_out_strength(folds: Sequence[tuple[BinStats, BinStats]], whole: BinStats) -> float | None:
    """Each fold's held-out rows weigh what its other rows taught. Noise gives zero or less.

    For IV, the held-out shares of each class multiply the WoE used; for several classes, the
    held-out rows the learnt log-lift; for a mean, it is the fall in held-out squared error.
    """
    totals, gain = whole.observed.matrix.sum(axis=1), 0.0
    for learnt, held in folds:
        if whole.kind is Kind.BINARY:
            gain += (held.matrix[2] / totals[2] - held.matrix[1] / totals[1]) @ learnt.encoding
        elif whole.kind is Kind.CONTINUOUS:
            guess = learnt.encoding - learnt.overall_mean
            actual = np.nan_to_num(held.mean - learnt.overall_mean)
            gain += (
                held.count
                @ (guess * (2 * actual - guess))
                / (totals[2] - totals[1] ** 2 / totals[0])
            )
        else:
            # One average row is added to each bin, so that an unseen class has a finite log.
            row = learnt.count.sum() / learnt.row_counts[0].sum()
            base = learnt.matrix[1:].sum(axis=1, keepdims=True) / learnt.count.sum()
            lift = ratio(learnt.matrix[1:] + row * base, (learnt.count + row) * base)
            gain += np.nansum(held.matrix[1:] * np.log(lift)) / totals[0]
    return float(gain) if folds else None

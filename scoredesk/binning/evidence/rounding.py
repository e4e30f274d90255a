"""Round cuts: the best on multiples of a round number or, if set by hand, the nearest."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.binning.evidence.round_nearby import is_multiple, rounded_nearby
from scoredesk.binning.evidence.study import Study
from scoredesk.binning.problem import Solution, problem_for
from scoredesk.binning.propose import solve
from scoredesk.core.arrays import Floats
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.decimals import multiple, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Problem, best_among, candidate_trends, most_positions

# Left to choose, it takes the coarsest step that costs no more than this share of the cuts' gain.
_AFFORDABLE = 0.1
_STEPS_TRIED = 8


def round_cuts(
    study: Study, step: float | None = None, progress: Progress = no_progress
) -> Binning:
    """The rounded bins, as a hand edit with a notice. Pins, blanks and special codes stay."""
    totals, own = study.totals, study.binning
    if totals.levels is not None or np.isfinite(totals.values).sum() < 2:
        raise ScoreDeskError(f"{study.name!r} has no numbers to cut between.")
    if step is not None and not 0 < step < math.inf:
        raise ScoreDeskError(f"Round to a number above 0, not {step!r}.")
    if own.hand_work:
        return _nearby(study, step)
    best = _best_on_any_step(study, progress) if step is None else _best_on_step(study, step)
    return _with_extras_placed(best, own, totals)


def _nearby(study: Study, step: float | None) -> Binning:
    own = study.binning
    bins = rounded_nearby(own.bins, study.totals, study.pins, step)
    notice = "Each cut is at a round number near where it was set."
    if step is not None:
        free = [cut for cut in bins.cuts if cut not in study.pins]
        off_step = [write_number(cut) for cut in free if not is_multiple(cut, step)]
        notice = f"Each cut is at a multiple of {write_number(step)} near where it was set"
        notice += f", but for {', '.join(off_step)}, or a bin would be lost." if off_step else "."
    return replace(own.edited(bins, study.totals), notices=(notice,))


def _best_on_any_step(study: Study, progress: Progress) -> Binning:
    enough, found = _enough(study), None
    for number, each in enumerate(_steps(study.totals)):
        progress(number, _STEPS_TRIED)
        try:
            binning = _best_on_step(study, each)
        except ScoreDeskError:
            continue  # too coarse to keep the limits around the pins
        if found is None or binning.tally.strength > found.tally.strength:
            found = binning
        if binning.tally.strength >= enough and binning.bins.cuts:
            break
    if found is None:
        raise ScoreDeskError("No round cuts keep the limits around the pinned cuts.")
    return found


def _enough(study: Study) -> float:
    """The strength of the unrounded optimum, less what rounding may cost."""
    unrounded = study.rebinned(study.totals, study.exact_method)
    tally, bins = unrounded.tally, unrounded.bins
    # Of what the cuts add: strong blanks must not hide that the intervals have lost it all.
    uncut = tally.worth(tally.matrix[:, : bins.regular].sum(axis=1, keepdims=True))[0]
    gain = tally.contribution[: bins.regular].sum() - uncut
    return float(tally.strength - _AFFORDABLE * gain)


def _steps(totals: CumulativeCounts) -> list[float]:
    """From about the spread of the middle rows down: 1 and 5 times powers of ten."""
    finite = np.flatnonzero(np.isfinite(totals.values))
    weight = totals.sums[0, : len(totals.values) + 1]
    middle = np.clip(weight.searchsorted(weight[-1] * np.array([0.1, 0.9])) - 1, *finite[[0, -1]])
    spread = np.ptp(totals.values[middle] / 4) or np.ptp(totals.values[finite[[0, -1]]] / 4)
    top = math.floor(math.log10(max(spread, 1e-300)))
    powers = range(top, top - _STEPS_TRIED // 2, -1)
    steps = [float(f"{lead}e{power}") for power in powers for lead in (10, 5)]
    whole = (totals.values[finite] % 1 == 0).all()
    return [step for step in steps if step >= 1 or not whole]


def _best_on_step(study: Study, step: float) -> Binning:
    totals = study.totals
    prepared = problem_for(totals, study.exact_method, pins=study.pins)
    cuts = _candidates(prepared.problem, step)
    positions = totals.positions(cuts)

    def search(problem: Problem) -> Solution | None:
        found = [
            Solution(kept, trend, cuts=cuts, exact=True)
            for trend in candidate_trends(problem, _reach)
            if (kept := best_among(replace(problem, trend=trend), positions)) is not None
        ]
        return max(found, key=lambda one: problem.net_strength(one.positions), default=None)

    binning = prepared.binning(solve(prepared, search))
    notice = f"The cuts are the best multiples of {write_number(step)}."
    return replace(binning, method=study.method, notices=(notice,), hand_edited=True)


def _reach(problem: Problem) -> float:
    found = best_among(problem, np.arange(1, problem.size))
    assert found is not None, "only pins can conflict"
    return problem.strength(found)


def _candidates(problem: Problem, step: float) -> Floats:
    """A multiple in each gap between values that holds one; of very many, those near quantiles."""
    values = problem.values
    with np.errstate(all="ignore"):
        counts = np.floor(values / step * (1 + 1e-14 * np.sign(values)))
    usable = np.abs(counts) < 1e15
    gaps = 1 + np.flatnonzero((counts[1:] > counts[:-1]) & usable[1:] & usable[:-1])
    if len(gaps) > (most := most_positions(problem)):
        gaps = np.unique(
            gaps[np.minimum(gaps.searchsorted(problem.quantiles(most)), len(gaps) - 1)]
        )
    cuts = np.array([multiple(step, int(count)) for count in counts[gaps]])
    return np.asarray(cuts[(cuts > values[gaps - 1]) & (cuts <= values[gaps])])


def _with_extras_placed(new: Binning, old: Binning, totals: CumulativeCounts) -> Binning:
    """Blanks or a code placed in an interval go to the new one of the nearest rate or mean."""
    regular, means = new.bins.regular, new.tally.mean[: new.bins.regular]
    homes = [
        int(np.nan_to_num(np.abs(means - old.tally.mean[home]), nan=np.inf).argmin())
        if home < old.bins.regular
        else home + regular
        for home in old.bins.homes
    ]
    bins = replace(new.bins, homes=tuple(homes))
    return new.recounted(bins, totals)

"""The conformance suite for binners."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from scoredesk.binning.problem import problem_for
from scoredesk.binning.propose import propose
from scoredesk.core.binning import Binning, Flag
from scoredesk.core.cumulative_counts import CumulativeCounts, count_values
from scoredesk.core.limits import Limits, Method, OptionValue, Trend
from scoredesk.core.outcome import Outcome
from scoredesk.core.target import Kind
from scoredesk.core.values import Values, as_values
from scoredesk.plugin_host.proposals import proposal_of
from scoredesk.plugin_host.registry import Registry
from scoredesk.sdk import Binner
from scoredesk.testing.findings import ROWS, Findings, option_sets, outcome_of, require

_SPECIAL = -7.0
_LIMITS = {
    "the default limits": Limits(),
    "one bin": Limits(1),
    "3 bins of 20%": Limits(3, 0.2, trend=Trend.NONE),
    "20 bins of 1%": Limits(20, 0.01, trend=Trend.NONE),
    "25 events a bin": Limits(6, 0.02, 25, Trend.NONE),
    **{f"the trend {trend}": Limits(6, 0.05, trend=trend) for trend in list(Trend)[1:-1]},
}


def check_binner(binner: Binner, /, kinds: Iterable[Kind] = Kind, **options: OptionValue) -> None:
    """Run a binner on awkward variables, for each kind of target and under many limits.

    It must return sound cuts without raising, keep the most bins and, if it is `supervised`,
    every other limit. Its cuts must not change from run to run, on several threads, or with the
    scale of the weights. `options` replace the defaults; each other choice and switch is tried.
    It may refuse some cases, by raising `ScoreDeskError`, but not all.

    Examples
    --------
    >>> from scoredesk.plugin_host.registry import installed
    >>> check_binner(installed().binner("equal-width"))
    """
    findings, registry = Findings(binner, Binner), Registry()
    registry.binners[binner.id] = binner

    def run(case: tuple[CumulativeCounts, Method]) -> Binning:
        return propose(*case, registry)

    chosen, *others = option_sets(binner, options)
    served = False
    for kind in map(Kind, kinds):
        with findings.case(f"numbers from a million up; a {kind} target"):
            require(
                not _returns_positions(binner, kind, chosen),
                "It returns positions, not cuts. Return `problem.values[positions]`.",
            )
        passed: list[tuple[tuple[CumulativeCounts, Method], Binning]] = []
        for number, (title, column, outcome) in enumerate(_variables(kind)):
            has_code = column.levels is None and bool((column.numbers == _SPECIAL).any())
            totals = count_values(column, outcome, (_SPECIAL,) if has_code else ())
            methods = {
                name: Method(binner.id, limits, chosen)
                for name, limits in list(_LIMITS.items())[: None if number < 3 else 4]
                if kind is not Kind.MULTICLASS or limits.trend in (Trend.AUTO, Trend.NONE)
            }
            methods |= {f"the options {one}": Method(binner.id, options=one) for one in others}
            for name, method in methods.items():
                with findings.case(f"{title}; a {kind} target; {name}"):
                    binning = run((totals, method))
                    passed.append(((totals, method), binning))
                    served |= method.limits.max_bins != 1  # one bin needs no binner
                    if binner.supervised:
                        _check_limits(binning, one_class=problem_for(totals, method).lent)
            if outcome.weights is not None:
                with findings.case(f"{title}; a {kind} target"):
                    heavier = replace(outcome, weights=128 * outcome.weights)
                    method = Method(binner.id, options=chosen)
                    one, other = (
                        run((t, method)) for t in (totals, count_values(column, heavier, ()))
                    )
                    require(one.bins == other.bins, "Its cuts change with the weights' scale.")
        with findings.case(f"a {kind} target"), ThreadPoolExecutor(4) as pool:
            again = pool.map(run, [case for case, _ in passed[::2]])
            require(
                [binning.bins for binning in again] == [binning.bins for _, binning in passed[::2]],
                "Its cuts change when it is run again on several threads.",
            )
    findings.report(served)


def _returns_positions(binner: Binner, kind: Kind, options: dict[str, OptionValue]) -> bool:
    """Unlike fixed cuts, positions follow the number of values, however far off those lie."""
    found = []
    for rows in (ROWS, ROWS // 2):
        rank = np.arange(rows, dtype=np.float64)
        outcome = outcome_of(kind, 4 * rank / rows - 2, np.random.default_rng(0))
        totals = count_values(as_values(1e6 + rank), outcome, ())
        problem = problem_for(totals, Method(binner.id), binner.supervised).problem
        found.append(set(np.asarray(proposal_of(binner, problem, options).cuts).tolist()))
    return all(found) and found[0] != found[1] and found[0] | found[1] <= set(range(ROWS + 1))


def _check_limits(binning: Binning, *, one_class: bool) -> None:
    """With `one_class`, the host has let some range of one class be a bin."""
    bins, asked = binning.bins, binning.method.limits
    if bins.regular == 1:
        return  # where no cut fits, the one bin may break any limit
    raised = {flag for flags in binning.flags[: bins.regular] for flag in flags}
    hint = "Keep to `first_end` and `last_start`, or set `supervised = False`."
    # By default, a rare value that matters may have a small bin.
    require(
        Flag.SMALL not in raised or asked.min_share is None,
        f"A bin is under the min bin size. {hint}",
    )
    require(Flag.FEW_EVENTS not in raised, f"A bin has too few events. {hint}")
    if binning.tally.kind is Kind.BINARY and not one_class:
        require(Flag.PURE not in raised, f"A bin has no event, or no non-event. {hint}")
    shapes = (
        [Trend.ASCENDING, Trend.DESCENDING] if asked.trend is Trend.MONOTONIC else [asked.trend]
    )
    kept = [replace(binning, trend=shape).flags for shape in shapes]
    require(
        any(all(Flag.AGAINST_TREND not in flags for flags in each) for each in kept),
        "Its bins break the trend that was asked for.",
    )
    require(Flag.AGAINST_TREND not in raised, "Its bins break the trend that it reports.")


def _variables(kind: Kind) -> Iterator[tuple[str, Values, Outcome]]:
    """The first three are tried under every limit."""
    random = np.random.default_rng(0)
    x = random.normal(size=ROWS)
    rising = outcome_of(kind, x, random)
    weighted = replace(rising, weights=random.uniform(0.1, 3, ROWS))
    holes = np.where(np.arange(ROWS) % 9 == 0, np.nan, np.where(x > 1.3, _SPECIAL, x))
    variables: dict[str, tuple[Any, Outcome]] = {
        "distinct numbers": (x, rising),
        "a valley in tied numbers": (x.round(1), outcome_of(kind, x * x - 1, random)),
        "weighted rows": (-x.round(2), weighted),
        "no signal": (random.permutation(x), rising),
        "two values": ((x > 0).astype(np.float64), rising),
        "one common value": (np.where(x > 1.2, x, 0.0), rising),
        "blanks and a special code": (holes, rising),
        "infinities": (np.where(np.abs(x) > 1.1, x * np.inf, x), rising),
        "tiny numbers": (x * 1e-12, rising),
        "huge numbers": (1e15 + (x * 10).round(), rising),
        "categories": (np.char.add("level ", (x * 3).round().astype(int).astype(str)), rising),
        "a perfect predictor": (rising.y + x / 1000, rising),
    }
    for title, (values, outcome) in variables.items():
        yield title, as_values(values), outcome

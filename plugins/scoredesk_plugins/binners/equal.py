"""The two plain starting points, which ignore the target."""

import numpy as np

from scoredesk.sdk import Binner, Floats, Problem, hookimpl


class EqualWidthBinner(Binner):
    id = "equal-width"
    name = "Equal width"
    description = "Intervals of one width between the least and the greatest value."
    supervised = False

    def propose(self, problem: Problem) -> Floats:
        finite = problem.values[np.isfinite(problem.values)]
        if len(finite) < 2:
            return finite[:0]
        steps = np.arange(1, problem.max_bins) / problem.max_bins
        cuts = finite[0] * (1 - steps) + finite[-1] * steps
        # A value that lies on a cut belongs to its right, even if the cut was rounded upwards.
        return np.asarray(cuts - 4 * np.spacing(np.abs(finite[[0, -1]]).max() / 2))


class EqualFrequencyBinner(Binner):
    id = "equal-frequency"
    name = "Equal frequency"
    description = "Bins of as nearly the same size as tied values allow."
    supervised = False

    def propose(self, problem: Problem) -> Floats:
        return problem.values[problem.quantiles(problem.max_bins)]


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [EqualWidthBinner(), EqualFrequencyBinner()]

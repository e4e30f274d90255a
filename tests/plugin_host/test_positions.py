"""Binners that mix up cuts and positions."""

import numpy as np
import pytest

from scoredesk import sdk
from scoredesk.testing import check_binner


@pytest.mark.parametrize("supervised", [False, True])
def test_positions_that_are_returned_as_cuts_are_found(supervised):
    def propose(problem):
        positions = problem.quantiles(problem.max_bins)
        return sdk.best_among(problem, positions) if supervised else positions

    members = {"id": "a", "name": "A", "supervised": supervised, "propose": staticmethod(propose)}
    with pytest.raises(AssertionError, match="It returns positions, not cuts"):
        check_binner(type("Faulty", (sdk.Binner,), members)(), kinds=[sdk.Kind.BINARY])


def test_fixed_cuts_are_not_taken_for_positions():
    class Ages(sdk.Binner):
        id, name, supervised = "a", "A", False

        def propose(self, problem):
            return [25, 35, 50][: problem.max_bins - 1]

    check_binner(Ages(), kinds=[sdk.Kind.BINARY])


def test_best_among_takes_positions_as_rounding_gives_them_and_refuses_cuts():
    class Rounded(sdk.Binner):
        id = name = "rounded"

        def propose(self, problem):
            def search(one):
                near = one.values.searchsorted(np.round(one.values[one.quantiles(40)]))
                found = sdk.best_among(one, [one.size, *near[::-1], 0])
                tidy = sdk.best_among(one, sorted(set(near.tolist()) - {0, one.size}))
                assert np.array_equal(found, tidy)
                return found

            return sdk.best_over_trends(problem, search)

    class Cuts(Rounded):
        def propose(self, problem):
            return sdk.best_among(problem, problem.values[problem.quantiles(5)])

    check_binner(Rounded(), kinds=[sdk.Kind.BINARY])
    with pytest.raises(AssertionError, match="`best_among` takes positions, not cuts"):
        check_binner(Cuts(), kinds=[sdk.Kind.BINARY])

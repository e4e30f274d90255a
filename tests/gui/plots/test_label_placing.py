import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.isotonic import isotonic_regression

from scoredesk.core.decimals import write_cut
from scoredesk.gui.plots.handles import side_by_side
from scoredesk.gui.widgets.column_widths import Claim, share_width

QUICK = settings(max_examples=150, derandomize=True, deadline=None)


@QUICK
@given(st.lists(st.tuples(st.floats(0, 700), st.floats(10, 70)), min_size=1, max_size=10))
def test_crowded_handles_move_as_little_as_least_squares_allows(handles):
    centres, widths = np.array(sorted(handles)).T
    before = np.cumsum(widths) - widths
    best = isotonic_regression(centres - widths / 2 - before, y_min=0, y_max=700 - widths.sum())
    assert side_by_side(centres, widths, 0, 700) == pytest.approx(best + before, abs=1e-6)


CLAIMS = st.builds(
    Claim, st.integers(16, 200), st.integers(0, 400), st.booleans(), st.booleans(), st.just(0)
)


@QUICK
@given(st.lists(CLAIMS, min_size=1, max_size=8), st.integers(100, 2000))
def test_no_number_is_cut_short_and_no_text_beside_empty_space(claims, room):
    widths = share_width(claims, room, 8)
    cut_short = [claim for claim, width in zip(claims, widths, strict=True) if width < claim.needed]
    assert not any(claim.firm for claim in cut_short)
    if cut_short:
        assert sum(widths) >= room
    if sum(max(claim.usual, claim.needed) for claim in claims) <= room:
        assert (cut_short, sum(widths) <= room) == ([], True)


@QUICK
@given(st.floats(allow_nan=False))
def test_a_cut_reads_back_exactly(cut):
    assert float(write_cut(cut)) == cut


def test_small_cuts_are_written_alike():
    assert [*map(write_cut, (2.45e-05, 0.000123, -3e-07))] == [
        "0.0000245",
        "0.000123",
        "-0.0000003",
    ]

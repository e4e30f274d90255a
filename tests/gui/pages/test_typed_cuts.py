"""Whatever is typed as a cut gives valid bins, or a message and no change."""

import math

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.gui.working import cuts, home  # noqa: F401
from tests.io.runs import FULL_RUNS
from tests.modelling import loans, saved

finite = st.floats(allow_nan=False, allow_infinity=False)
fuzzing = settings(suppress_health_check=list(HealthCheck), max_examples=3000 if FULL_RUNS else 50)


def test_typed_cuts(analyst, tmp_path):
    analyst.open(saved(tmp_path, loans(400), with_model=False))
    editor, start, refusals = analyst.page.editor, analyst.project, []
    analyst.page.show_variable("debt")
    analyst.settle()
    editor.refused.connect(refusals.append)

    def typed(text, index=None):
        refusals.clear()
        editor.type_cuts(text, index)
        after = analyst.project
        while analyst.session.undo_stack.to_undo:
            analyst.session.undo()
        return after

    @fuzzing
    @given(
        st.text() | st.text("0123456789.,;eE+-− _'%٣３", max_size=14) | st.just("9" * 5000),
        st.sampled_from([None, 0]),
    )
    def any_text(text, index):
        after = typed(text, index)
        binning = after.variables["debt"].binning
        assert all(map(math.isfinite, binning.bins.cuts))
        assert list(binning.bins.cuts) == sorted(set(binning.bins.cuts))
        assert binning.tally.count.sum() == 400
        assert after is start or not any(refusals)

    @fuzzing
    @given(st.sets(finite, min_size=1, max_size=4), st.sampled_from([" ", ", ", ";", "; "]))
    def any_numbers(numbers, between):
        numbers -= {*cuts(start, "debt")}
        after = typed(between.join(map(repr, numbers)))
        assert {*cuts(after, "debt")} == {*cuts(start, "debt"), *numbers}

    any_text()
    any_numbers()

"""An engine's counts against a frame's, on the same rows."""

import numpy as np
import pytest

from scoredesk.data.waterfall import waterfall
from tests.engines.accounts import SAMPLE_ROWS, accounts, pair

SET_UPS = {
    "plain": {},
    "weights": {"weight": "weight", "split": "60/20/20"},
    "by date": {"test_from": "2024-03-01", "split": "75/25"},
    "by value": {"split_by": "noise", "test_value": [3, 4], "validation_value": 7},
    "codes": {"special": {"bureau": [-9], "age": [(70, 99)]}, "categorical": "noise"},
    "exclusions": {"exclude_rows": ["age < 25", "home = '租房' AND use > 0.5", "loss > 120"]},
    "formulas": {
        "derive": {"ratio": "round(income / age)", "of": "upper(home)", "m": "month(month)"}
    },
    "amount": {"target": "loss", "weight": "weight"},
    "classes": {"target": "state"},
    "indeterminate": {"target": "state", "event": "default", "exclude": "late"},
    "defined": {"target": "new", "event_when": "loss > 90", "indeterminate_when": "loss > 80"},
}


@pytest.mark.parametrize("set_up", SET_UPS.values(), ids=SET_UPS)
def test_bins_and_waterfall_are_those_of_the_frame(tmp_path, set_up):
    whole, engine = pair(accounts(), tmp_path, **set_up)
    assert len(engine._dataset.frame) < 1.2 * SAMPLE_ROWS
    assert engine.project.predictors == whole.project.predictors
    for name in whole.project.predictors:
        ours, theirs = (one.project.variables[name].binning for one in (engine, whole))
        assert ours.bins == theirs.bins, name
        np.testing.assert_allclose(ours.tally.matrix, theirs.tally.matrix, 1e-9, 1e-6)
        np.testing.assert_array_equal(ours.tally.row_counts[0], theirs.tally.row_counts[0])
        np.testing.assert_allclose(ours.tally.encoding, theirs.tally.encoding, 1e-9, 1e-9)
        assert ours.tally.effective == pytest.approx(theirs.tally.effective)
    lines = (waterfall(one.project, one._dataset) for one in (engine, whole))
    for ours, theirs in zip(*lines, strict=True):
        assert vars(ours) == pytest.approx(vars(theirs))

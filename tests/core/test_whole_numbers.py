"""Bins of whole numbers read as people write them, and hold what they say."""

import math
import re

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.core.bins import Bins
from scoredesk.core.values import Values


@pytest.mark.parametrize(
    ("cuts", "from_zero", "labels"),
    [
        ((1, 2, 4), True, ["0", "1", "2–3", "4+"]),
        ((60,), False, ["< 60", "60+"]),
        ((3,), True, ["0–2", "3+"]),
        ((25, 40), False, ["< 25", "25–39", "40+"]),
        ((-5, -1, 0, 3), False, ["< −5", "−5 to −2", "−1", "0–2", "3+"]),
        ((0, 1), True, ["< 0", "0", "1+"]),
        ((0.5, 2.2, 2.7), True, ["0", "1–2", "[2.2, 2.7)", "3+"]),
        ((), False, ["(-inf, inf)"]),
        ((1e300,), True, ["(-inf, 1e+300)", "[1e+300, inf)"]),
    ],
)
def test_labels(cuts, from_zero, labels):
    assert Bins(cuts, whole=True, from_zero=from_zero).labels == [*labels, "(missing)"]


def claimed(label):
    numbers = [int(one.replace("−", "-")) for one in re.findall(r"−?\d+", label)]
    if label.startswith("<"):
        return -math.inf, numbers[0] - 1
    return numbers[0], math.inf if label.endswith("+") else numbers[-1]


@pytest.mark.parametrize("seed", range(20))
def test_a_label_claims_exactly_the_numbers_of_its_bin(seed):
    random = np.random.default_rng(seed)
    from_zero = bool(seed % 2)
    cuts = tuple(np.unique(random.integers(-16, 16, 5) / 2).tolist())
    bins = Bins(cuts, whole=True, from_zero=from_zero)
    numbers = np.arange(0.0 if from_zero else -12.0, 12.0)
    found = bins.assign(Values(numbers))
    assert (found == Bins(cuts).assign(Values(numbers))).all()
    assert len(set(bins.labels)) == bins.size
    for at in set(found.tolist()):
        low, high = claimed(bins.label(at))
        assert ((numbers >= low) & (numbers <= high) == (found == at)).all()
        assert "-" not in bins.label(at), "a spreadsheet would make a date or a formula of it"


def test_codes_and_blanks_leave_counts_whole_and_amounts_keep_their_cuts():
    random = np.random.default_rng(0)
    late = random.choice([0, 0, 0, 1, 2, 3, -9, np.nan], 4000)
    bad = random.random(4000) < 0.1 + 0.15 * np.nan_to_num(late).clip(0)
    counts = sd.bin_variable(late, bad, special=[-9])
    assert list(counts.table["bin"]) == ["0", "1", "2", "3+", "(special -9)", "(missing)"]
    assert counts.contents[:2] == ["(-inf, 1)", "[1, 2)"]
    assert sd.bin_variable(late / 2, bad, special=[-4.5]).table["bin"][1] == "[0.5, 1)"
    assert sd.bin_variable(late * 5000, bad, special=[-45000]).table["bin"][1].startswith("[5000, ")

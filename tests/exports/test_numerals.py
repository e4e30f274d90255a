"""TO_NUMBER and TO_TEXT: their exact meanings, in ScoreDesk and in the exports."""

import itertools

import numpy as np
import pandas as pd
import pytest

from tests.exports.derived import derived_card
from tests.exports.test_formulas import runners

NUMBERS = {
    " 36 months": 36,
    "10+ years": 10,
    "-2.675 pts.": -2.675,
    ".5x": 0.5,
    "007. a": 7,
    "-0 x": 0,
    "123456789012345x": 123456789012345,
    "0.1234567890123x": 0.1234567890123,
    **dict.fromkeys(("1234567890123456x", "< 1 year", "1,200 x", "1-5", "1e5x", "1.2.3", "1 .5")),
    **dict.fromkeys(("1..x", "1 ..5", "--1x", "- 1x", ".x", "-x", "٣x", "none yet")),
}
TEXTS = {"7": "7", "-12": "-12", "-0.0": "0", "999999999999999": "999999999999999"}
TEXTS |= {one: one for one in ("100000000", "-300000042")}
TEXTS |= dict.fromkeys(("-2.5", "1e15", ""))


def card_of(folder, formula, cells):
    cells = pd.DataFrame({"cell": list(cells) * 30}, dtype=object)
    cells["bad"] = np.random.default_rng(0).integers(0, 2, len(cells)).astype(str)
    return derived_card(folder, {"turned": formula}, cells=cells)


@pytest.mark.parametrize(
    ("formula", "wanted"), [("TO_NUMBER(cell)", NUMBERS), ("TO_TEXT(cell)", TEXTS)]
)
def test_each_export_turns_a_cell_as_the_manual_says(formula, wanted, tmp_path):
    card = card_of(tmp_path, formula, wanted)
    found = card.dataset.column(card.project, "turned")[: len(wanted)]
    assert [None if pd.isna(one) else one for one in found] == list(wanted.values())
    assert len(set(card.scores)) > 3
    for run in runners(card):
        assert run(card.cells) == card.scores


def test_the_exports_agree_on_every_short_text(tmp_path):
    card = card_of(tmp_path, "TO_NUMBER(cell)", ["-1 x", "-.1 x", ".1 x", "1 x", "11 x", "x"])
    texts = ["".join(one) + "x" for one in itertools.product("1.- x", repeat=5)]
    rows = pd.DataFrame({"cell": texts})
    wanted = card.scores_of(rows)
    assert len(set(wanted)) > 3
    for run in runners(card):
        assert run(rows) == wanted

"""A card as a Python module that needs only the standard library."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.scorecard import Scorecard
from scoredesk.exports.rules import Runner, card_rules, commented
from scoredesk.exports.templates import render


def write_python(card: Scorecard, notes: Sequence[str]) -> str:
    return render("scorecard.py", card=card, rules=card_rules(card), notes=commented(notes, "#"))


def python_runner(text: str) -> Runner:
    """Only for text that `write_python` has just made: this runs it."""
    module: dict[str, Any] = {"__name__": "scorecard"}
    exec(compile(text, "scorecard.py", "exec"), module)

    def run(rows: pd.DataFrame) -> Floats:
        names, score = list(rows.columns), module["score"]
        values = zip(*(rows[name].tolist() for name in names), strict=True)
        return np.array([score(dict(zip(names, row, strict=True))) for row in values], np.float64)

    return run

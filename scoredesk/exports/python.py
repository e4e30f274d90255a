"""A card as a Python module that needs only the standard library."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.numerals import DURATION
from scoredesk.exports.rules import Rules, Runner, commented, in_lower_case
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.to_python import PythonSteps
from scoredesk.exports.templates import render
from scoredesk.model.card import Scorecard
from scoredesk.project.doubts import Doubts


def write_python(
    card: Scorecard, variables: Sequence[Rules], notes: Sequence[str], program: Program = NO_STEPS
) -> str:
    every = [*variables, *(one.rules for one in program.readings.values() if one.rules)]
    formats = [rules.format for rules in every if rules.format is not None]
    return render(
        "scorecard.py",
        card=card,
        spelt=lambda points: "None" if np.isnan(points) else card.write(points),
        rules=variables,
        notes=commented(notes, "#"),
        readings=program.readings,
        steps=PythonSteps(program),
        in_lower_case=in_lower_case,
        # The module holds only the steps that its card needs.
        trailing_minus=any(format.trailing_minus for format in formats),
        grouped=any(format.grouping for format in formats),
        doubts=any(rules.doubts != Doubts() for rules in every),
        duration=DURATION if any(rules.days for rules in every) else None,
        other_way=any(format.other_way for format in formats),
    )


def python_runner(text: str) -> Runner:
    """Only for text that `write_python` has just made: this runs it."""
    module: dict[str, Any] = {"__name__": "scorecard"}
    exec(compile(text, "scorecard.py", "exec"), module)

    def score(row: dict[str, Any]) -> float:
        try:
            return float(module["score"](row))
        except ValueError:  # the module's way to give no score
            return np.nan

    def run(rows: pd.DataFrame) -> Floats:
        names = list(rows.columns)
        values = zip(
            *(pa.array(rows[name]).to_numpy(False).tolist() for name in names), strict=True
        )
        return np.array([score(dict(zip(names, row, strict=True))) for row in values], np.float64)

    return run

"""A model as a Python module that needs only the standard library."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from scoredesk.core.numerals import DURATION
from scoredesk.exports.outputs import CardOutputs, Outputs, Predictions
from scoredesk.exports.rules import Rules, Runner, commented, in_lower_case
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.to_python import PythonSteps
from scoredesk.exports.templates import render
from scoredesk.project.doubts import Doubts


def write_python(
    outputs: Outputs, variables: Sequence[Rules], notes: Sequence[str], program: Program = NO_STEPS
) -> str:
    every = [*variables, *(one.rules for one in program.readings.values() if one.rules)]
    formats = [rules.format for rules in every if rules.format is not None]
    is_card = isinstance(outputs, CardOutputs)
    figures = _points(outputs) if isinstance(outputs, CardOutputs) else _effects(outputs)
    return render(
        "card_module.py" if is_card else "regression_module.py",
        outputs=outputs,
        spellers=[line.__getitem__ for line in figures],
        rules=variables,
        notes=commented(notes, "#"),
        readings=program.readings,
        steps=PythonSteps(program),
        in_lower_case=in_lower_case,
        # The module holds only the steps that its model needs.
        trailing_minus=any(format.trailing_minus for format in formats),
        grouped=any(format.grouping for format in formats),
        doubts=any(rules.doubts != Doubts() for rules in every),
        duration=DURATION if any(rules.days for rules in every) else None,
        other_way=any(format.other_way for format in formats),
    )


def _points(outputs: CardOutputs) -> list[list[str]]:
    card, reasons = outputs.card, outputs.reasons

    def spelt(usual: str, points: float, code: str) -> str:
        if math.isnan(points):
            return "None"
        return card.write(points) if code == usual else f"_Coded({card.write(points)}, {code!r})"

    return [
        list(map(partial(spelt, reasons.given.own(one.name) or one.name), one.points, codes))
        for one, codes in zip(card.characteristics, reasons.by_bin, strict=True)
    ]


def _effects(outputs: Predictions) -> list[list[str]]:
    several = bool(outputs.model.classes)
    return [
        [repr(tuple(effects) if several else effects[0]) for effects in term.effects.T.tolist()]
        for term in outputs.model.terms
    ]


def python_runner(text: str) -> Runner:
    """Only for text that `write_python` has just made: this runs it."""
    module: dict[str, Any] = {"__name__": "scorecard"}
    exec(compile(text, "scorecard.py", "exec"), module)

    def every(row: dict[str, Any]) -> dict[str, Any]:
        single = ("score", "probability", "grade", "decision", "prediction")
        found = {name: module[name](row) for name in single if name in module}
        for function, start in (("points", "points"), ("probabilities", "probability")):
            if function in module:
                found |= {f"{start}_{name}": one for name, one in module[function](row).items()}
        for function, end in (("reasons", ""), ("reason_texts", "_text")):
            if function in module:
                ranked = enumerate(module[function](row, len(module["CARD"])), 1)
                found |= {f"reason_{place}{end}": one for place, one in ranked}
        return found

    def results(row: dict[str, Any], names: Sequence[str]) -> Sequence[Any]:
        try:
            return list(map(every(row).get, names)) if names[1:] else [module[names[0]](row)]
        except ValueError:  # the module's way to give no result
            return [None] * len(names)

    def run(rows: pd.DataFrame, names: Sequence[str]) -> list[Sequence[Any]]:
        headers = list(rows.columns)
        cells = zip(*(pa.array(rows[one]).to_numpy(False).tolist() for one in headers), strict=True)
        found = [results(dict(zip(headers, row, strict=True)), names) for row in cells]
        return [[row[at] for row in found] for at in range(len(names))]

    return run

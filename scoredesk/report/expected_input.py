"""What a deployer is told of a card's formulas."""

from scoredesk.core.formula.tree import Type
from scoredesk.project.derived import Formulas

_COMPUTED = (
    "Give the raw columns: each derived variable is computed from them, and a column that has its "
    "name is not read. In a formula, a blank, a special code or a division by zero gives a blank."
)
_DATES = (
    "A date may be stored as one, or be text that is written as 2024-01-31 or as in training. Its "
    "time of day is dropped. A word in its place is missing, and other text with a digit gets no "
    "score."
)


def formula_rules(formulas: Formulas) -> tuple[str, ...]:
    if not formulas.derived:
        return ()
    dated = any(raw.type is Type.DATE for raw in formulas.inputs.values())
    return (_COMPUTED, _DATES) if dated else (_COMPUTED,)


def formula_notes(formulas: Formulas) -> list[str]:
    return [f"{name!r} is {one.formula}" for name, one in formulas.derived.items()]

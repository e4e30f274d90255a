"""The functions that a formula may call, each built from the operations of `tree`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from scoredesk.core.formula.parts import (
    Part,
    alike,
    common_type,
    compare,
    joined,
    lowered,
    number,
    truth,
)
from scoredesk.core.formula.tree import MAX_LENGTH, Call, Constant, Expression, Op, Type

_MAX_PLACES = 15
# Nested replacements would otherwise multiply the length of a text without limit.
_MAX_REPLACEMENT_GROWTH = 1_000


@dataclass(frozen=True)
class Function:
    """In `arguments`, a last one in square brackets may be left out, and … stands for more."""

    arguments: str
    meaning: str
    build: Callable[..., Expression]

    def takes(self, count: int) -> bool:
        most = self.arguments.count(",") + 1
        if self.arguments.endswith("…"):
            return count >= most - 1
        return count == most or (count == most - 1 and self.arguments.endswith("]"))


def calculated(op: Op, *args: Expression) -> Expression:
    return Call(op, args, Type.NUMBER)


def _typed(op: Op, takes: Type, gives: Type) -> Callable[..., Expression]:
    return lambda *parts: Call(op, tuple(part.to(takes) for part in parts), gives)


on_numbers = partial(_typed, takes=Type.NUMBER, gives=Type.NUMBER)
_on_text = partial(_typed, takes=Type.TEXT, gives=Type.TEXT)
_on_dates = partial(_typed, takes=Type.DATE, gives=Type.NUMBER)


def _whole(part: Part, least: int, most: int = MAX_LENGTH) -> int:
    given = part.constant if part.type is Type.NUMBER else None
    if not isinstance(given, float) or not given.is_integer() or not least <= given <= most:
        raise part.fault(f"Expected a plain whole number from {least} to {most:,}, but found {{}}.")
    return int(given)


def _quoted(part: Part, *, may_be_empty: bool = False) -> Constant:
    if not isinstance(part.constant, str) or not (part.constant or may_be_empty):
        raise part.fault("Expected some text in single quotes, but found {}.")
    return Constant(part.constant, Type.TEXT)


def _to_places(op: Op, part: Part, places: Part | None = None) -> Expression:
    value = part.to(Type.NUMBER)
    digits = 0 if places is None else _whole(places, -_MAX_PLACES, _MAX_PLACES)
    if digits == 0:
        return calculated(op, value)
    scale = number(10 ** abs(digits))
    there, back = (Op.MULTIPLY, Op.DIVIDE) if digits > 0 else (Op.DIVIDE, Op.MULTIPLY)
    return calculated(back, calculated(op, calculated(there, value, scale)), scale)


def _sign(part: Part) -> Expression:
    value, args = part.to(Type.NUMBER), list[Expression]()
    for op, sign in ((Op.GREATER, 1), (Op.LESS, -1), (Op.EQUAL, 0)):
        args += [truth(op, value, number(0)), number(sign)]
    return calculated(Op.CASE, *args, Constant(None, Type.NUMBER))


def _extreme(op: Op, *parts: Part) -> Expression:
    shared = Type.DATE if common_type(parts) is Type.DATE else Type.NUMBER
    return joined(op, [part.to(shared) for part in parts])


def _null_if(part: Part, other: Part) -> Expression:
    if other.constant == "":  # empty text is a blank already
        return part.to(Type.TEXT)
    same = compare(Op.EQUAL, part, other)
    return Call(Op.CASE, (same, Constant(None, part.type), part.value), part.type)


def _if(condition: Part, *results: Part) -> Expression:
    then, otherwise = alike(results)
    return Call(Op.CASE, (condition.to(Type.TRUTH), then, otherwise), then.type)


def _text_from(text: Expression, start: int, length: int) -> Expression:
    return Call(Op.SUBSTRING, (text, number(start), number(length)), Type.TEXT)


def _substring(text: Part, start: Part, length: Part | None = None) -> Expression:
    count = MAX_LENGTH if length is None else _whole(length, 1)
    return _text_from(text.to(Type.TEXT), _whole(start, 1), count)


def _left(text: Part, length: Part) -> Expression:
    return _text_from(text.to(Type.TEXT), 1, _whole(length, 1))


def _right(text: Part, length: Part) -> Expression:
    return Call(Op.RIGHT, (text.to(Type.TEXT), number(_whole(length, 1))), Type.TEXT)


def _replace(text: Part, old: Part, new: Part) -> Expression:
    args = text.to(Type.TEXT), _quoted(old), _quoted(new, may_be_empty=True)
    replaced = Call(Op.REPLACE, args, Type.TEXT)
    if _growth(replaced) > _MAX_REPLACEMENT_GROWTH:
        raise new.fault(f"This could make the text over {_MAX_REPLACEMENT_GROWTH:,} times as long.")
    return replaced


def _growth(text: Expression) -> float:
    if not isinstance(text, Call):
        return 1
    if text.op is not Op.REPLACE:
        return max(map(_growth, text.args))
    old, new = (len(str(arg.value)) for arg in text.args[1:] if isinstance(arg, Constant))
    return _growth(text.args[0]) * max(1, new / old)


def concatenated(*parts: Part) -> Expression:
    args: list[Expression] = []
    for part in parts:
        if part.constant != "":
            text = part.to(Type.TEXT)
            args += text.args if isinstance(text, Call) and text.op is Op.CONCAT else [text]
    return joined(Op.CONCAT, args) if args else Constant(None, Type.TEXT)


def _contains(text: Part, sought: Part) -> Expression:
    return truth(Op.CONTAINS, lowered(text.to(Type.TEXT)), lowered(_quoted(sought)))


def like(part: Part, pattern: Part) -> Expression:
    written = str(_quoted(pattern).value)
    sought = written.strip("%")
    if not sought.strip(" ") or "%" in sought or "_" in sought:
        raise pattern.fault(
            "LIKE takes text with % at its start or end, and no _. For other text, use CONTAINS."
        )
    text, wanted = lowered(part.to(Type.TEXT)), lowered(Constant(sought, Type.TEXT))
    if written[0] == written[-1] == "%":
        return truth(Op.CONTAINS, text, wanted)
    if "%" not in written:
        return truth(Op.EQUAL, text, wanted)
    end = _text_from(text, 1, len(sought))
    if written[0] == "%":
        end = Call(Op.RIGHT, (text, number(len(sought))), Type.TEXT)
    # An end that has only spaces is a blank, though the text is not.
    no, yes, blank = (Constant(value, Type.TRUTH) for value in (0.0, 1.0, None))
    return truth(Op.CASE, truth(Op.IS_NULL, text), blank, truth(Op.EQUAL, end, wanted), yes, no)


def _to_number(part: Part) -> Expression:
    """Another file may have the same column as plain numbers, so those pass."""
    if part.type is Type.TEXT:
        return calculated(Op.TO_NUMBER, part.to(Type.TEXT))
    return part.to(Type.NUMBER)


def _to_text(part: Part) -> Expression:
    if part.type is Type.TEXT:
        return part.to(Type.TEXT)
    return Call(Op.TO_TEXT, (part.to(Type.NUMBER),), Type.TEXT)


def _years_between(later: Part, earlier: Part) -> Expression:
    months = _on_dates(Op.MONTHS_BETWEEN)(later, earlier)
    return calculated(Op.TRUNCATE, calculated(Op.DIVIDE, months, number(12)))


FUNCTIONS = {
    "ABS": Function("x", "x without its sign", on_numbers(Op.ABS)),
    "SIGN": Function("x", "1, 0 or −1", _sign),
    "ROUND": Function("x, [places]", "Halves go away from zero", partial(_to_places, Op.ROUND)),
    "TRUNC": Function("x, [places]", "Rounded towards zero", partial(_to_places, Op.TRUNCATE)),
    "FLOOR": Function("x", "Rounded down", on_numbers(Op.FLOOR)),
    "CEILING": Function("x", "Rounded up", on_numbers(Op.CEILING)),
    "MOD": Function("x, y", "The remainder of x / y, with the sign of x", on_numbers(Op.MODULO)),
    "SQRT": Function("x", "The square root; blank below 0", on_numbers(Op.SQRT)),
    "LN": Function("x", "The natural logarithm; blank for 0 or less", on_numbers(Op.LN)),
    "LOG10": Function("x", "The logarithm to base 10; blank for 0 or less", on_numbers(Op.LOG10)),
    "EXP": Function("x", "e to the power of x", on_numbers(Op.EXP)),
    "POWER": Function("x, y", "x to the power of y", on_numbers(Op.POWER)),
    "LEAST": Function("x, y, …", "The smallest; blank if any is", partial(_extreme, Op.LEAST)),
    "GREATEST": Function("x, y, …", "The largest; blank if any is", partial(_extreme, Op.GREATEST)),
    "COALESCE": Function(
        "x, y, …", "The first that is not blank", lambda *parts: joined(Op.COALESCE, alike(parts))
    ),
    "NULLIF": Function("x, y", "x, or a blank if it equals y", _null_if),
    "IF": Function("condition, x, y", "x if the condition holds, and otherwise y", _if),
    "RAW": Function("column", "With its special codes and letter case", lambda part: part.raw),
    "LOWER": Function("text", "With A to Z in lower case", _on_text(Op.LOWER)),
    "UPPER": Function("text", "With a to z in upper case", _on_text(Op.UPPER)),
    "TRIM": Function("text", "Without spaces at its ends", _on_text(Op.TRIM)),
    "LENGTH": Function("text", "How many characters", _typed(Op.LENGTH, Type.TEXT, Type.NUMBER)),
    "LEFT": Function("text, length", "The first characters", _left),
    "RIGHT": Function("text, length", "The last characters", _right),
    "SUBSTRING": Function("text, start, [length]", "A part; the first character is 1", _substring),
    "CONCAT": Function("text, text, …", "Joined together; blank if any is", concatenated),
    "REPLACE": Function("text, 'old', 'new'", "With each 'old' changed to 'new'", _replace),
    "CONTAINS": Function("text, 'part'", "Whether the text has that part", _contains),
    "TO_NUMBER": Function("text", "The number at its start, as in '36 months'", _to_number),
    "TO_TEXT": Function("x", "A whole number's digits; blank for any other", _to_text),
    "YEAR": Function("date", "Such as 2008", _on_dates(Op.YEAR)),
    "MONTH": Function("date", "From 1 to 12", _on_dates(Op.MONTH)),
    "DAY": Function("date", "The day of the month", _on_dates(Op.DAY)),
    "DAYS_BETWEEN": Function("later, earlier", "Days", _on_dates(Op.DAYS_BETWEEN)),
    "MONTHS_BETWEEN": Function("later, earlier", "Whole months", _on_dates(Op.MONTHS_BETWEEN)),
    "YEARS_BETWEEN": Function("later, earlier", "Whole years, as for an age", _years_between),
}
OTHER_NAMES = {
    "CEIL": "CEILING",
    "POW": "POWER",
    "TRUNCATE": "TRUNC",
    "SUBSTR": "SUBSTRING",
    "LEN": "LENGTH",
    "IFNULL": "COALESCE",
    "NVL": "COALESCE",
    "IIF": "IF",
}
# These mean different things in different databases, or work on many rows.
INSTEAD = {
    "LOG": "LN or LOG10",
    "MIN": "LEAST",
    "MAX": "GREATEST",
    "ISNULL": "IS NULL or COALESCE",
    **dict.fromkeys(("CAST", "TRY_CAST", "CONVERT", "INPUT", "PUT"), "TO_NUMBER or TO_TEXT"),
    **dict.fromkeys(("DATEDIFF", "DATE_DIFF", "INTCK"), "DAYS_BETWEEN or MONTHS_BETWEEN"),
}

"""Numbers from text and text from numbers, by steps that every language computes alike."""

from scoredesk.core.formula.tree import MAX_LENGTH, MOST_DIGITS
from scoredesk.exports.steps.arithmetic import small_floor
from scoredesk.exports.steps.step import Kind, Op, Step, choose, step

_DIGIT, _DIGIT_OR_POINT = "[0-9]", "[0-9.]"
# Each is a digit after the numeral's end, or a second point in it.
_NO_NUMERAL = ("[^0-9.][0-9]", "[^0-9.][.][0-9]", "[.][.][0-9]")
_HALF = 8


def leading_number(text: Step) -> Step:
    """Databases may misread a decimal's last bit, so its digits are divided by a power of ten."""
    trimmed = step(Op.TRIM, Kind.TEXT, text)
    negative = trimmed.holds("^-")
    unsigned = choose((negative, trimmed.part(2, MAX_LENGTH)), otherwise=trimmed)
    lengths = range(MOST_DIGITS + 1, 0, -1)
    numeral = choose(
        *((unsigned.holds("^" + _DIGIT_OR_POINT * n), unsigned.part(1, n)) for n in lengths)
    )
    digits = step(Op.REPLACE, Kind.TEXT, numeral, detail=(".", ""))
    sound = (
        numeral.holds(_DIGIT)
        & unsigned.holds(*_NO_NUMERAL).fails
        & (_length(numeral) <= MOST_DIGITS)
        & (_length(numeral) - _length(digits) <= 1)
    )
    scale = choose(
        *((numeral.holds(f"[.]{_DIGIT * n}$"), 10.0**n) for n in range(1, MOST_DIGITS)), otherwise=1
    )
    size = step(Op.TO_NUMBER, Kind.NUMBER, choose((sound, digits))) / scale
    return choose((negative, -size), otherwise=size)


def whole_as_text(number: Step) -> Step:
    """In two halves, since an integer has only 32 bits in some PMML evaluators."""
    size = choose((abs(number) < 10**MOST_DIGITS, abs(number)))
    whole = choose((small_floor(size).equals(size), size))
    high = small_floor(whole / 10**_HALF)
    low = whole - high * 10**_HALF
    padded = _digits(low + 10**_HALF).part(2, _HALF)
    digits = choose((high > 0, _joined(_digits(high), padded)), otherwise=_digits(low))
    return choose(((number < 0) & whole.known, _joined("-", digits)), otherwise=digits)


def _digits(whole: Step) -> Step:
    return step(Op.TO_TEXT, Kind.TEXT, whole)


def _joined(start: Step | str, end: Step) -> Step:
    return step(Op.JOIN, Kind.TEXT, start, end)


def _length(text: Step) -> Step:
    return step(Op.LENGTH, Kind.NUMBER, text)

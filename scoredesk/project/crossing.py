"""Two binned variables as one category: a formula that is frozen from their bins."""

from collections import Counter
from collections.abc import Iterable, Iterator

from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code, CodeRange
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.parts import is_numeral, lower
from scoredesk.core.formula.tokens import write_name, write_text
from scoredesk.core.formula.tree import MAX_LENGTH, Type
from scoredesk.project.formulas import scope_of
from scoredesk.project.input_schema import levels_of
from scoredesk.project.state import Project

TIMES = " × "
MOST_BINS = 40
_LONGEST_LABEL = 20


def crossed_bins(project: Project, first: str, second: str) -> tuple[Bins, Bins]:
    """Raises unless the two can be crossed."""
    if first == second:
        raise ScoreDeskError("Choose two different variables to cross.")
    return _bins(project, first), _bins(project, second)


def _bins(project: Project, name: str) -> Bins:
    binning = project.variable(name).current
    if binning is None:
        raise ScoreDeskError(f"{name!r} has no bins to cross.")
    if len(binning.occupied) == 1:
        raise ScoreDeskError(
            f"{name!r} has only one bin, so a cross would add nothing. Split it before crossing it."
        )
    if binning.bins.regular > MOST_BINS:
        raise ScoreDeskError(f"{name!r} has over {MOST_BINS} bins. Merge some before crossing it.")
    return binning.bins


def cross_formula(project: Project, first: str, second: str) -> str:
    """Each pair of bins is a level, those of blanks and special codes among them."""
    both = zip((first, second), crossed_bins(project, first, second), strict=True)
    formula = f" || {write_text(TIMES)} ||\n".join(_case(project, *one) for one in both)
    if len(formula) > MAX_LENGTH:
        raise ScoreDeskError(
            f"{first!r} and {second!r} have too many levels to cross: a formula may have at most "
            f"{MAX_LENGTH:,} characters."
        )
    return formula


def cross_name(first: str, second: str) -> str:
    return f"{first}_x_{second}"


def short_labels(bins: Bins) -> list[str]:
    """A group is `own/rent`, or `wedding +2` if that is long. Two that are alike are numbered."""
    labels = [_short_label(bins, at) for at in range(bins.size)]
    uses = Counter(map(lower, labels))
    return [f"{one} ({at + 1})" if uses[lower(one)] > 1 else one for at, one in enumerate(labels)]


def _short_label(bins: Bins, at: int) -> str:
    # The bar parts the levels of a bin, and these labels become levels themselves.
    label = bins.label(at).replace(" | ", "/")
    if len(label) <= _LONGEST_LABEL or bins.name(at) or at >= len(bins.groups or ()):
        return label
    first, *others = (bins.groups or ())[at]
    more = len(others) + len(bins.extras_in(at))
    return f"{first} +{more}" if more else first


def _case(project: Project, name: str, bins: Bins) -> str:
    labels = [write_text(label) for label in short_labels(bins)]
    levels = levels_of(bins)
    value = write_name(name)
    if project.special_for(name) or len({*map(lower, levels)}) < len(levels):
        value = f"RAW({value})"
    numbers = scope_of(project)[name].value.type is not Type.TEXT
    branches = [
        f"\n  WHEN {condition} THEN {labels[at]}" for condition, at in _tests(value, bins, numbers)
    ]
    last = bins.regular - 1 if bins.numeric else bins.homes[-1]
    return f"CASE{''.join(branches)}\n  ELSE {labels[last]}\nEND"


def _tests(value: str, bins: Bins, numbers: bool) -> Iterator[tuple[str, int]]:
    """Conditions with their bins. A word among numbers is also a blank, so blanks come later."""
    codes = list(zip(bins.special, bins.homes, strict=False))
    for code, home in sorted(codes, key=lambda pair: isinstance(pair[0], CodeRange)):
        if isinstance(code, CodeRange):
            yield f"{value} BETWEEN {write_number(code.low)} AND {write_number(code.high)}", home
        else:
            yield _among(value, [code], numbers), home
    for at, group in enumerate(bins.groups or ()):
        yield _among(value, group, numbers), at
    yield f"{value} IS NULL", bins.missing_bin
    for at, cut in enumerate(bins.cuts):
        yield f"{value} < {write_number(cut)}", at


def _among(value: str, codes: Iterable[Code], numbers: bool) -> str:
    def written(code: Code) -> str:
        if isinstance(code, float):
            return write_number(code)
        return str(code) if numbers and is_numeral(str(code)) else write_text(str(code))

    listed = list(map(written, codes))
    return f"{value} = {listed[0]}" if len(listed) == 1 else f"{value} IN ({', '.join(listed)})"

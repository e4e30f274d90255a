"""A PMML Scorecard. Its first matching attribute wins, so its bins are found by trying values."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import TypeAlias
from xml.etree.ElementTree import Element

from scoredesk.core.decimals import just_above, write_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.reasons import GAIN, NO_REASON
from scoredesk.core.words import BLANKS, BLANKS_AMONG_NUMBERS, fold
from scoredesk.io.cards.assemble import MOST_VARIABLES
from scoredesk.io.cards.lines import Doubt, Draft, Holds, Line, Listing, Range
from scoredesk.io.cards.pmml_tests import PREDICATES, Field, Invalid, Value, array_items, number
from scoredesk.io.cards.scale import scale_in_words

_MOST_TRIALS = 10_000_000
_UNLISTED = "\0"
# The number of the attribute that a value earns, from 0; None if there is none.
Match: TypeAlias = Callable[[Value], int | None]


def read_pmml(root: Element) -> Draft:
    model = _scorecard(root)
    _check_size(root, model)
    constant, doubts = number(model.get("initialScore", "0")), []
    listings: dict[str, Listing] = {}
    for at, one in enumerate(model.iterfind("Characteristics/Characteristic"), 1):
        try:
            found = _characteristic(one, root, model)
            if isinstance(found, float):
                constant += found
            elif listings.setdefault(found.name, found) is not found:
                raise ScoreDeskError(f"An earlier characteristic reads {found.name!r} too.")
        except ScoreDeskError as error:
            cause, name = str(error), one.get("name")
            where = f"the characteristic {name!r}" if name else f"characteristic {at}"
            raise ScoreDeskError(f"In {where}: {cause[0].lower()}{cause[1:]}") from error
    if not listings:
        raise ScoreDeskError("Its Scorecard has no characteristics.")
    scale = scale_in_words(" ".join(one.text or "" for one in root.iterfind("Header/Annotation")))
    outputs = model.iterfind("Output/OutputField[@feature='transformedValue']")
    if (derived := [one.get("name", "") for one in outputs]) and scale.pdo is None:
        doubts.append(Doubt(f"The sum of the points is imported, but not {listed(derived)}."))
    if scale.higher_is_riskier is None and model.get("reasonCodeAlgorithm") == "pointsAbove":
        scale = replace(scale, higher_is_riskier=True)
    return Draft(
        "a PMML Scorecard", tuple(listings.values()), constant or None, scale, tuple(doubts)
    )


def _scorecard(root: Element) -> Element:
    if root.tag != "PMML":
        raise ScoreDeskError(f"It is XML, but a {root.tag!r} and not PMML.")
    cards = root.findall("Scorecard")
    if len(cards) != 1:
        held = [one.tag for one in root if "functionName" in one.attrib]
        raise ScoreDeskError(f"It must hold one Scorecard, but its models are {listed(held)}.")
    neutral = {"rescaleFactor": 1, "rescaleConstant": 0}
    for target in cards[0].iterfind("Targets/Target"):
        rescaled = any(number(target.get(key, str(one))) != one for key, one in neutral.items())
        if rescaled or target.attrib.keys() & {"castInteger", "min", "max"}:
            raise ScoreDeskError("Its Target changes the sum of the points, as a card cannot.")
    return cards[0]


def _check_size(root: Element, model: Element) -> None:
    """Each value that a characteristic or its field names is tried against all the others."""
    characteristics = model.findall("Characteristics/Characteristic")
    if len(characteristics) > MOST_VARIABLES:
        raise ScoreDeskError(f"A card has at most {MOST_VARIABLES:,} characteristics.")
    declared = Counter[str | None]()
    for field in root.iterfind("DataDictionary/DataField"):
        declared[field.get("name")] += len(field)

    def values_in(characteristic: Element) -> int:
        tests = [one for one in characteristic.iter() if one.tag in PREDICATES]
        of_fields = sum(declared[name] for name in {one.get("field") for one in tests})
        return of_fields + sum(1 + len(array_items(one)) for one in tests)

    sizes = list(map(values_in, characteristics))
    if sum(size**2 for size in sizes) > _MOST_TRIALS:
        raise ScoreDeskError(f"It names {sum(sizes):,} values, which is too many.")


def _characteristic(element: Element, root: Element, model: Element) -> Listing | float:
    """One that tests no field only adds its points."""
    attributes = element.findall("Attribute")
    tests = [next((one for one in each if one.tag in PREDICATES), None) for each in attributes]
    if not tests or None in tests:
        raise ScoreDeskError("An attribute, or its predicate, is missing.")
    points = [_points(one, at) for at, one in enumerate(attributes, 1)]
    simple = [one for each in attributes for one in each.iter() if one.tag.startswith("Simple")]
    names = list(dict.fromkeys(one.get("field", "") for one in simple))
    if len(names) > 1:
        raise ScoreDeskError(f"It tests {listed(names)} together, and a variable is one column.")
    field = _field(names[0], root, model) if names else Field(Element(""), Element(""))

    def match(value: Value) -> int | None:
        try:
            value = field.prepared(value)
        except Invalid:
            return None
        passed = (
            at for at, test in enumerate(tests) if test is not None and field.passes(test, value)
        )
        return next(passed, None)

    if not names:
        if (always := match(None)) is None or (constant := points[always]) is None:
            raise ScoreDeskError("No attribute can match.")
        return constant
    written = [text for one in simple for text in (one.get("value"), *array_items(one)) if text]
    marks = list(dict.fromkeys([*map(field.value, written), *field.landmarks()]))
    ordered = any(one.get("operator", "").startswith(("less", "greater")) for one in simple)
    numeric = field.numeric and (ordered or field.data.get("optype") == "continuous")
    whole = field.data.get("dataType") == "integer"
    found = _among_numbers(marks, match, whole) if numeric else _among_levels(marks, match, field)
    held: dict[int | None, Holds] = {}
    for at, holds in found:
        held[at] = held.get(at, Holds()) | holds
    if (blank := match(None)) is not None:
        held[blank] = held.get(blank, Holds()) | Holds(blank=True)

    def code(of: Element) -> str:
        """Not the variable's own name, nor what ScoreDesk writes in place of a reason."""
        found = " ".join(of.get("reasonCode", "").split())
        return "" if found in (names[0], NO_REASON, GAIN) else found

    lines = (
        Line("no attribute", holds, None)
        if at is None
        else Line(f"attribute {at + 1}", holds, points[at], code(attributes[at]))
        for at, holds in held.items()
    )
    baseline = element.get("baselineScore") or model.get("baselineScore")
    best = None if baseline is None else number(baseline)
    return Listing(names[0], numeric, tuple(lines), best, code(element))


def _points(attribute: Element, at: int) -> float | None:
    formula = attribute.find("ComplexPartialScore")
    if formula is not None and formula.find("Constant[@missing='true']") is not None:
        return None
    text = attribute.get("partialScore") if formula is None else formula.findtext("Constant")
    if text is None or not math.isfinite(number(text)):
        raise ScoreDeskError(f"Attribute {at} has no fixed number of points.")
    return number(text)


def _field(name: str, root: Element, model: Element) -> Field:
    data, mining = (
        next((one for one in fields if one.get("name") == name), None)
        for fields in (root.iterfind("DataDictionary/DataField"), model.iterfind("MiningSchema/*"))
    )
    if data is None:
        raise ScoreDeskError(
            f"{name!r} is not a DataField. Fields that the document derives are not imported."
        )
    if data.get("dataType") not in ("integer", "float", "double", "string", "boolean"):
        raise ScoreDeskError(f"{name!r} is a {data.get('dataType')}, not a number or a category.")
    return Field(data, Element("MiningField") if mining is None else mining)


def _among_numbers(
    marks: list[float | str], match: Match, whole: bool
) -> Iterator[tuple[int | None, Holds]]:
    """Every number between two marks earns the same. A mark unlike both its sides is a code."""
    for word in marks:
        if isinstance(word, str) and fold(word) not in BLANKS_AMONG_NUMBERS:
            yield match(word), Holds(special=(word,))
    edges = sorted(one for one in marks if isinstance(one, float) and math.isfinite(one))
    between = [
        match(math.nextafter(high, low) if low == -math.inf else just_above(low))
        for low, high in pairwise([-math.inf, *edges, math.inf])
    ]
    starts = [(-math.inf, between[0])]
    for at, edge in enumerate(edges):
        own, below, above = match(edge), between[at], between[at + 1]
        following = edges[at + 1] if at + 1 < len(edges) else math.inf
        if whole and edge.is_integer() and following == edge + 1:  # no integer lies between
            between[at + 1] = above = own
        if own not in (below, above):
            yield own, Holds(special=(edge,))
        starts.append((edge if own == above else just_above(edge), above))
    runs = [next(run) for _, run in groupby(starts, lambda start: start[1])]
    for (start, earned), (end, _) in pairwise([*runs, (math.inf, None)]):
        if start < end:
            yield earned, Holds(ranges=(Range(start, end),))


def _among_levels(
    marks: list[float | str], match: Match, field: Field
) -> Iterator[tuple[int | None, Holds]]:
    unlisted = match(math.pi if field.numeric else _UNLISTED)
    for mark in marks:
        level = mark if isinstance(mark, str) else write_number(mark)
        if level.strip() and not (mark in field.listed("missing") and fold(level) in BLANKS):
            yield match(mark), Holds(levels=(level,))
    if unlisted is not None:
        yield unlisted, Holds(other=True)

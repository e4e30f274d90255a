"""Scoring rows by a PMML document. It knows only the elements that ScoreDesk writes."""

import operator
import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import expit, softmax

from scoredesk.core.arrays import Bools, Floats
from scoredesk.core.reasons import NO_REASON
from scoredesk.exports.number_formats import NUMERAL
from scoredesk.exports.rules import Runner

# Each field's values as an Arrow array, with null for a missing one.
_Fields = dict[str, Any]
# Losses that agree to so many decimals are tied.
_PLACES = 11


def _matches(text: Any, pattern: str) -> Any:
    if "(?!" not in pattern:
        return pc.match_substring_regex(text, pattern)
    search = re.compile(pattern).search  # Arrow's patterns cannot look ahead
    return pa.array([bool(search(cell or "")) for cell in text.to_pylist()], pa.bool_())


def _lower(text: Any) -> Any:
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return pc.ascii_lower(text)
    return pa.array([cell and cell.lower() for cell in text.to_pylist()], pa.string())


def _replaced(text: Any, old: str, written: str) -> Any:
    # In the new text, $1 is a group, and a backslash makes a dollar or itself plain.
    new = re.sub(
        r"\\(\\)|\\(\$)|\$", lambda found: "\\\\" if found[1] else found[2] or "\\", written
    )
    if not re.search("[0-9]{4}}", old):
        return pc.replace_substring_regex(text, old, new)
    replace = re.compile(old).sub  # Arrow's patterns cannot count so far
    if not isinstance(text, pa.Array | pa.ChunkedArray):  # it is made of constants
        return _replaced(pa.repeat(text, 1), old, written)[0]
    return pa.array([cell and replace(new, cell) for cell in text.to_pylist()], pa.string())


def _without_signed_zero(values: Any) -> Any:
    """Arrow's sets tell -0 from 0."""
    return pc.add(values, 0.0) if values.type == pa.float64() else values


def _chosen(test: Any, then: Any, otherwise: Any = None) -> Any:
    return pc.if_else(test, then, otherwise)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "trimBlanks": pc.utf8_trim_whitespace,
    "lowercase": _lower,
    "matches": _matches,
    "replace": _replaced,
    "concat": lambda *texts: pc.binary_join_element_wise(*texts, ""),
    "stringLength": lambda text: pc.utf8_length(text).cast(pa.float64()),
    "isIn": lambda value, *listed: pc.is_in(_without_signed_zero(value), pa.array(listed)),
    "isMissing": pc.is_null,
    "isNotMissing": pc.is_valid,
    "not": pc.invert,
    "or": lambda *tests: reduce(pc.or_kleene, tests),
    "and": lambda *tests: reduce(pc.and_kleene, tests),
    "if": _chosen,
    "+": pc.add,
    "-": pc.subtract,
    "*": pc.multiply,
    "/": pc.divide,
    "pow": pc.power,
    "abs": pc.abs,
    "rint": pc.round,
    "sqrt": pc.sqrt,
    "ln": pc.ln,
    "exp": pc.exp,
}
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "equal": pc.equal,
    "notEqual": pc.not_equal,
    "lessThan": pc.less,
    "lessOrEqual": pc.less_equal,
    "greaterOrEqual": pc.greater_equal,
}


def pmml_runner(text: str) -> Runner:
    root = ElementTree.fromstring(text)

    def run(rows: pd.DataFrame, names: Sequence[str]) -> list[Sequence[Any]]:
        fields: _Fields = {}
        invalid = np.zeros(len(rows), np.bool_)
        for field in root.findall(".//{*}DataField")[:-1]:  # the last is the target
            name = field.attrib["name"]
            fields[name], own = _given(field, rows[name])
            invalid |= own
        for field in root.iterfind(".//{*}DerivedField"):
            values = _value(field[0], fields)
            if not isinstance(values, pa.Array | pa.ChunkedArray):
                values = pa.repeat(values, len(rows))
            fields[field.attrib["name"]] = _typed(field, values)
        for card in root.iterfind(".//{*}Scorecard"):
            _score(card, fields, invalid, with_reasons=len(names) > 1)
        for regression in root.iterfind(".//{*}RegressionModel"):
            _regress(regression, fields)
        final = [one for one in root.iterfind(".//{*}OutputField") if not one.get("isFinalResult")]
        return [_result(one, fields) for one in final[: len(names)]]

    return run


def _result(output: Element, fields: _Fields) -> Sequence[Any]:
    values = fields[output.attrib["name"]]
    if re.fullmatch(r"reason_\d+.*", output.attrib["name"]):
        values = pc.if_else(pc.equal(values, NO_REASON), None, values)
    found: Sequence[Any] = values.to_numpy(zero_copy_only=False)
    return found


def _score(card: Element, fields: _Fields, invalid: Bools, *, with_reasons: bool) -> None:
    """Add a scorecard's outputs to the fields."""
    total, matched = np.where(invalid, np.nan, float(card.attrib["initialScore"])), []
    for attributes in card.iterfind(".//{*}Characteristic"):
        tests = [_holds(one[0], fields, len(total)) for one in attributes]
        places = np.select(tests, list(range(len(tests))), -1)
        points = np.array([*(float(one.get("partialScore", "nan")) for one in attributes), np.nan])
        total += points[places]
        matched.append((attributes, places, points[places]))
    ranked: list[Any] = []
    for output in card.iterfind("{*}Output/{*}OutputField"):
        name, feature = output.attrib["name"], output.attrib["feature"]
        if feature == "predictedValue":
            fields[name] = pa.array(total, from_pandas=True)
        elif feature == "transformedValue":
            fields[name] = _value(output[0], fields)
        elif with_reasons:
            ranked = ranked or _ranked(card, matched, np.isnan(total))
            fields[name] = ranked[min(int(output.attrib["rank"]), len(ranked)) - 1]
        else:
            return


def _ranked(
    card: Element, matched: Sequence[tuple[Element, Any, Floats]], unscored: Bools
) -> list[Any]:
    """Each rank's codes. A code's losses add up, and a tie goes to the one that was met first."""
    sign = 1 if card.attrib["reasonCodeAlgorithm"] == "pointsBelow" else -1
    codes = list(
        dict.fromkeys(one.attrib["reasonCode"] for one in card.findall(".//*[@reasonCode]"))
    )
    rows = np.arange(len(unscored))
    lost, met = np.zeros((len(rows), len(codes))), np.full((len(rows), len(codes)), len(matched))
    for at, (attributes, places, points) in enumerate(matched):
        usual = attributes.attrib["reasonCode"]
        own = np.array([codes.index(one.get("reasonCode", usual)) for one in attributes])[places]
        lost[rows, own] += sign * (float(attributes.attrib["baselineScore"]) - points)
        met[rows, own] = np.minimum(met[rows, own], at)
    lost = lost.round(_PLACES)
    return [
        pa.array(np.where(lost[rows, own] > 0, np.array(codes)[own], NO_REASON), mask=unscored)
        for own in np.lexsort((met, -lost)).T
    ]


def _regress(model: Element, fields: _Fields) -> None:
    """Add a regression's outputs to the fields."""
    tables = model.findall("{*}RegressionTable")
    sums = np.column_stack(
        [
            float(table.attrib["intercept"])
            + sum(
                float(one.attrib["coefficient"]) * np.asarray(fields[one.attrib["name"]])
                for one in table
            )
            for table in tables
        ]
    )
    link, unscored = model.attrib["normalizationMethod"], np.isnan(sums).any(axis=1)
    values = (
        softmax(sums, axis=1) if link == "softmax" else expit(sums) if link == "logit" else sums
    )
    classes = [table.get("targetCategory") for table in tables]
    for output in model.iterfind("{*}Output/{*}OutputField"):
        if output.attrib["feature"] == "probability":
            found = values[:, classes.index(output.attrib["value"])]
        elif model.attrib["functionName"] == "classification":
            found = np.array(classes, dtype=object)[values.argmax(axis=1)]
        else:
            found = values[:, 0]
        fields[output.attrib["name"]] = pa.array(found, mask=unscored)


def _mapped(mapping: Element, fields: _Fields) -> Any:
    pair, table = mapping
    keys, values = (
        pa.array([row.findtext(f"{{*}}{column}") for row in table])
        for column in (pair.attrib["column"], mapping.attrib["outputColumn"])
    )
    given = fields[pair.attrib["field"]]
    found = values.take(pc.index_in(given, keys)).fill_null(mapping.attrib["defaultValue"])
    return pc.if_else(given.is_null(), None, found)


def _given(field: Element, column: "pd.Series[Any]") -> tuple[Any, Bools]:
    """An input's values, and which of them are not of its type."""
    values = pa.array(column, from_pandas=True)
    invalid = np.zeros(len(values), np.bool_)
    wants_numbers = field.attrib["dataType"] == "double"
    if wants_numbers and column.dtype.kind == "f":
        return values, invalid
    values = values.cast(pa.string())
    missing = pa.array([one.attrib["value"] for one in field])
    values = pc.if_else(pc.is_in(values, missing), None, values)
    if wants_numbers:
        invalid = ~np.asarray(pc.match_substring_regex(values, NUMERAL).fill_null(True))
        values = pc.if_else(invalid, None, values)
    return _typed(field, values), invalid


def _typed(field: Element, values: Any) -> Any:
    if field.attrib["dataType"] == "integer":
        return values.cast(pa.int32())
    if field.attrib["dataType"] == "double":
        is_text = values.type != pa.float64()
        return pc.utf8_trim(values, " ").cast(pa.float64()) if is_text else values
    return values if field.attrib["dataType"] == "boolean" else values.cast(pa.string())


def _value(expression: Element, fields: _Fields) -> Any:
    if "outputColumn" in expression.attrib:
        return _mapped(expression, fields)
    if "field" in expression.attrib:
        return fields[expression.attrib["field"]]
    if "function" not in expression.attrib:
        is_number = expression.attrib["dataType"] == "double"
        if "missing" in expression.attrib:
            return pa.scalar(None, pa.float64() if is_number else pa.string())
        return float(expression.text or "") if is_number else expression.text
    function = (_FUNCTIONS | _COMPARISONS)[expression.attrib["function"]]
    found = function(*(_value(one, fields) for one in expression))
    return pc.fill_null(found, False) if "mapMissingTo" in expression.attrib else found


def _holds(predicate: Element, fields: _Fields, rows: int) -> Bools:
    if predicate.tag.endswith("}True"):
        return np.ones(rows, dtype=np.bool_)
    if predicate.get("booleanOperator") == "and":
        return np.asarray(operator.and_(*(_holds(one, fields, rows) for one in predicate)))
    values = fields[predicate.get("field") or predicate[0].attrib["field"]]
    if values.type == pa.bool_():
        values = values.cast(pa.string())
    values = _without_signed_zero(values)
    read = float if values.type == pa.float64() else str
    if len(predicate):  # any of several equal values
        found = pc.is_in(values, pa.array([read(one.attrib["value"]) for one in predicate]))
    elif (how := predicate.attrib["operator"]) in _COMPARISONS:
        found = _COMPARISONS[how](values, read(predicate.attrib["value"]))
    else:
        found = values.is_null() if how == "isMissing" else values.is_valid()
    return np.asarray(found.fill_null(False))

"""Scoring rows by a PMML document. It knows only the elements that ScoreDesk writes."""

import operator
import re
from collections.abc import Callable
from functools import reduce
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Floats
from scoredesk.exports.number_formats import NUMERAL
from scoredesk.exports.rules import Runner

# Each field's values as an Arrow array, with null for a missing one.
_Fields = dict[str, Any]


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
    "floor": pc.floor,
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

    def run(rows: pd.DataFrame) -> Floats:
        fields: _Fields = {}
        total = np.full(len(rows), float(root.findall("{*}Scorecard")[0].attrib["initialScore"]))
        for field in root.findall(".//{*}DataField")[:-1]:  # the last is the score itself
            name = field.attrib["name"]
            fields[name], invalid = _given(field, rows[name])
            total[invalid] = np.nan
        for field in root.iterfind(".//{*}DerivedField"):
            values = _value(field[0], fields)
            if not isinstance(values, pa.Array | pa.ChunkedArray):
                values = pa.repeat(values, len(rows))
            fields[field.attrib["name"]] = _typed(field, values)
        for attributes in root.iterfind(".//{*}Characteristic"):
            tests = [_holds(one[0], fields, len(rows)) for one in attributes]
            points = [float(one.get("partialScore", "nan")) for one in attributes]
            total += np.select(tests, points, np.nan)
        return total

    return run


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

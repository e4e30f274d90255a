"""A card as a PMML 4.4 Scorecard with reason codes, and reading that text back."""

import operator
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.codes import Code, code_name
from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.scorecard import Scorecard
from scoredesk.exports.markup import UNWRITABLE, legible
from scoredesk.exports.rules import Rules, Runner, card_rules, unused_name

NO_REASON = "(none)"
# For a thin bin with more than the best points. Evaluators add up a code's losses, and drop a gain.
_GAIN = "(gain)"

_NAMESPACE = "http://www.dmg.org/PMML-4_4"
_MOST_REASONS = 4
_NUMBER: dict[str, Any] = {"optype": "continuous", "dataType": "double"}
_TEXT: dict[str, Any] = {"optype": "categorical", "dataType": "string"}
_TESTS: dict[str, Callable[[Any, Any], Any]] = {"equal": operator.eq, "lessThan": operator.lt}


def write_pmml(card: Scorecard, notes: Sequence[str]) -> str:
    variables = card_rules(card)
    root = Element("PMML", xmlns=_NAMESPACE, version="4.4")
    header = SubElement(root, "Header", description="Credit scorecard")
    SubElement(header, "Application", name="ScoreDesk", version=metadata.version("scoredesk"))
    own = f"A reason code is a variable's name, or {NO_REASON} once no other has lost points."
    for note in filter(None, (*notes, own)):
        SubElement(header, "Annotation").text = legible(note)

    target = unused_name("total_points", card.names)
    fields = SubElement(root, "DataDictionary", numberOfFields=str(len(variables) + 1))
    model = SubElement(
        root,
        "Scorecard",
        functionName="regression",
        initialScore="0",
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="max",
    )
    schema = SubElement(model, "MiningSchema")
    _add_outputs(SubElement(model, "Output"), card)
    characteristics = SubElement(model, "Characteristics")
    for rules in variables:
        name = _checked(rules.name)
        field = SubElement(fields, "DataField", name=name, **(_NUMBER if rules.numbers else _TEXT))
        SubElement(field, "Value", value="NaN" if rules.numbers else "", property="missing")
        SubElement(schema, "MiningField", name=name, invalidValueTreatment="returnInvalid")
        _add_characteristic(characteristics, rules, card)
    _add_last_reason(characteristics)
    SubElement(fields, "DataField", name=target, **_NUMBER)
    SubElement(schema, "MiningField", name=target, usageType="target")
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _checked(text: str) -> str:
    if UNWRITABLE.search(text):
        raise ScoreDeskError(f"PMML cannot hold the control character in {text!r}.")
    return text


def _add_characteristic(parent: Element, rules: Rules, card: Scorecard) -> None:
    name, best = rules.name, card.write(rules.best)
    characteristic = SubElement(
        parent, "Characteristic", name=name, reasonCode=name, baselineScore=best
    )

    def attribute(points: float) -> Element:
        # Some evaluators rank even a variable that lost nothing, which is no reason.
        reason = name if points < rules.best else _GAIN if points > rules.best else NO_REASON
        score = card.write(points)
        return SubElement(characteristic, "Attribute", partialScore=score, reasonCode=reason)

    def compare(within: Element, how: str, value: Code) -> None:
        written = _checked(code_name(value))
        SubElement(within, "SimplePredicate", field=name, operator=how, value=written)

    SubElement(attribute(rules.missing), "SimplePredicate", field=name, operator="isMissing")
    for values, points in rules.equal:
        within = attribute(points)
        # Not a set predicate: evaluators disagree on the quotes and backslashes in its array.
        if len(values) > 1:
            within = SubElement(within, "CompoundPredicate", booleanOperator="or")
        for value in values:
            compare(within, "equal", value)
    for code, points in rules.within:
        both = SubElement(attribute(points), "CompoundPredicate", booleanOperator="and")
        compare(both, "greaterOrEqual", code.low)
        compare(both, "lessOrEqual", code.high)
    for cut, points in rules.below:
        compare(attribute(points), "lessThan", cut)
    SubElement(attribute(rules.other), "True")


def _add_last_reason(parent: Element) -> None:
    """Worth no points, and always the least of the losses.

    Some evaluators rank only losses, and repeat the last real reason once they run out.
    """
    always = SubElement(parent, "Characteristic", reasonCode=NO_REASON, baselineScore="1e-9")
    SubElement(SubElement(always, "Attribute", partialScore="0"), "True")


def _add_outputs(output: Element, card: Scorecard) -> None:
    def add(name: str, feature: str, **attributes: Any) -> Element:
        unused = unused_name(name, card.names)
        return SubElement(output, "OutputField", name=unused, feature=feature, **attributes)

    def value_of(field: Element) -> Element:
        return Element("FieldRef", field=field.attrib["name"])

    scaling = card.scaling
    if scaling.decimals:
        raw = add("unrounded_score", "predictedValue", isFinalResult="false", **_NUMBER)
        unit, score = 10.0**scaling.decimals, add("score", "transformedValue", **_NUMBER)
        score.append(
            _apply("/", _apply("floor", _apply("+", _apply("*", value_of(raw), unit), 0.5)), unit)
        )
    else:
        score = add("score", "predictedValue", **_NUMBER)
    log_odds = _apply("/", _apply("-", value_of(score), scaling.offset), scaling.factor)
    probability = _apply("/", 1, _apply("+", 1, _apply("exp", log_odds)))
    add("probability", "transformedValue", **_NUMBER).append(probability)
    for rank in range(1, min(_MOST_REASONS, len(card.names)) + 1):
        add(f"reason_{rank}", "reasonCode", rank=str(rank), **_TEXT)


def _apply(function: str, *arguments: Element | float) -> Element:
    applied = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            applied.append(argument)
        else:
            SubElement(applied, "Constant", dataType="double").text = write_number(argument)
    return applied


def pmml_runner(text: str) -> Runner:
    """Scores by the document's own attributes. It knows only the predicates written above."""
    root = ElementTree.fromstring(text)

    def holds(predicate: Element, rows: pd.DataFrame) -> Any:
        if predicate.tag.endswith("}True"):
            return np.ones(len(rows), dtype=np.bool_)
        column = rows[predicate.get("field") or predicate[0].attrib["field"]]
        read = float if column.dtype.kind == "f" else str
        if predicate.get("booleanOperator") == "and":
            low, high = (float(one.attrib["value"]) for one in predicate)
            return column.between(low, high)
        if len(predicate):
            return column.isin([read(one.attrib["value"]) for one in predicate])
        if predicate.attrib["operator"] == "isMissing":
            return column.isna() | (column == "")
        return _TESTS[predicate.attrib["operator"]](column, read(predicate.attrib["value"]))

    def run(rows: pd.DataFrame) -> Floats:
        total = np.zeros(len(rows))
        for attributes in root.iter(f"{{{_NAMESPACE}}}Characteristic"):
            tests = [np.asarray(holds(one[0], rows), dtype=np.bool_) for one in attributes]
            points = [float(one.attrib["partialScore"]) for one in attributes]
            total += np.select(tests, points, np.nan)
        return total

    return run

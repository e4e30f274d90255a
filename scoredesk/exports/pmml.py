"""A card as a PMML 4.4 Scorecard with reason codes."""

import re
from collections.abc import Iterable, Sequence
from importlib import metadata
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from scoredesk.core.codes import code_name
from scoredesk.exports.markup import legible
from scoredesk.exports.pmml_fields import NUMBER, TEXT, Fields, applied, checked, reference
from scoredesk.exports.rules import Rules, in_lower_case, unused_name
from scoredesk.model.card import Scorecard

NO_REASON = "(none)"
# For a thin bin with more than the best points. Evaluators add up a code's losses, and drop a gain.
_GAIN = "(gain)"

_NAMESPACE = "http://www.dmg.org/PMML-4_4"
_MOST_REASONS = 4
_BRACKETED = re.compile(r'(<Constant dataType="string">)([^<&]*\][^<&]*)(?=<)')


def write_pmml(card: Scorecard, variables: Sequence[Rules], notes: Sequence[str]) -> str:
    headers = [rules.header for rules in variables]
    root = Element("PMML", xmlns=_NAMESPACE, version="4.4")
    header = SubElement(root, "Header", description="Credit scorecard")
    SubElement(header, "Application", name="ScoreDesk", version=metadata.version("scoredesk"))
    own = f"A reason code is a variable's name, or {NO_REASON} once no other has lost points."
    for note in filter(None, (*notes, own)):
        SubElement(header, "Annotation").text = legible(note)

    target = unused_name("total_points", headers)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(variables) + 1))
    model = SubElement(
        root,
        "Scorecard",
        functionName="regression",
        initialScore="0",
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsAbove" if card.scaling.higher_is_riskier else "pointsBelow",
        baselineMethod="max",
    )
    schema = SubElement(model, "MiningSchema")
    _add_outputs(SubElement(model, "Output"), card, headers)
    derived = SubElement(model, "LocalTransformations")
    characteristics = SubElement(model, "Characteristics")
    taken = list(headers)
    for rules in variables:
        fields = Fields(rules, dictionary, derived, taken)
        SubElement(schema, "MiningField", name=fields.cell, invalidValueTreatment="returnInvalid")
        _add_characteristic(characteristics, rules, fields, card)
    if not len(derived):
        model.remove(derived)
    _add_last_reason(characteristics)
    SubElement(dictionary, "DataField", name=target, **NUMBER)
    SubElement(schema, "MiningField", name=target, usageType="target")
    ElementTree.indent(root)
    # Outside CDATA, PyPMML loses whatever comes before a bracket in a constant.
    document = _BRACKETED.sub(r"\1<![CDATA[\2]]>", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _add_characteristic(parent: Element, rules: Rules, fields: Fields, card: Scorecard) -> None:
    name, best = checked(rules.name), card.write(rules.best)
    characteristic = SubElement(
        parent, "Characteristic", name=name, reasonCode=name, baselineScore=best
    )

    def attribute(points: float) -> Element:
        # Some evaluators rank even a variable that lost nothing, which is no reason.
        lost = card.scaling.sign * (rules.best - points)
        reason = name if lost > 0 else _GAIN if lost < 0 else NO_REASON
        score = card.write(points)
        return SubElement(characteristic, "Attribute", partialScore=score, reasonCode=reason)

    def compare(within: Element, field: str, how: str, value: float | str) -> None:
        written = checked(code_name(value))
        SubElement(within, "SimplePredicate", field=field, operator=how, value=written)

    def among(field: str, matches: Iterable[tuple[Sequence[float | str], float]]) -> None:
        for values, points in matches:
            within = attribute(points)
            # Not a set predicate: evaluators disagree on the quotes and backslashes in its array.
            if len(values) > 1:
                within = SubElement(within, "CompoundPredicate", booleanOperator="or")
            for value in values:
                compare(within, field, "equal", value)

    SubElement(attribute(rules.missing), "SimplePredicate", field=fields.cell, operator="isMissing")
    if fields.folded is not None:
        among(fields.cell, rules.exact)
        among(fields.folded, in_lower_case(rules.folded + rules.words))
    if fields.blank is not None:
        compare(attribute(rules.missing), fields.blank, "equal", "true")
    if fields.number is None or fields.amount is None:
        SubElement(attribute(rules.other), "True")
        return
    among(fields.number, rules.equal)
    for code, points in rules.within:
        both = SubElement(attribute(points), "CompoundPredicate", booleanOperator="and")
        compare(both, fields.number, "greaterOrEqual", code.low)
        compare(both, fields.number, "lessOrEqual", code.high)
    for cut, points in rules.below:
        compare(attribute(points), fields.amount, "lessThan", cut)
    # Text that could not be read matches nothing, which leaves its row without a score.
    last = attribute(rules.other)
    SubElement(last, "SimplePredicate", field=fields.amount, operator="isNotMissing")


def _add_last_reason(parent: Element) -> None:
    """Worth no points, and always the least of the losses.

    Some evaluators rank only losses, and repeat the last real reason once they run out.
    """
    always = SubElement(parent, "Characteristic", reasonCode=NO_REASON, baselineScore="1e-9")
    SubElement(SubElement(always, "Attribute", partialScore="0"), "True")


def _add_outputs(output: Element, card: Scorecard, headers: Sequence[str]) -> None:
    def add(name: str, feature: str, **attributes: Any) -> Element:
        unused = unused_name(name, headers)
        return SubElement(output, "OutputField", name=unused, feature=feature, **attributes)

    def value_of(field: Element) -> Element:
        return reference(field.attrib["name"])

    scaling = card.scaling
    if scaling.decimals:
        raw = add("unrounded_score", "predictedValue", isFinalResult="false", **NUMBER)
        unit, score = 10.0**scaling.decimals, add("score", "transformedValue", **NUMBER)
        score.append(
            applied(
                "/", applied("floor", applied("+", applied("*", value_of(raw), unit), 0.5)), unit
            )
        )
    else:
        score = add("score", "predictedValue", **NUMBER)
    log_odds = applied("/", applied("-", value_of(score), scaling.offset), scaling.factor)
    probability = applied("/", 1, applied("+", 1, applied("exp", log_odds)))
    add("probability", "transformedValue", **NUMBER).append(probability)
    for rank in range(1, min(_MOST_REASONS, len(card.names)) + 1):
        add(f"reason_{rank}", "reasonCode", rank=str(rank), **TEXT)

"""A card as a PMML 4.4 Scorecard with reason codes."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.sax.saxutils import unescape

from scoredesk.core.decimals import write_number
from scoredesk.exports.markup import legible
from scoredesk.exports.pmml_fields import (
    NUMBER,
    TEXT,
    TRUTH,
    Attribute,
    Document,
    Fields,
    among,
    applied,
    by_number,
    checked,
    predicate,
    reference,
)
from scoredesk.exports.rules import Rules, unused_name
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.step import any_of
from scoredesk.exports.steps.to_pmml import PmmlSteps
from scoredesk.model.card import Scorecard

NO_REASON = "(none)"
# For a thin bin with more than the best points. Evaluators add up a code's losses, and drop a gain.
_GAIN = "(gain)"

_NAMESPACE = "http://www.dmg.org/PMML-4_4"
_MOST_REASONS = 4
_MARKED = re.compile(r'(<Constant dataType="string">)([^<&\]]*[&\]][^<]*)(?=<)')


def write_pmml(
    card: Scorecard, variables: Sequence[Rules], notes: Sequence[str], program: Program = NO_STEPS
) -> str:
    headers = program.headers(variables)
    root = Element("PMML", xmlns=_NAMESPACE, version="4.4")
    header = SubElement(root, "Header", description="Credit scorecard")
    SubElement(header, "Application", name="ScoreDesk", version=metadata.version("scoredesk"))
    own = f"A reason code is a variable's name, or {NO_REASON} once no other has lost points."
    for note in filter(None, (*notes, own)):
        SubElement(header, "Annotation").text = legible(note)

    target = unused_name("total_points", headers)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(headers) + 1))
    model = SubElement(
        root,
        "Scorecard",
        functionName="regression",
        initialScore=write_number(card.base_points),
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsAbove" if card.scaling.higher_is_riskier else "pointsBelow",
        baselineMethod="max",
    )
    schema = SubElement(model, "MiningSchema")
    _add_outputs(SubElement(model, "Output"), card, headers)
    derived = SubElement(model, "LocalTransformations")
    characteristics = SubElement(model, "Characteristics")
    document = Document(dictionary, derived, headers)
    steps = PmmlSteps(program, document)
    for rules in variables:
        attributes = (
            _computed(rules, steps) if rules.computed else Fields(rules, document).attributes()
        )
        _add_characteristic(characteristics, rules, attributes, card)
    for field in dictionary:
        name = field.attrib["name"]
        SubElement(schema, "MiningField", name=name, invalidValueTreatment="returnInvalid")
    readable = Element("True")
    if program.unread:
        unread = steps.written(any_of(program.unread.values()))
        readable = predicate(document.derive("is unread", unread, TRUTH), "equal", "false")
    _add_last_reason(characteristics, readable, card.scaling.sign)
    if not len(derived):
        model.remove(derived)
    SubElement(dictionary, "DataField", name=target, **NUMBER)
    SubElement(schema, "MiningField", name=target, usageType="target")
    ElementTree.indent(root)
    text = _MARKED.sub(_in_cdata, ElementTree.tostring(root, "unicode"))
    # A parser takes a bare carriage return for a line feed.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.replace("\r", "&#13;")


def _in_cdata(found: re.Match[str]) -> str:
    """Outside CDATA, PyPMML loses whatever comes before a bracket or an entity in a constant."""
    text = unescape(found[2])
    return found[0] if "]]>" in text or "\r" in text else f"{found[1]}<![CDATA[{text}]]>"


def _computed(rules: Rules, steps: PmmlSteps) -> Iterator[Attribute]:
    computed = rules.computed
    assert computed is not None
    if computed.text is not None:
        yield from among(steps.names[computed.text], rules.exact)
    yield predicate(steps.names[computed.main], "isMissing"), rules.missing
    number = steps.names[computed.number] if computed.number else None
    yield from by_number(rules, number, number)


def _add_characteristic(
    parent: Element, rules: Rules, attributes: Iterable[Attribute], card: Scorecard
) -> None:
    name, best = checked(rules.name), card.write(rules.best)
    characteristic = SubElement(
        parent, "Characteristic", name=name, reasonCode=name, baselineScore=best
    )
    for test, points in attributes:
        if math.isnan(points):  # a missing part leaves the row without a score
            unscored = SubElement(characteristic, "Attribute", reasonCode=NO_REASON)
            unscored.append(test)
            part = SubElement(unscored, "ComplexPartialScore")
            SubElement(part, "Constant", dataType="double", missing="true")
            continue
        # Some evaluators rank even a variable that lost nothing, which is no reason.
        lost = card.scaling.sign * (rules.best - points)
        reason = name if lost > 0 else _GAIN if lost < 0 else NO_REASON
        score = card.write(points)
        SubElement(characteristic, "Attribute", partialScore=score, reasonCode=reason).append(test)


def _add_last_reason(parent: Element, readable: Element, sign: int) -> None:
    """Worth no points, and always the least of the losses. Unless `readable`, there is no score.

    Some evaluators rank only losses, and repeat the last real reason once they run out.
    """
    baseline = "1e-9" if sign > 0 else "-1e-9"
    always = SubElement(parent, "Characteristic", reasonCode=NO_REASON, baselineScore=baseline)
    SubElement(always, "Attribute", partialScore="0").append(readable)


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
    if scaling.gives_odds:
        add("probability", "transformedValue", **NUMBER).append(probability)
    for rank in range(1, min(_MOST_REASONS, len(card.names)) + 1):
        add(f"reason_{rank}", "reasonCode", rank=str(rank), **TEXT)

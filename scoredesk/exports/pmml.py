"""A model in PMML 4.4: a card as a Scorecard, and any other as a chain of them."""

import math
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from importlib import metadata
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.sax.saxutils import unescape

from scoredesk.core.decimals import write_number
from scoredesk.core.reasons import GAIN, NO_REASON
from scoredesk.exports.markup import legible
from scoredesk.exports.outputs import CardOutputs, Outputs, Predictions
from scoredesk.exports.pmml_fields import (
    NUMBER,
    TEXT,
    TRUTH,
    Attribute,
    Document,
    Fields,
    among,
    by_number,
    checked,
    predicate,
)
from scoredesk.exports.pmml_outputs import card_output
from scoredesk.exports.rules import Rules, unused_name, unused_names
from scoredesk.exports.steps.program import NO_STEPS, Program
from scoredesk.exports.steps.step import any_of
from scoredesk.exports.steps.to_pmml import PmmlSteps

_NAMESPACE = "http://www.dmg.org/PMML-4_4"
_MARKED = re.compile(r'(<Constant dataType="string">|<code>|<wording>)([^<&\]]*[&\]][^<]*)(?=<)')
_ON_REASONS = (
    f"A reason is a variable's code or name, or {NO_REASON} once no other has lost points."
)


@dataclass(frozen=True)
class _Inputs:
    """Each variable's attributes, and the test without which a row gets no result."""

    document: Document
    headers: Sequence[str]
    attributes: list[list[Attribute]]
    readable: Element

    def schema(self, target: str | None = None) -> Element:
        schema = Element("MiningSchema")
        for name in self.headers:
            SubElement(schema, "MiningField", name=name, invalidValueTreatment="returnInvalid")
        if target is not None:
            SubElement(schema, "MiningField", name=target, usageType="target")
        return schema


def write_pmml(
    outputs: Outputs, variables: Sequence[Rules], notes: Sequence[str], program: Program = NO_STEPS
) -> str:
    is_card = isinstance(outputs, CardOutputs)
    root = Element("PMML", xmlns=_NAMESPACE, version="4.4")
    header = SubElement(root, "Header", description="Credit scorecard" if is_card else "Regression")
    SubElement(header, "Application", name="ScoreDesk", version=metadata.version("scoredesk"))
    for note in filter(None, (*notes, _ON_REASONS) if is_card else notes):
        SubElement(header, "Annotation").text = legible(note)

    headers = program.headers(variables)
    dictionary = SubElement(root, "DataDictionary", numberOfFields=str(len(headers) + 1))
    derived = Element("LocalTransformations" if is_card else "TransformationDictionary")
    document = Document(dictionary, derived, headers)
    steps = PmmlSteps(program, document)
    attributes = [
        list(_computed(rules, steps) if rules.computed else Fields(rules, document).attributes())
        for rules in variables
    ]
    readable = Element("True")
    if program.unread:
        unread = steps.written(any_of(program.unread.values()))
        readable = predicate(document.derive("is unread", unread, TRUTH), "equal", "false")
    declared = [field.attrib["name"] for field in dictionary]
    inputs = _Inputs(document, declared, attributes, readable)
    if isinstance(outputs, CardOutputs):
        root.append(_scorecard(outputs, inputs))
    else:
        root.extend([derived] if len(derived) else [])
        root.append(_chain(outputs, inputs))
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


def _scorecard(outputs: CardOutputs, inputs: _Inputs) -> Element:
    card, document = outputs.card, inputs.document
    target = unused_name("total_points", inputs.headers)
    SubElement(document.dictionary, "DataField", name=target, **NUMBER)
    model = Element(
        "Scorecard",
        functionName="regression",
        initialScore=write_number(card.base_points),
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsAbove" if card.scaling.higher_is_riskier else "pointsBelow",
        baselineMethod="max",
    )
    model.extend([inputs.schema(target), card_output(outputs, inputs.headers)])
    model.extend([document.derived] if len(document.derived) else [])
    characteristics = SubElement(model, "Characteristics")
    for at, attributes in enumerate(inputs.attributes):
        characteristics.append(_characteristic(outputs, at, attributes))
    # Worth no points, and always the least of the losses. Some evaluators rank only losses, and
    # repeat the last real reason once they run out.
    baseline = "1e-9" if card.scaling.sign > 0 else "-1e-9"
    last = SubElement(
        characteristics, "Characteristic", reasonCode=NO_REASON, baselineScore=baseline
    )
    SubElement(last, "Attribute", partialScore="0").append(inputs.readable)
    return model


def _characteristic(outputs: CardOutputs, at: int, attributes: Sequence[Attribute]) -> Element:
    card, reasons = outputs.card, outputs.reasons
    one = card.characteristics[at]
    characteristic = Element(
        "Characteristic",
        name=checked(one.name),
        reasonCode=reasons.given.own(one.name) or one.name,
        baselineScore=card.write(one.best),
    )
    for test, place in attributes:
        points = one.points[place]
        attribute = SubElement(characteristic, "Attribute")
        attribute.append(test)
        if math.isnan(points):  # a missing part leaves the row without a score
            part = SubElement(attribute, "ComplexPartialScore")
            SubElement(part, "Constant", dataType="double", missing="true")
        else:
            attribute.set("partialScore", card.write(points))
        # Some evaluators rank even a variable that lost nothing, which is no reason. They also
        # add up a code's losses, from which the gain of a thin bin must be kept apart.
        no_loss = GAIN if one.sign * (points - one.best) > 0 else NO_REASON
        code = reasons.by_bin[at][place] if reasons.lost[at][place] else no_loss
        attribute.set("reasonCode", code)
    return characteristic


def _chain(outputs: Predictions, inputs: _Inputs) -> Element:
    """A Scorecard adds up the effects for each intercept, and a regression takes it from there."""
    model, document = outputs.model, inputs.document
    kind, function = (TEXT, "classification") if model.classes else (NUMBER, "regression")
    wanted = (f"sum_{number}" for number in range(1, len(model.intercepts) + 1))
    target, *sums = unused_names(["target", *wanted], document.taken)
    field = SubElement(document.dictionary, "DataField", name=target, **kind)
    for name in model.classes:
        SubElement(field, "Value", value=checked(name))
    chain = Element("MiningModel", functionName=function)
    chain.append(inputs.schema(target))
    segments = SubElement(
        chain,
        "Segmentation",
        multipleModelMethod="modelChain",
        missingPredictionTreatment="returnMissing",
    )
    parts = [_sum(outputs, line, name, inputs) for line, name in enumerate(sums)]
    link = "softmax" if model.classes else "logit" if model.fractional else "none"
    last = Element("RegressionModel", functionName=function, normalizationMethod=link)
    schema, output = SubElement(last, "MiningSchema"), SubElement(last, "Output")
    SubElement(schema, "MiningField", name=target, usageType="target")
    for line, name in enumerate(sums):
        SubElement(schema, "MiningField", name=name)
        table = SubElement(last, "RegressionTable", intercept="0")
        SubElement(table, "NumericPredictor", name=name, coefficient="1")
        if model.classes:
            table.set("targetCategory", model.classes[line])
    prediction, *shares = unused_names(outputs.names, inputs.headers)
    SubElement(output, "OutputField", name=prediction, feature="predictedValue", **kind)
    for name, value in zip(shares, model.classes, strict=True):
        SubElement(output, "OutputField", name=name, feature="probability", value=value, **NUMBER)
    for number, part in enumerate([*parts, last], 1):
        SubElement(segments, "Segment", id=str(number)).extend([Element("True"), part])
    return chain


def _sum(outputs: Predictions, line: int, name: str, inputs: _Inputs) -> Element:
    start = write_number(outputs.model.intercepts[line].value)
    card = Element(
        "Scorecard", functionName="regression", initialScore=start, useReasonCodes="false"
    )
    card.append(inputs.schema())
    result = {"name": name, "feature": "predictedValue", "isFinalResult": "false", **NUMBER}
    SubElement(SubElement(card, "Output"), "OutputField", result)
    characteristics = SubElement(card, "Characteristics")
    for term, attributes in zip(outputs.model.terms, inputs.attributes, strict=True):
        characteristic = SubElement(characteristics, "Characteristic", name=checked(term.name))
        effects = [write_number(effect) for effect in term.effects[line].tolist()]
        for test, place in attributes:
            attribute = SubElement(characteristic, "Attribute", partialScore=effects[place])
            attribute.append(deepcopy(test))
    always = SubElement(characteristics, "Characteristic")
    SubElement(always, "Attribute", partialScore="0").append(deepcopy(inputs.readable))
    return card

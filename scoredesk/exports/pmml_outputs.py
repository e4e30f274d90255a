"""What a PMML scorecard gives beside the sum of its points."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from scoredesk.core.reasons import NO_REASON
from scoredesk.exports.outputs import CardOutputs, Ladder
from scoredesk.exports.pmml_fields import NUMBER, TEXT, applied, checked, constant, reference
from scoredesk.exports.rules import unused_name, unused_names


def card_output(outputs: CardOutputs, headers: Sequence[str]) -> Element:
    output, scaling = Element("Output"), outputs.card.scaling
    names = dict(zip(outputs.names, unused_names(outputs.names, headers), strict=True))

    def add(name: str, feature: str, **attributes: Any) -> Element:
        return SubElement(output, "OutputField", name=name, feature=feature, **attributes)

    def derive(name: str, expression: Element, kind: dict[str, Any]) -> None:
        add(names[name], "transformedValue", **kind).append(expression)

    score = names["score"]
    if scaling.decimals:
        raw, unit = unused_name("unrounded_score", headers), 10.0**scaling.decimals
        add(raw, "predictedValue", isFinalResult="false", **NUMBER)
        steps = applied("rint", applied("*", reference(raw), unit))
        derive("score", applied("/", steps, unit), NUMBER)
    else:
        add(score, "predictedValue", **NUMBER)
    if outputs.extras.probability:
        log_odds = applied("/", applied("-", reference(score), scaling.offset), scaling.factor)
        derive("probability", applied("/", 1, applied("+", 1, applied("exp", log_odds))), NUMBER)
    for name, ladder in outputs.ladders.items():
        derive(name, _rung(ladder, score, scaling.sign), TEXT)
    for rank in range(1, min(outputs.extras.reasons, len(outputs.card.names)) + 1):
        reason, ranked = names[f"reason_{rank}"], unused_name(f"ranked_code_{rank}", headers)
        add(ranked, "reasonCode", rank=str(rank), isFinalResult="false", **TEXT)
        # JPMML ranks each code once, and leaves the places after the last one missing.
        code = applied("if", _known(ranked), reference(ranked), NO_REASON)
        derive(f"reason_{rank}", applied("if", _known(score), code), TEXT)
        if outputs.reasons.wordings:
            derive(f"reason_{rank}_text", _worded(reason, outputs.reasons.wordings), TEXT)
    return output


def _rung(ladder: Ladder, score: str, sign: int) -> Element:
    approves, found = "greaterOrEqual" if sign > 0 else "lessOrEqual", constant(ladder.names[-1])
    for name, edge in reversed(list(zip(ladder.names, ladder.edges, strict=False))):
        found = applied("if", applied(approves, reference(score), edge), name, found)
    # Some evaluators take a comparison with a missing score for false.
    return applied("if", _known(score), found)


def _known(field: str) -> Element:
    return applied("isNotMissing", reference(field))


def _worded(reason: str, wordings: Mapping[str, str]) -> Element:
    mapping = Element(
        "MapValues", outputColumn="wording", dataType="string", defaultValue=NO_REASON
    )
    SubElement(mapping, "FieldColumnPair", field=reason, column="code")
    table = SubElement(mapping, "InlineTable")
    for code, wording in wordings.items():
        row = SubElement(table, "row")
        SubElement(row, "code").text = checked(code)
        SubElement(row, "wording").text = checked(wording)
    return mapping

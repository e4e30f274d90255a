"""PMML Scorecards of other makers."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd

NONE = np.nan
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def simple(operator, value=None, field="x"):
    written = "" if value is None else f' value="{value}"'
    return f'<SimplePredicate field="{field}" operator="{operator}"{written}/>'


def joined(how, *tests):
    return f'<CompoundPredicate booleanOperator="{how}">{"".join(tests)}</CompoundPredicate>'


def among(how, items):
    array = f'<Array type="string">{items}</Array>'
    return f'<SimpleSetPredicate field="x" booleanOperator="{how}">{array}</SimpleSetPredicate>'


def document(tests, kind="double", values="", treatment="", more=""):
    """The attributes earn 1, 2, 3 and so on, beside an initial score of 0.5."""
    optype = "categorical" if kind == "string" else "continuous"
    attributes = (
        f'<Attribute partialScore="{at}">{t}</Attribute>' for at, t in enumerate(tests, 1)
    )
    return f"""<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4"><Header/>
    <DataDictionary><DataField name="x" dataType="{kind}" optype="{optype}">{values}</DataField>
    <DataField name="s" dataType="double" optype="continuous"/></DataDictionary>
    <Scorecard functionName="regression" initialScore="0.5" useReasonCodes="false">
    <MiningSchema><MiningField name="x" {treatment}/><MiningField name="s" usageType="target"/>
    </MiningSchema>{more}<Characteristics><Characteristic name="xScore">{"".join(attributes)}
    </Characteristic></Characteristics></Scorecard></PMML>"""


LOW, REST = simple("lessOrEqual", 18), "<True/>"
MIDDLE = joined("and", simple("greaterThan", 18), simple("lessThan", 30))
CASES = {
    "closed edges": (document([LOW, MIDDLE]), [18, 18.001, 30, None], [1, 2, NONE, NONE]),
    "the first wins": (document([simple("lessThan", 30), LOW, REST]), [5, 30, None], [1, 3, 3]),
    "a code": (
        document([joined("or", simple("equal", -9), simple("isMissing")), LOW, REST]),
        [-9, None, -9.5, -8, 19],
        [1, 1, 2, 2, 3],
    ),
    "surrogate": (document([joined("surrogate", LOW, REST), REST]), [None, 19], [1, 2]),
    "whole numbers": (
        document([LOW, simple("greaterOrEqual", 19)], "integer"),
        [18, 19],
        [1, 2],
    ),
    "replacement": (
        document([LOW, REST], treatment='missingValueReplacement="3"'),
        [None, 20],
        [1, 2],
    ),
    "a code for missing": (
        document([simple("isMissing"), LOW, REST], values='<Value value="99" property="missing"/>'),
        [99, 98],
        [1, 3],
    ),
    "valid interval": (
        document(
            [LOW, REST], values='<Interval closure="closedOpen" leftMargin="0" rightMargin="50"/>'
        ),
        [-1, 0, 49, 50],
        [NONE, 1, 2, NONE],
    ),
    "outliers": (
        document(
            [simple("isMissing"), REST],
            treatment='outliers="asMissingValues" lowValue="0" highValue="9"',
        ),
        [-1, 0, 9, 10],
        [1, 2, 2, 1],
    ),
    "sets": (
        document([among("isIn", 'a "b c"'), among("isNotIn", "d")], "string"),
        ["a", "b c", "z", "d", None],
        [1, 1, 2, NONE, NONE],
    ),
    "valid levels": (
        document([simple("equal", "a"), REST], "string", '<Value value="a"/><Value value="b"/>'),
        ["a", "b", "z", None],
        [1, 2, NONE, 2],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_it_scores_as_the_standard_says(case, tmp_path):
    text, values, wanted = CASES[case]
    (tmp_path / "card.pmml").write_text(text)
    scores = sd.import_card(tmp_path / "card.pmml").score(pd.DataFrame({"x": values}))
    np.testing.assert_array_equal(scores["score"], np.add(wanted, 0.5))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document([joined("and", LOW, simple("equal", 1, "s"))]), "'xScore'.*'x', 's' together"),
        (document([simple("equal", 1, "made")]), "'made' is not a DataField"),
        (document([simple("lessThan", "m")], "string"), "by its order"),
        (document([simple("lessThan", "ten")]), "'ten' is not a number"),
        (document([LOW]).replace(' partialScore="1"', ""), "attribute 1 has no fixed"),
        (document([LOW], more='<Targets><Target rescaleFactor="2"/></Targets>'), "Target"),
        (document([LOW]).replace("Scorecard", "TreeModel"), "'TreeModel'"),
        (document([LOW])[:-9], "not well-formed"),
        (document(["<a>" * 200 + "</a>" * 200]), "nested"),
        ('<!DOCTYPE PMML [<!ENTITY e "18">]>' + document([simple("equal", "&e;")]), "DOCTYPE"),
    ],
    ids=lambda value: value[:20],
)
def test_what_a_card_cannot_hold_is_refused(text, cause, tmp_path):
    (tmp_path / "card.pmml").write_text(text)
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.import_card(tmp_path / "card.pmml")


def test_its_reason_codes_come_with_it(tmp_path):
    text = document([LOW, MIDDLE, REST]).replace(
        '"xScore"', '"xScore" reasonCode="R1" baselineScore="3"'
    )
    (tmp_path / "card.pmml").write_text(
        text.replace('partialScore="1"', 'partialScore="1" reasonCode="R2"')
    )
    codes = sd.import_card(tmp_path / "card.pmml").project.reason_codes
    assert (codes.own("x"), codes.own("x", "(-inf, 18]")) == ("R1", "R2")

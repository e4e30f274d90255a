"""Files that are too large or too intricate to be a card."""

import pytest

import scoredesk as sd
from tests.io.cards.test_pmml import REST, among, document

ENTITY = '<!DOCTYPE PMML [<!ENTITY e "18">]>'
FILES = {
    "DOCTYPE": ("a.pmml", lambda: f"<!--{'>' * 300}-->{ENTITY}<PMML>&e;</PMML>"),
    "300,000 elements": ("a.pmml", lambda: f"<PMML>{'<a/>' * 300_000}</PMML>"),
    "1,000 characteristics": (
        "a.pmml",
        lambda: document([REST]).replace(
            "</Characteristics>", "<Characteristic/>" * 1000 + "</Characteristics>"
        ),
    ),
    "4,000 values": (
        "a.pmml",
        lambda: document(["<False/>"] * 3998 + [among("isIn", "a")], "string"),
    ),
    "500,000 cells": ("a.csv", lambda: "Variable,Bin,Points\n" + "x,a,1\n" * 200_000),
}


@pytest.mark.parametrize("cause", FILES)
def test_the_refusal_names_the_limit(cause, tmp_path):
    name, text = FILES[cause]
    (tmp_path / name).write_text(text())
    with pytest.raises(sd.ScoreDeskError, match=cause):
        sd.import_card(tmp_path / name)

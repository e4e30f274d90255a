"""Formulas that are valid but surely a slip are named, wherever they are typed."""

import warnings

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from tests.api.test_formulas import applicants


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    frame = applicants(1200)
    frame["used"] = [f"{at % 100}.5%" for at in range(len(frame))]
    frame["status"] = np.where(frame["bad"], "Charged Off", "Paid")
    frame["branch"] = np.where(frame["applied"] >= "2023-09-01", "Leeds", "York")
    path = tmp_path_factory.mktemp("slips") / "loans.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def project(file):
    with warnings.catch_warnings(action="ignore"):
        return sd.new_project(file, "bad", test_from="2023-09-01", special=[-9])


def said(edit, *arguments, **keywords):
    with warnings.catch_warnings(record=True, action="always") as caught:
        edit(*arguments, **keywords)
    return " ".join(str(one.message) for one in caught)


@pytest.mark.parametrize(
    ("formula", "notice"),
    [
        ("home IN ('rent', 'Famly')", "never 'Famly' in the rows that can be seen. Did you mean"),
        ("CASE home WHEN 'own' THEN 1 WHEN 'boat' THEN 2 ELSE 3 END", "'home' is never 'boat'"),
        ("loan > 9000 AND home <> 'rnet'", "Did you mean 'RENT'?"),
        ("loan > 9000 OR used > 80", "never reaches 80. For that many percent, write 0.8."),
        ("loan > 9000 OR used BETWEEN 0.5 AND 75", "write 0.75"),
    ],
)
def test_a_slip_is_named_in_a_variable_and_in_an_exclusion(project, formula, notice):
    assert notice in said(project.derive, "made", formula)
    if not formula.startswith("CASE"):
        assert notice in said(project.exclude_rows, formula)


@pytest.mark.parametrize(
    "formula",
    [
        "IF(home IN ('rent', 'Own'), 'tenant', 'other')",
        "used > 0.8 OR loan > 1000000",
        "100 * used > 80",
        "LEFT(postcode, 1) = 'a'",
        "RAW(home) = 'RENT'",
    ],
)
def test_a_sound_formula_is_left_alone(project, formula):
    assert said(project.derive, "made", formula) == ""


def test_a_level_of_the_sealed_rows_is_not_suggested(project):
    notice = said(project.derive, "made", "branch = 'Leds' OR loan > 9000")
    assert "never 'Leds'" in notice
    assert "Leeds" not in notice


def test_a_slip_in_the_target_is_named_on_every_way_in(project, file, capsys):
    bad, notice = "status IN ('Charged Off', 'Defualt')", "'status' is never 'Defualt'"
    assert notice in said(project.define_target, "outcome", bad)
    assert said(sd.new_project, file, "outcome", event_when=bad).count(notice) == 1
    assert main(["bin", str(file), "--target", "outcome", "--event-when", bad]) == 0
    assert notice in capsys.readouterr().err


@pytest.mark.parametrize("formula", ["used > 80%", "(used > 80%)", "used > 80 % AND loan > 1"])
def test_a_percent_sign_is_explained(project, formula):
    with pytest.raises(ScoreDeskError, match=r"as a fraction: 0\.8\."):
        project.derive("made", formula)


def test_an_edit_names_the_cross_and_the_exclusion_that_keep_their_numbers(project):
    made = project.derive("share", "loan / net_income").cross("share", "score", "both")
    made = made.exclude_rows("share > 2", "Stretched")
    assert "used by 'both', 'Stretched'" in said(made.derive, "share", "loan / net_income / 2")
    assert said(made.derive, "share", made.formulas["share"]) == ""


def test_a_variable_with_one_bin_is_not_crossed(project):
    with pytest.raises(ScoreDeskError, match="'loan' has only one bin"):
        project.set_cuts("loan", []).cross("loan", "score")


def test_the_report_says_which_raw_columns_scoring_needs(project, tmp_path):
    made = project.derive("share", "loan / net_income").derive("spare", "used * 2")
    with warnings.catch_warnings(action="ignore"):
        made.force_out(["spare", "used", "status"]).fit(force_in=["share"]).export(
            tmp_path / "r.html"
        )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "1,200 rows, 11 columns, and 2 derived" in page
    rows = page[page.index("Raw columns") :].split("</table>")[0].split("<tr")
    assert [">yes<" in row for row in rows[2:]] == [True, True, False]

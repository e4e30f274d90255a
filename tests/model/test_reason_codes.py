"""The codes and wording of reasons: how they rank, and how they are set and kept."""

import json

import pandas as pd
import pytest
from openpyxl import load_workbook

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from tests.exports.outputs import (
    ODD_WORDING,
    SHARED,
    applicants,
    expected,
    modelled,
    new_rows,
    plain_losses,
)
from tests.exports.reading import Page

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def coded():
    return modelled("whole points")


@pytest.fixture
def path(tmp_path):
    applicants().to_csv(tmp_path / "data.csv", index=False)
    sd.new_project(tmp_path / "data.csv", "bad").fit().save(tmp_path / "p.scoredesk")
    return str(tmp_path / "p.scoredesk")


@pytest.mark.parametrize("case", ["whole points", "decimal points", "higher is riskier"])
def test_reasons_rank_as_a_plain_count_of_each_codes_losses(case):
    rows, wordings, ties = new_rows(), {"07": "Too young", SHARED: ODD_WORDING}, 0
    for (_, row), lost in zip(
        expected(case, rows).iterrows(), plain_losses(case, rows), strict=True
    ):
        ties += len(set(lost.values())) < len(lost)
        wanted = [code for code, _ in lost.most_common(4)]
        assert list(row.filter(regex=r"reason_\d$").dropna()) == wanted
        assert list(row.filter(like="_text").dropna()) == [wordings.get(c, c) for c in wanted]
    assert ties > 5


def test_without_any_code_reasons_are_names_and_nothing_is_added(path):
    project = sd.open_project(path)
    plain = project.score(new_rows(), reasons=2)
    assert list(plain) == ["score", "probability", "reason_1", "reason_2"]
    assert set(plain.reason_1.dropna()) <= set(project.project.model.names)
    coded = project.set_reason_code("age", 7)
    assert list(coded.score(new_rows(), reasons=2)) == list(plain)
    assert coded.remove_reason_code("age").score(new_rows(), reasons=2).equals(plain)


def test_they_are_logged_and_kept_through_a_refit_a_rename_and_another_model(coded):
    project = coded.set_reason_code("burden", "B", "Large loan", reason="Legal")
    assert not project.out_of_date
    last = project.project.changes[-1]
    assert (last.variable, last.after, last.reason) == ("burden", "reason B: Large loan", "Legal")
    other = project.fit(name="Other").set_reason_code("burden", "X")
    other = other.rename_derived("burden", "load").fit()
    for model, code in ((other, "X"), (other.open_model(project.project.model_name), "B")):
        assert model.reason_codes.set_index("variable").code["load"] == code


def test_a_bins_code_lapses_with_its_bin_and_says_so(coded):
    moved = coded.set_cuts("age", [35, 60]).fit()
    with pytest.warns(UserWarning, match="reason code '07' is not given"):
        assert "07" not in moved.score(new_rows(), reasons=5).to_numpy()
    back = moved.set_cuts("age", [30, 60]).fit()
    assert "07" in back.score(new_rows(), reasons=5).to_numpy()


def test_a_wording_belongs_to_its_code(coded):
    table = coded.set_reason_code("home", wording="Commitments").reason_codes
    assert table.query("variable in ('home', 'debt')").wording.tolist() == ["Commitments"] * 2


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"name": "agee", "code": "A"}, "agee"),
        ({"name": "age", "code": "(none)"}, "for itself"),
        ({"name": "age", "code": "a\nb"}, "printable"),
        ({"name": "age", "wording": "x" * 251}, "250"),
        ({"name": "age", "code": "A", "bin": "old"}, "bin"),
        ({"name": "age", "wording": "Old", "bin": 2}, "code of its own"),
    ],
)
def test_bad_input_is_named(coded, given, said):
    with pytest.raises(ScoreDeskError, match=said):
        coded.set_reason_code(**given)


def test_the_reports_list_them_as_text(coded, tmp_path):
    project = coded.set_reason_code("burden", "=1+1")
    assert ODD_WORDING in Page(project.export(tmp_path / "r.html").path).text
    sheet = load_workbook(project.export(tmp_path / "r.xlsx").path)["Reason codes"]
    (cell,) = (cell for row in sheet.iter_rows() for cell in row if cell.value == "=1+1")
    assert cell.data_type == "s"


def test_the_command_sets_reads_and_scores(path, tmp_path, capsys):
    assert main(["reasons", path, "debt", "--code", "D", "--wording", "Debts, too high"]) == 0
    assert main(["reasons", path, "debt", "--bin", "(missing)", "--code", "M"]) == 0
    out, sheet = tmp_path / "scored.csv", tmp_path / "codes.csv"
    assert main(["score", path, str(tmp_path / "data.csv"), "-o", str(out), "--reasons"]) == 0
    scored = pd.read_csv(out)
    assert set(scored.query("reason_1 == 'D'").reason_1_text) == {"Debts, too high"}
    assert scored.query("reason_1 == 'M'").debt.isna().unique().tolist() == [True]
    table = sd.open_project(path).reason_codes
    table.to_csv(sheet, index=False)
    assert main(["reasons", path, "debt", "--remove"]) == 0
    capsys.readouterr()
    assert main(["reasons", path, "--read", str(sheet), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["reasons"] == table.to_dict("records")
    for lines, said in (
        ("age,A,Young\nhome,A,Rents", "Line 3"),
        ("age,A,Young\nage,B,Old", "gives this variable"),
        ("age,A,Young, too", "needs quotes"),
    ):
        sheet.write_text(f"Variable,Code,Wording\n{lines}")
        assert main(["reasons", path, "--read", str(sheet)]) == 2
        assert said in capsys.readouterr().err
    assert sd.open_project(path).reason_codes.equals(table)

"""A report as a validator wants it: named, signed, and with each bin's held-out figures."""

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.evaluation.calibration.scale import scale_table
from scoredesk.report.build import build_report
from scoredesk.sdk import Table
from tests.exports.reading import Page
from tests.modelling import loans

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FRAME = loans().assign(opened=pd.date_range("2020-01-01", periods=3000, freq="8h"))


@pytest.fixture
def project():
    dates = {"validation_from": "2021-07-01", "test_from": "2022-03-01"}
    return sd.new_project(FRAME, "bad", **dates).set_cuts("age", [30, 50]).fit()


def tables_of(project, name):
    report = build_report(project.project, project._dataset)
    (page,) = (part for section in report.sections for part in section.parts if part.title == name)
    found = (block for block in page.blocks if isinstance(block, Table))
    return {one.title: pd.DataFrame(one.values, columns=one.header) for one in found}


def test_each_bin_table_has_its_held_out_figures_once_they_are_open(project):
    title = "Test sample, out of time from 2022-03-01"
    sealed = tables_of(project, "age")
    assert "Validation sample, out of time from 2021-07-01" in sealed
    assert title not in sealed
    table = tables_of(project.open_test(), "age")[title].iloc[:3]
    later = FRAME[FRAME["opened"] >= "2022-03-01"]
    bad = later["bad"].groupby(np.searchsorted([30, 50], later["age"], "right"))
    goods, bads = (one / one.sum() for one in (bad.size() - bad.sum(), bad.sum()))
    assert table["Count"].tolist() == bad.size().tolist()
    assert table["Events"].tolist() == bad.sum().tolist()
    assert table["Event rate"].tolist() == pytest.approx(bad.mean().tolist())
    assert table["WoE"].tolist() == pytest.approx(np.log(goods / bads).tolist())
    assert table["IV"].sum() == pytest.approx(((goods - bads) * np.log(goods / bads)).sum())


def test_the_master_scale_has_even_decimals(project):
    graded = project.set_grades({"A": 0.0025, "B": 0.1, "C": None}).project
    ends = [row[-1] for row in scale_table(graded.grades, graded.scaling).rows]
    assert ends == ["0.25%", "10.00%", "100.00%"]


def test_the_details_are_saved_and_stay_text(tmp_path, project):
    path, page = tmp_path / "p.scoredesk", tmp_path / "report.html"
    project.set_document(title="Cars <b>2027</b>", sign_offs=[("Developer", "Risk team")]).save(
        path
    )
    flags = ["--version", "1.2", "--purpose", "New loans.", "--author", "=Risk"]
    assert main(["document", str(path), *flags]) == 0
    sd.open_project(path).export(page)
    text = Page(page).text
    for stated in ("Cars <b>2027</b>", "1.2", "New loans.", "=Risk", "Risk team", "Signature"):
        assert stated in text
    assert "<dt>Purpose</dt><dd>New loans.</dd>" in page.read_text("utf-8")
    assert "under 20, no discrimination; from 20," in text
    assert "up to 0.5, no discrimination; over 0.5," in text
    assert text.count("very poor") == text.partition("Customary ratings")[2].count("very poor") > 0

    assert main(["document", str(path), "--no-ratings", "--sign-off", ""]) == 0
    sd.open_project(path).export(page)
    assert not any(word in Page(page).text for word in ("very poor", "Joint scale", "Signature"))

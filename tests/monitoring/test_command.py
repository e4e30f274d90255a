"""`scoredesk monitor`, as a scheduler runs it, and its reports."""

import json
import re
import shlex

import openpyxl
import pytest

import scoredesk as sd
from scoredesk.cli import main
from tests.conftest import ROOT
from tests.monitoring.conftest import dated, later

ODD = "=<b>boat</b>"


def run(*arguments):
    return main(["monitor", *map(str, arguments)])


@pytest.fixture
def files(tmp_path):
    later(seed=1).to_csv(tmp_path / "calm.csv", index=False)
    moved = later(seed=2).assign(age=lambda frame: frame.age - 15)
    moved.loc[:99, "home"] = ODD
    moved.to_csv(tmp_path / "moved.csv", index=False)
    return tmp_path / "calm.csv", tmp_path / "moved.csv"


def test_the_exit_code(alone, files, capsys):
    calm, moved = files
    before = alone.read_bytes()
    assert run(alone, calm) == 0
    assert run(alone, moved, calm) == 3
    assert "PSI" in capsys.readouterr().out
    assert run(alone, moved, calm, "--latest") == 0
    assert run(alone, moved, "--fail-on=never") == 0
    assert run(alone, calm, "--by=file", "--limit=variable-psi=0.0001") == 0, "it could be chance"
    assert alone.read_bytes() == before
    capsys.readouterr()
    for wrong in (["absent.csv"], [], [calm, "--limit=power"], [calm, "-o=report.pdf"]):
        assert run(alone, *wrong) == 2
        out, error = capsys.readouterr()
        assert (out, error.count("\n")) == ("", 1)


def test_json_has_the_figures_of_python(alone, files, capsys):
    assert run(alone, *files, "--json") == 3
    record, found = json.loads(capsys.readouterr().out), sd.open_project(alone).monitor(files)
    assert (record["status"], record["metrics"]) == ("breach", found.metrics)
    assert [one["status"] for one in record["periods"]] == ["ok", "breach"]


def test_saved_files_and_limits_move_with_the_project(alone, files, tmp_path):
    limits = [f"--limit={name}=900%,9" for name in ("score-psi", "variable-psi", "calibration")]
    assert run(alone, files[1], *limits, "--by=year", "--save") == 0
    (tmp_path / "other").mkdir()
    for path in (alone, files[1]):
        path.rename(tmp_path / "other" / path.name)
    path = tmp_path / "other" / alone.name
    assert run(path) == 0
    assert list(sd.open_project(path).monitor().periods.index) == ["2024"]
    assert sd.open_project(path).changes.astype(str).stack().str.contains("breach from 9").any()


def test_the_reports_hold_the_figures_and_keep_text_as_text(alone, files, tmp_path):
    found = sd.open_project(alone).monitor(files)
    for name in ("report.html", "report.xlsx"):
        assert run(alone, *files, "-o", tmp_path / name) == 3
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{found.metrics['gini_low']:.4f}" in page
    assert "&lt;b&gt;boat" in page
    assert "<b>" not in page
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert not [c for sheet in book for row in sheet for c in row if c.data_type == "f"]
    header, *rows = book["Every bin"].values
    shares = [row[header.index("Share")] for row in rows if row[0] != "All periods"]
    assert shares == pytest.approx(found.bins["share"].tolist())


def test_a_report_never_replaces_a_monitored_workbook(alone, tmp_path, capsys):
    later(50).to_excel(path := tmp_path / "new.xlsx", index=False)
    before = path.read_bytes()
    assert run(alone, path, "-o", path) == 2
    assert "is a data file" in capsys.readouterr().err
    assert path.read_bytes() == before


@pytest.mark.parametrize("target", ["bad", "income", "home"])
def test_any_model_is_reported_on_any_rows(target, tmp_path):
    project, rows = sd.new_project(dated(), target).fit(), later(400)
    one_class = rows[rows[target] == rows[target][0]]
    early = rows.assign(**{target: rows[target].where(rows.index < 150)})
    for at, data in enumerate((rows[:1], one_class, early, rows.drop(columns=target))):
        found = project.monitor(data, by="quarter")
        path = tmp_path / f"report{('.html', '.xlsx')[at % 2]}"
        found.export(path)
        assert found.periods["rows"].sum() == len(data)
        assert path.suffix == ".xlsx" or "nan" not in path.read_text(encoding="utf-8")


def test_the_manual(card, tmp_path, monkeypatch, doc_examples):
    monkeypatch.chdir(tmp_path)
    card.save("loans.scoredesk")
    later().to_csv("2024.csv", index=False)
    (tmp_path / "2024-parts").mkdir()
    later().to_parquet("2024-parts/part-0.parquet")
    page = (ROOT / "docs" / "monitoring.md").read_text(encoding="utf-8")
    for line in re.findall(r"^scoredesk monitor (.*)", page, re.MULTILINE):
        if "://" not in line:  # the manual's server is made up, and must not be called
            assert run(*shlex.split(line)) == 0
    exec(*doc_examples("monitoring.md"), {})
    limits = sd.open_project("loans.scoredesk").project.monitoring.limits
    assert (limits.score_psi.breach, limits.variable_psi.breach) == (0.15, 0.4)

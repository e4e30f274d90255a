"""Scoring files and frames, through the command line and the Python API."""

import csv
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import Cancelled
from scoredesk.io.new_rows import batches
from scoredesk.io.project_file import load_project
from scoredesk.jobs.score import score_file
from scoredesk.model.card import current_card
from scoredesk.model.scoring import ScoreColumns
from scoredesk.project import settings
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import ColumnType
from tests.modelling import loans, save_project, saved


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("project"), loans())


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "_BLOCK", 300)
    monkeypatch.setattr(batches, "_BATCH_CELLS", 1)


def scores_of(path, frame):
    return current_card(load_project(path)).score(frame).total.tolist()


def score_text(path, folder, text, *flags, encoding="utf-8"):
    (folder / "in.csv").write_bytes(text.encode(encoding))
    status = main(
        ["score", str(path), str(folder / "in.csv"), "-o", str(folder / "out.csv"), *flags]
    )
    return (folder / "out.csv").read_text("utf-8-sig") if status == 0 else status


def column(text, name, separator=","):
    return [row[name] for row in csv.DictReader(text.splitlines(True), delimiter=separator)]


def test_every_row_and_cell_is_kept_as_written(path, tmp_path):
    lines = [
        "id,age,debt,home,note,note",
        "007,30.0,30.0%,own,NA,1e3",
        '07,61,N/A,rent,"a, ""b""",=1+1',
        ",,,,,",
        "Total,45,0.250,owner's flat, x ,",
    ]
    out = score_text(path, tmp_path, "\n".join(lines) + "\n")
    assert [line.rsplit(",", 2)[0] for line in out.splitlines()] == lines
    frame = pd.DataFrame(
        {
            "age": [30, 61, None, 45],
            "debt": [0.3, None, None, 0.25],
            "home": ["own", "rent", None, "owner's flat"],
        }
    )
    assert list(map(int, column(out, "score"))) == scores_of(path, frame)


@pytest.mark.parametrize("source", ["in.csv", "in.csv.gz", "in.parquet", "in.xlsx"])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_any_format_in_batches_gives_the_same_rows(path, tmp_path, small_batches, source, output):
    frame = loans(2100, 1).assign(code=["0" + str(at) for at in range(2100)])
    write = {"parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(source[3:], frame.to_csv)
    write(tmp_path / source, index=False)
    assert sd.open_project(path).score_file(tmp_path / source, tmp_path / output).rows == 2100
    out = sd.read_table(tmp_path / output)
    pd.testing.assert_frame_equal(out.iloc[:, :-2], frame)
    assert out.score.tolist() == scores_of(path, frame)


def test_parquet_types_are_kept_and_text_numbers_become_numbers(path, tmp_path):
    table = pa.table(
        {
            "age": pa.array([30, None], pa.int8()),
            "debt": pa.array([0.25, 0.5], pa.float32()),
            "home": pa.array(["own", None]).dictionary_encode(),
            "id": [2**62 + 1, 2],
            "tags": [["a"], []],
            "at": pa.array([0, 1500], pa.timestamp("ms", "UTC")),
        }
    )
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    project = sd.open_project(path)
    project.score_file(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet", columns=table.column_names) == table
    project.score_file(tmp_path / "in.parquet", tmp_path / "out.csv")
    project.score_file(tmp_path / "out.csv", tmp_path / "again.parquet")
    again = pyarrow.parquet.read_table(tmp_path / "again.parquet").to_pydict()
    assert (again["age"], again["id"]) == ([30, None], [str(2**62 + 1), "2"])
    assert again["score"] == again["score_2"]


def test_rows_of_several_lines_and_short_rows_after_regular_ones(path, tmp_path, small_batches):
    rows = ["30,0.2,own,plain"] * 40 + ['31,0.2,own,"two\nlines"', "32,0.2,own"] * 20
    out = score_text(path, tmp_path, "\n".join(["age,debt,home,note", *rows]))
    assert column(out, "note") == ["plain"] * 40 + ["two\nlines", ""] * 20


def test_a_legacy_encoding_with_decimal_commas(path, tmp_path):
    text = (
        "Report\n\nage;debt;home;名称\n"
        + "30;0,250;own;北京市朝阳区\n61;1.250,75;rent;上海市浦东新区\n" * 9
    )
    out = score_text(path, tmp_path, text, encoding="gbk")
    frame = pd.DataFrame({"age": [30, 61], "debt": [0.25, 1250.75], "home": ["own", "rent"]})
    assert list(map(int, column(out, "score", ";")[:2])) == scores_of(path, frame)
    assert column(out, "名称", ";")[0] == "北京市朝阳区"
    assert column(out, "probability", ";")[0].startswith("0,")


def test_one_applicant_alone_scores_as_in_a_batch(path, tmp_path):
    rows = ["30,,own", "70,0.9,RENT", "unknown,1,", "45,0.3,12"]
    together = column(score_text(path, tmp_path, "\n".join(["age,debt,home", *rows])), "score")
    alone = [
        column(score_text(path, tmp_path, f"age,debt,home\n{row}"), "score")[0] for row in rows
    ]
    assert alone == together


def test_a_file_of_one_column_keeps_its_blank_lines(tmp_path):
    path = saved(tmp_path, loans()[["debt", "bad"]])
    assert column(score_text(path, tmp_path, "debt\n0.1\n\n0.9\n"), "debt") == ["0.1", "", "0.9"]


def test_unseen_and_newly_missing_values_are_counted(path, tmp_path, capsys, small_batches):
    rows = ["30,,boat", ",0.2,boat", "old,0.2, RENT "] * 30
    out = score_text(path, tmp_path, "\n".join(["age,debt,home", *rows]), "--points")
    assert sorted(capsys.readouterr().err.splitlines()[:-1]) == [
        "'age': 60 rows have a blank, which no training row had; scored as neutral.",
        "'age': read 30 cells with no number as blank, such as 'old'.",
        "'home': 60 rows have an unseen value, such as 'boat'; scored as neutral.",
        "'home': read 30 cells as a known level spelled differently, such as ' RENT '.",
    ]
    card = sd.open_project(path).card.set_index(["variable", "bin"]).points["home"]
    assert column(out, "points_home")[:3] == [str(card[at]) for at in ["(unseen)"] * 2 + ["rent"]]


def test_codes_and_numbered_categories_keep_their_identity(tmp_path):
    frame = loans()
    frame["code"] = frame.pop("home").map({"own": "007", "rent": "07", "owner's flat": "7"})
    frame["band"] = frame.pop("age") // 20
    path = saved(tmp_path, frame)
    save_project(settings.set_type(load_project(path), "band", ColumnType.CATEGORY), path)
    sd.open_project(path).fit().save()
    out = score_text(path, tmp_path, "debt,code,band\n0.2,07,1.0\n0.2,7,3\n0.2,0007,NA\n")
    new = pd.DataFrame({"debt": 0.2, "code": ["07", "7", "other"], "band": [1, 3, None]})
    assert list(map(int, column(out, "score"))) == scores_of(path, new)


def test_points_reasons_and_decisions(path):
    frame = loans(200, 1).set_axis([40, 7, 7, 12] * 50)
    scored = (
        sd.open_project(path).fit(cutoff=520).score(frame, points=True, reasons=2, decision=True)
    )
    assert scored.index.equals(frame.index)
    assert scored.score.tolist() == scores_of(path, frame)
    assert scored.filter(like="points_").sum(axis=1).tolist() == scored.score.tolist()
    assert ((scored.decision == "approve") == (scored.score >= 520)).all()
    assert set(scored.reason_1.dropna()) == {"age", "debt", "home"}
    with pytest.warns(UserWarning, match="1 row has an unseen value"):
        sd.open_project(path).score(frame[:1].assign(home="boat"))


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("age,home\n30,own\n", [], "needs 'debt'"),
        ("age,debt,home\n" + "30,1,own\n" * 200 + "30,1,own,extra\n", [], "line 202 has 4 values"),
        ("age,debt,home\n30,1,own\n", ["--decision"], "needs a cut-off"),
        ("age,debt,home\n30,1,own\n", ["-o", "out.xlsx"], "must end in .csv"),
        ("age,debt,home\n30,1,own\n", ["-o", "in.csv"], "is the file to score"),
        ("age,debt,home\n30,1,own\n", ["--encoding", "nope"], "encoding"),
        ("", [], "empty"),
    ],
)
def test_a_mistake_is_one_line_and_loses_nothing(
    path, tmp_path, capsys, monkeypatch, text, flags, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.csv").write_text("earlier")
    assert score_text(path, tmp_path, text, *flags) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {
        "in.csv": text,
        "out.csv": "earlier",
    }


def test_a_header_alone_gives_a_header(path, tmp_path):
    assert score_text(path, tmp_path, "age,debt,home\n") == "age,debt,home,score,probability\n"


def test_cancelling_leaves_no_file(path, tmp_path):
    def cancel(done, total):
        raise Cancelled

    data, output = path.with_name("data.csv"), tmp_path / "out.parquet"
    with pytest.raises(Cancelled):
        score_file(load_project(path), data, output, ScoreColumns(), ReadOptions(), cancel)
    assert not list(tmp_path.iterdir())


def test_an_out_of_date_model_is_refused(path, tmp_path, capsys):
    stale = tmp_path / "stale.scoredesk"
    save_project(settings.set_included(load_project(path), ["age"], False), stale)
    assert score_text(stale, tmp_path, "age,debt,home\n30,1,own\n") == 2
    assert "out of date" in capsys.readouterr().err


def test_fit_keeps_its_settings_and_scoring_needs_no_data(tmp_path, capsys):
    path = saved(tmp_path, loans(), with_model=False)
    assert main(["fit", str(path), "--pdo", "40", "--force-in", "debt", "--force-out", "home"]) == 0
    assert "Left out by the analyst." in capsys.readouterr().out
    assert main(["fit", str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["scaling"]["pdo"] == 40
    assert [one["name"] for one in printed["variables"]] == ["debt", "age"]
    assert main(["score", str(path), str(tmp_path / "data.csv"), "--psi"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split() == ["Score", "stable", "0.0000"]
    (tmp_path / "data.csv").unlink()
    lowest = sum(one["bins"][0]["points"] for one in printed["variables"])
    assert column(score_text(path, tmp_path, "age,debt\n0,0\n"), "score") == [str(int(lowest))]


@pytest.mark.parametrize(
    ("target", "added"),
    [
        ("age", ["prediction"]),
        (
            "home",
            ["prediction", *(f"probability_{one}" for one in ("own", "owner's flat", "rent"))],
        ),
    ],
)
def test_other_kinds_fit_and_score(tmp_path, target, added):
    path = saved(tmp_path, loans(), target, with_model=False)
    assert main(["fit", str(path)]) == main(["fit", str(path), "--json"]) == 0
    project = sd.open_project(path)
    assert list(project.score_file(tmp_path / "data.csv", tmp_path / "out.csv").columns) == added
    out, expected = sd.read_table(tmp_path / "out.csv"), project.score(loans())
    assert out.prediction.tolist() == expected.prediction.tolist()
    assert np.isfinite(project.coefficients.iloc[:, 0]).all()


def test_the_tables_of_a_saved_project(path):
    project = sd.open_project(path)
    assert project.selection.status["noise"] != "selected"
    assert (project.coefficients.coefficient[["age", "debt", "home"]] < 0).all()
    assert project.bands().rows.sum() == 3000
    assert project.cutoffs().approval_rate.iloc[0] == 1
    assert project.stability(loans()).psi.tolist() == [0] * 4

"""Amounts, classes, and all that a card gives beside its score, each really run."""

import runpy

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports import sql_query, sql_results
from scoredesk.exports.formats import DIALECTS
from scoredesk.exports.pmml_reader import pmml_runner
from scoredesk.jobs import export_code
from tests.exports.cards import run_alone
from tests.exports.outputs import (
    CARDS,
    CLASSES,
    REGRESSIONS,
    applicants,
    asked,
    assert_same,
    expected,
    modelled,
    new_rows,
    on_duckdb,
    on_sqlite,
    query_of,
    written,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
every_case = pytest.mark.parametrize("case", [*CARDS, *REGRESSIONS])


@every_case
@pytest.mark.parametrize(("dialect", "run"), [("sqlite", on_sqlite), ("duckdb", on_duckdb)])
def test_the_query_adds_the_columns_of_a_scored_file_and_no_other(case, dialect, run, tmp_path):
    rows = new_rows().drop(columns="Score") if case == "inherited" else new_rows()
    found, wanted = run(query_of(case, tmp_path, dialect), rows), expected(case, rows)
    renamed = {"probability_high": "probability_high_2"}
    renamed |= {"score": "score_2"} if "Score" in rows else {}
    assert list(found) == [*rows, *wanted.rename(columns=renamed)]
    assert_same(found.iloc[:, len(rows.columns) :], wanted)


def test_the_cases_hold_what_they_are_meant_to_try():
    for case in CARDS:
        scored, project = expected(case, new_rows()), modelled(case).project
        assert scored.grade.nunique() > 2
        assert (scored.score == project.policy.cutoff).any()
        assert scored.score.isna().any() == (case == "inherited")
    assert modelled("joint").project.model.joint
    # An unseen level scores as the worst bin, and the WoE that was set by hand is the one used.
    project = modelled("whole points")
    points = project.score(new_rows(), points=True).points_home
    assert set(points[new_rows().home == "boat"]) == {points.min()}
    assert (
        project.project.model.terms[project.project.model.names.index("age")].encoding[1] == -0.25
    )


@pytest.mark.parametrize("case", ["higher is riskier", "inherited", "share", "classes"])
def test_every_other_dialect_passes_its_check(case, tmp_path):
    for dialect in list(DIALECTS)[2:]:
        assert "matched the" in query_of(case, tmp_path, dialect).replace("\n--   ", " ")


@pytest.mark.parametrize("one", ["probability", "grade", "decision", "points", "reasons"])
def test_each_column_comes_only_when_asked_for(one, tmp_path):
    rows, wish = new_rows(), {one: 1 if one == "reasons" else True}
    query = written("whole points", tmp_path / "q.sql", **wish).read_text("utf-8")
    wanted = expected("whole points", rows)
    start = "reason_1" if one == "reasons" else one
    wanted = wanted[[name for name in wanted if name.startswith(("score", start))]]
    assert_same(on_sqlite(query, rows).iloc[:, len(rows.columns) :], wanted)


def test_more_values_than_a_function_of_sqlite_takes(tmp_path, monkeypatch):
    for module in (sql_query, sql_results):
        monkeypatch.setattr(module, "MOST_ARGUMENTS", 2)
    rows = new_rows()
    found = on_sqlite(query_of("whole points", tmp_path, "sqlite"), rows)
    assert_same(found.iloc[:, len(rows.columns) :], expected("whole points", rows))


def test_a_row_that_cannot_be_read_gets_nothing_that_hangs_on_its_score(tmp_path):
    rows = new_rows()[:2].astype(str).assign(debt=["0.2", "2 or so"], age=["4x", "40"])
    for case in ("whole points", *REGRESSIONS):
        found = on_sqlite(query_of(case, tmp_path, "sqlite"), rows).iloc[:, len(rows.columns) :]
        assert found.filter(regex="^(?!points_)").isna().all(axis=None)
        if case == "whole points":
            assert found.points_burden.isna().tolist() == [True, False]


@pytest.mark.parametrize("case", CARDS)
def test_the_module_of_a_card(case, tmp_path):
    module, rows = runpy.run_path(str(written(case, tmp_path / "card.py"))), new_rows()
    wanted = expected(case, rows).dropna(subset="score")
    records = rows.loc[wanted.index].to_dict("records")
    for name in ("score", "grade", "decision"):
        assert list(map(module[name], records)) == wanted[name].tolist()
    for function, pattern in (("reasons", r"reason_\d$"), ("reason_texts", "_text")):
        lines = [list(line.dropna()) for _, line in wanted.filter(regex=pattern).iterrows()]
        assert [module[function](row, 4) for row in records] == lines


@pytest.mark.parametrize("case", [*REGRESSIONS, "whole points"])
def test_the_module_as_a_script(case, tmp_path):
    rows = new_rows()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    found = pd.DataFrame(run_alone(written(case, tmp_path / "m.py"), tmp_path / "rows.csv"))
    wanted = expected(case, rows).filter(regex="^(?!points_|reason_)")
    assert list(found) == [*rows, *wanted]
    assert_same(found[list(wanted)], wanted)


@every_case
def test_the_pmml(case, tmp_path):
    rows = new_rows().astype({"noise": float, "Score": float})
    wanted = expected(case, rows).filter(regex="^(?!points_)")
    run = pmml_runner(written(case, tmp_path / "m.pmml").read_text("utf-8"))
    assert_same(pd.DataFrame(dict(enumerate(run(rows, list(wanted))))), wanted)


def test_an_amount_is_the_least_squares_fit_on_the_bins_means(tmp_path):
    frame = applicants().assign(bad=lambda rows: rows.age * 2.0 + rows.pop("bad") * 30)
    project = sd.new_project(frame[["age", "home", "bad"]], "bad", split="100/0")
    project = project.set_cuts("age", [30, 60]).fit(force_in=["age", "home"])
    bins = project.bin_labels(frame)
    means = [frame.bad.groupby(bins[name], observed=True).transform("mean") for name in bins]
    design = np.column_stack([np.ones(len(frame)), *means])
    query = project.export(tmp_path / "q.sql").path.read_text()
    fitted = design @ np.linalg.lstsq(design, frame.bad)[0]
    assert on_sqlite(query, frame).prediction.to_numpy() == pytest.approx(fitted, rel=1e-9)


@pytest.mark.parametrize(
    ("case", "name", "right", "wrong", "output"),
    [
        ("whole points", "q.sql", "w11_score >=", "w11_score >", "grade"),
        ("whole points", "q.sql", "'approve'", "'decline'", "decision"),
        ("whole points", "q.sql", "1 / (1 + EXP", "1 / (1.000001 + EXP", "probability"),
        ("whole points", "q.sql", "MAX(", "MIN(", "reason_1"),
        ("whole points", "q.sql", "Too young", "Too old", "reason_1_text"),
        ("decimal points", "m.py", "safety >=", "safety >", "grade"),
        ("whole points", "m.py", "-lost[code])", "(-lost[code], code))", "reason_."),
        ("higher is riskier", "m.pmml", '"lessOrEqual"', '"lessThan"', "grade"),
        ("higher is riskier", "m.pmml", "pointsAbove", "pointsBelow", "reason_1"),
        ("share", "m.pmml", '"logit"', '"none"', "prediction"),
        ("amount", "m.py", "values(), INTERCEPT)", "values(), INTERCEPT + 1e-4)", "prediction"),
        ("classes", "q.sql", "MAX(", "MIN(", "prediction"),
    ],
)
def test_a_fault_in_any_output_stops_the_export(
    case, name, right, wrong, output, tmp_path, monkeypatch
):
    for writer in ("write_sql", "write_python", "write_pmml"):
        write = getattr(export_code, writer)
        monkeypatch.setattr(export_code, writer, lambda *a, f=write: f(*a).replace(right, wrong))
    with pytest.raises(ScoreDeskError, match=f"Nothing was exported: .* {output}"):
        written(case, tmp_path / name, **(asked(case) if name == "q.sql" else {}))
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("case", "name", "wish", "said"),
    [
        ("amount", "q.sql", {"probability": True}, "amount gives no probability"),
        ("inherited", "q.sql", {"probability": True}, "does not say what odds"),
        ("classes", "q.sql", {"reasons": 2}, "need a binary target"),
        ("joint", "q.sql", {"reasons": -1}, "0 or more"),
        ("joint", "m.py", {"grade": True}, "only of the sql format"),
    ],
)
def test_what_a_model_cannot_give_is_refused(case, name, wish, said, tmp_path):
    with pytest.raises(ScoreDeskError, match=said):
        written(case, tmp_path / name, **wish)


def test_the_command_without_the_data(tmp_path, capsys):
    data, path, out = (tmp_path / name for name in ("d.csv", "p.scoredesk", "q.sql"))
    frame = applicants().drop(columns="Score")
    frame.assign(bad=np.take(CLASSES[:3], frame.age // 30)).to_csv(data, index=False)
    project = sd.new_project(data, "bad").fit(force_in=["age"])
    project.save(path)
    data.unlink()
    assert main(["export", str(path), "-o", str(out), "--probability"]) == 0
    assert "Every prediction and probability matched" in capsys.readouterr().out
    found = on_sqlite(out.read_text("utf-8"), frame)
    assert_same(found.iloc[:, len(frame.columns) :], project.score(frame))
    assert main(["export", str(path), "-o", str(out), "--grade"]) == 2

"""The exports on a data file's own cells."""

import re
import runpy
from dataclasses import replace
from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from openpyxl import load_workbook

from scoredesk.cli import main
from scoredesk.core.codes import CodeRange
from scoredesk.core.samples import Split, SplitBy
from scoredesk.exports.formats import DIALECTS, FORMATS, Request
from scoredesk.io.sources import open_source
from scoredesk.jobs import export_code as exporting
from scoredesk.jobs.export import export
from scoredesk.model.card import current_card
from scoredesk.project.read_options import ReadOptions
from tests.exports.cards import exported, run_alone
from tests.exports.loans import scores_by_sqlite
from tests.exports.runners import pmml_runner, python_runner, sql_runner
from tests.modelling import binned, by_hand, fit, loans


def on_file(path, target="bad", options=None, **setup):
    table, source = open_source(path, options or ReadOptions())
    project, dataset = binned(table.frame, target, source=source, **setup)
    return fit(project, dataset, entry=1, stay=1, min_strength=0), dataset


def on_duckdb(query, rows):
    return duckdb.query_df(rows, "applicants", query).df()["score"].tolist()


def by_module(path, rows):
    return list(map(runpy.run_path(str(path))["score"], rows.to_dict("records")))


def by_each(case, rows, folder):
    """The scores of `rows` by SQLite, DuckDB, the module and the PMML, which must agree."""
    found = scores_by_sqlite(exported(folder, *case, "sql"), rows)
    assert on_duckdb(exported(folder, *case, "sql", dialect="duckdb").read_text(), rows) == found
    assert by_module(exported(folder, *case, "python"), rows) == found
    document = exported(folder, *case, "pmml").read_text(encoding="utf-8")
    assert pmml_runner(document)(rows).tolist() == found
    return found


def own_scores(case):
    project, dataset = case
    return current_card(project).score(dataset.frame).total.tolist()


def test_the_untouched_file_scores_in_sqlite(messy):
    assert len(set(messy.scores)) > 100
    assert scores_by_sqlite(messy.export("card.sql"), messy.cells) == messy.scores


def test_the_untouched_file_scores_in_the_module(messy):
    module = messy.export("card.py")
    assert [int(row["score"]) for row in run_alone(module, messy.data)] == messy.scores
    # The defaults of pandas would turn the level NA into a blank.
    typed = pd.read_csv(messy.data, keep_default_na=False, na_values=["", "N/A", "?"])
    assert by_module(module, typed) == messy.scores


def test_the_untouched_file_scores_in_the_pmml(messy):
    run = pmml_runner(messy.export("card.pmml").read_text(encoding="utf-8"))
    assert run(messy.cells).tolist() == messy.scores


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_is_ascii_and_reads_both_text_and_numbers(generated, dialect):
    query = generated.query(dialect)
    # Only PostgreSQL can escape a name.
    assert (query if dialect == "postgres" else query.replace("Schuld €", "")).isascii()
    run = sql_runner(query, dialect)
    for rows in (generated.cells, generated.with_clean_numbers):
        named = rows.rename(columns=str.strip) if dialect == "mysql" else rows
        assert run(named).tolist() == generated.scores


@pytest.mark.parametrize("flags", [[], ["--clean-numbers"]])
def test_a_table_of_clean_numbers_scores_with_or_without_the_option(messy, flags):
    rows = messy.with_clean_numbers
    query = messy.export("card.sql", *flags)
    assert ("REPLACE" in query.read_text(encoding="utf-8")) != bool(flags)
    assert scores_by_sqlite(query, rows) == messy.scores
    assert by_module(messy.export("card.py", *flags), rows) == messy.scores


def test_pmml_for_clean_numbers_declares_numbers(generated):
    document = generated.export("card.pmml", "--clean-numbers").read_text(encoding="utf-8")
    assert '<DataField name="use" optype="continuous" dataType="double">' in document
    assert pmml_runner(document)(generated.with_clean_numbers).tolist() == generated.scores


@pytest.mark.parametrize(
    ("name", "cell"), [("use", "$5"), ("age ", "1,200"), ("Schuld €", "0.837")]
)
def test_a_number_written_in_a_new_way_gets_no_score_rather_than_a_wrong_one(generated, name, cell):
    rows = generated.cells.iloc[:2].copy()
    rows.loc[0, name] = cell
    wanted = pytest.approx([np.nan, generated.scores[1]], nan_ok=True)
    assert scores_by_sqlite(generated.export("card.sql"), rows) == wanted
    assert pmml_runner(generated.export("card.pmml").read_text(encoding="utf-8"))(rows) == wanted
    with pytest.raises(ValueError, match=name.strip()):
        by_module(generated.export("card.py"), rows)


def test_ranges_and_words_among_numbers_have_their_own_points(generated):
    (bureau,) = (one for one in generated.card.characteristics if one.name == "bureau")
    assert set(bureau.bins.special) == {CodeRange(9997, 9999), "No hit"}
    points = dict(zip(bureau.bins.special, np.take(bureau.points, bureau.bins.homes), strict=False))
    score = runpy.run_path(str(generated.export("card.py")))["points"]
    row = generated.cells.iloc[0].to_dict()
    found = [score(row | {"bureau": cell})["bureau"] for cell in (9997, "9999", " no HIT", 9999.5)]
    in_range, top = points[CodeRange(9997, 9999)], bureau.points[bureau.bins.regular - 1]
    assert found == [in_range, in_range, points["No hit"], top]


def test_the_workbooks_test_rows_prove_the_query(generated):
    header, *lines = load_workbook(generated.export("card.xlsx"))["Test rows"].values
    cases = pd.DataFrame(lines, columns=header, dtype=object)
    assert {"No hit", 9997, 9999} <= set(cases["bureau"])
    found = scores_by_sqlite(generated.export("card.sql"), cases.infer_objects())
    assert found == cases["Expected score"].tolist()


def test_the_workbook_holds_the_woe_used_for_a_thin_bin(generated):
    (income,) = (one.term for one in generated.card.characteristics if one.name == "income")
    blank = income.bins.missing_bin
    used, observed = income.tally.encoding[blank], income.tally.woe[blank]
    assert used != pytest.approx(observed)
    book = load_workbook(generated.export("card.xlsx"))
    for sheet in ("Scorecard", "All bins"):
        assert pytest.approx(used) in [cell for row in book[sheet].values for cell in row]


def test_a_column_with_both_decimal_marks(tmp_path):
    frame = loans(900).fillna(0.25)
    cells = frame.assign(debt=frame.debt.map("{:.2f}".format))
    cells.loc[::3, "debt"] = cells.debt.str.replace(".", ",")
    cells.to_csv(tmp_path / "data.csv", index=False)
    case = on_file(tmp_path / "data.csv", options=ReadOptions(decimal="."))
    assert case[0].data.schema["debt"].either_mark
    assert by_each(case, cells, tmp_path) == own_scores(case)


def test_numbers_with_wide_digits_and_other_padding(tmp_path):
    frame = loans(900)
    cells = frame.assign(age=frame.age.astype(str))
    cells.loc[::3, "age"] = cells.age + "\u00a0"
    cells.loc[1::3, "age"] = cells.age.str.replace("3", "３")
    cells.to_csv(tmp_path / "data.csv", index=False)
    case = on_file(tmp_path / "data.csv")
    assert by_each(case, cells, tmp_path) == own_scores(case)
    assert "'45" not in exported(tmp_path, *case, "python").read_text(encoding="utf-8")


@pytest.mark.parametrize("seed", range(6))
def test_cells_in_any_format_score_as_in_scoredesk_or_not_at_all(tmp_path, seed):
    """Trained on one way of writing; then given new numbers in that way, and every other text."""
    random = np.random.default_rng(seed)
    forms = ["{}", "${}", "{} €", "EUR {}", "{}%", "{} %", "kr. {}"]
    negatives, marks = ["-{}", "({})", "{}-", "−{}"], [",.", ".,", " ,", "'.", "\u00a0,"]

    def written(numbers, form, negative, mark):
        sizes = (
            form.format(f"{abs(x):,.2f}".translate(str.maketrans(",.", mark))) for x in numbers
        )
        return [negative.format(s) if x < 0 else s for x, s in zip(numbers, sizes, strict=True)]

    way = [
        options[(seed + at) % len(options)] for at, options in enumerate((forms, negatives, marks))
    ]
    amounts = random.normal(0, 3000, 700)
    bad = (random.random(700) < 1 / (1 + np.exp(amounts / 1500))).astype(int)
    pd.DataFrame({"x": written(amounts, *way), "bad": bad}).to_csv(tmp_path / "d.csv", index=False)
    project, _ = case = on_file(tmp_path / "d.csv")
    card, same_way = current_card(project), written(random.normal(0, 3000, 50), *way)
    others = [
        cell for other in product(forms, negatives, marks) for cell in written([-2345.5, 7], *other)
    ]
    damaged = ["12,50", "12'50", "5 5", "5\u00a05", "1.2.3", "<1", "none", "true", " "]
    rows = pd.DataFrame({"x": [*same_way, *others, *damaged]})
    rule = project.data.input_rule("x", card.characteristics[0].bins)
    wanted = card.score(rows.map(rule.read).astype(float)).total
    runs = [
        sql_runner(exported(tmp_path, *case, "sql", dialect=d).read_text(), d) for d in DIALECTS
    ]
    runs.append(python_runner(exported(tmp_path, *case, "python").read_text(encoding="utf-8")))
    runs.append(pmml_runner(exported(tmp_path, *case, "pmml").read_text(encoding="utf-8")))
    for run in runs:
        found = run(rows)
        assert found[:50].tolist() == wanted[:50].tolist()
        assert rows.x[(found != wanted) & ~np.isnan(found)].tolist() == []


def test_labelled_codes_score_as_codes_or_as_labels(tmp_path):
    frame, labels = loans(900), {1: "own", 2: "rent", 3: "owner's flat"}
    coded = frame.assign(home=frame.home.map({label: code for code, label in labels.items()}))
    pyreadstat.write_sav(coded, tmp_path / "data.sav", variable_value_labels={"home": labels})
    case = on_file(tmp_path / "data.sav")
    assert by_each(case, coded, tmp_path) == by_each(case, frame, tmp_path) == own_scores(case)


def test_a_32_bit_float_falls_on_the_cards_side_of_a_cut(tmp_path):
    frame = pd.DataFrame({"x": [0.6, 0.7, 0.8] * 100})
    frame["bad"] = (frame.index % 10 < np.where(frame.x < 0.7, 2, 6)).astype(int)
    project, dataset = binned(frame)
    case = fit(by_hand(project, dataset, "x", cuts=(0.7,)), dataset), dataset
    short = frame.astype(np.float32)
    query = exported(tmp_path, *case, "sql", dialect="duckdb").read_text()
    score = runpy.run_path(str(exported(tmp_path, *case, "python")))["score"]
    assert on_duckdb(query, short) == own_scores(case)
    assert [score({"x": value}) for value in short.x.to_numpy()] == own_scores(case)


def with_a_sealed_spelling(folder):
    frame = loans(900).astype({"age": object}).assign(part=["train", "train", "test"] * 300)
    renters = frame.index[frame.home == "rent"]
    sealed, opened = (renters[frame.part[renters] == part] for part in ("test", "train"))
    frame.loc[sealed[:2], "home"] = ["Rent.", "rEnT"]
    frame.loc[sealed[2], "age"] = "4321x"
    frame.loc[opened[frame.home[opened] == "rent"][0], "home"] = "ｒent"
    frame.to_csv(folder / "data.csv", index=False)
    split = Split(SplitBy.COLUMN, column="part", test_values=("test",))
    return on_file(folder / "data.csv", split=split)


@pytest.mark.parametrize("kind", ["sql", "python", "pmml"])
def test_a_spelling_that_only_sealed_rows_have_is_not_shown(tmp_path, kind):
    project, dataset = with_a_sealed_spelling(tmp_path)
    for data in (dataset, None):
        text = exported(tmp_path, project, data, kind).read_text(encoding="utf-8")
        assert not re.search(r"(?i:rent\.)|rEnT|4321", text)
        assert bool(re.search("ｒent|65362", text)) == (data is not None)
    opened = replace(project, test_opened="2024-01-01T00:00:00")
    assert "rent." in exported(tmp_path, opened, dataset, kind).read_text(encoding="utf-8")


def test_a_file_sorted_since_it_was_read_does_not_unseal_a_spelling(tmp_path):
    case = with_a_sealed_spelling(tmp_path)
    path = tmp_path / "data.csv"
    pd.read_csv(path, dtype=str).sort_values("part").to_csv(path, index=False)
    done = export(*case, Request("python"), tmp_path / "card.py")
    assert "has changed since it was read" in done.notices[0]
    assert "rent." not in done.path.read_text(encoding="utf-8").lower()


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("card.sql", "'e-2'", "''"), ("card.py", "'rent.'", "'x'"), ("card.pmml", ">e-2<", ">e0<")],
)
def test_a_raw_cell_that_scores_differently_stops_the_export(
    generated, monkeypatch, capsys, tmp_path, name, right, wrong
):
    for kind in ("sql", "python", "pmml"):
        write = getattr(exporting, f"write_{kind}")
        monkeypatch.setattr(
            exporting, f"write_{kind}", lambda *a, write=write: write(*a).replace(right, wrong)
        )
    assert main(["export", str(generated.project), "-o", str(tmp_path / name)]) == 2
    assert "Nothing was exported" in capsys.readouterr().err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("dialect", "flags", "column", "table"),
    [
        ("oracle", [], '"INCOME"', '"APPLICANTS"'),
        ("snowflake", [], '"INCOME"', '"APPLICANTS"'),
        ("snowflake", ["--name-case=written"], '"income"', '"applicants"'),
        ("postgres", ["--name-case=lower", "--table=Loans"], '"income"', '"loans"'),
    ],
)
def test_names_are_in_the_databases_letter_case(generated, dialect, flags, column, table):
    query = generated.query(dialect, *flags)
    assert f"t.{column}" in query
    assert f"\nFROM {table} t\n" in query
    assert 't."age "' in query  # such a name was made in quotes, and kept its case


def test_chinese_names_reach_every_export(shared_data, tmp_path):
    project, dataset = on_file(shared_data / "bankloan_zh_gbk.csv", "违约")
    names = current_card(project).names
    assert not any(map(str.isascii, names))
    for key, one in FORMATS.items():
        path = export(project, dataset, Request(key), tmp_path / f"评分卡{one.suffix}").path
        text = load_workbook(path).sheetnames if key == "xlsx" else path.read_text(encoding="utf-8")
        assert all(name in text for name in names)

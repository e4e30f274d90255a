"""New cells are read as training read them, or the run stops and says why."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.project_file import load_project
from scoredesk.io.sources import fingerprint, project_frame, with_data_beside
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.settings import set_type
from scoredesk.project.state import ColumnType
from tests.api.messy import TENURES, applicants, save, trained_on, with_own_types
from tests.modelling import loans, save_project, saved

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = applicants(1)


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    return trained_on(save(ROWS.typed, folder, "csv"), folder)


@pytest.fixture
def score(tmp_path, capsys):
    """The scores of a file or frame, or None if it is refused; and what was said."""

    def run(path, data, *flags):
        if isinstance(data, pd.DataFrame):
            data = save(data, tmp_path, "csv", "new")
        output = tmp_path / "scored.parquet"
        output.unlink(missing_ok=True)
        status = main(["score", str(path), str(data), "-o", str(output), *flags])
        assert output.exists() == (status == 0)
        return None if status else pd.read_parquet(output).score.tolist(), capsys.readouterr().err

    return run


def test_one_mistyped_amount_is_named_and_changes_no_other_score(typed, score):
    path, scores = typed
    rows = ROWS.typed.copy()
    rows.loc[0, "amount"] = "12,50"
    for flags in ([], ["--decimal", "."]):
        found, said = score(path, rows, *flags)
        assert found[1:] == scores[1:].tolist()
        assert "'amount': read 1 cell with no number as blank, such as '12,50'" in said


@pytest.mark.parametrize("name", ["age", "flag"])
def test_a_stray_truth_word_among_numbers_scores_as_the_blank_that_was_counted(
    score, tmp_path, name
):
    frame = loans(900)
    frame = (
        pd.DataFrame({"age": frame.age, "flag": (frame.debt > frame.debt.median()) * 1})
        .astype("str")
        .assign(bad=frame.bad)
    )
    frame.loc[:2, name] = "TRUE"
    frame.to_csv(tmp_path / "data.csv", index=False)
    path, scores = trained_on(tmp_path / "data.csv", tmp_path)
    assert score(path, tmp_path / "data.csv")[0] == scores.tolist()
    assert "Every score matched" in sd.open_project(path).export(tmp_path / "card.sql").checked


def test_a_truth_word_is_a_number_only_in_a_flag(typed):
    saved = sd.open_project(typed[0])
    rows = ROWS.typed.iloc[:1]
    word, blank = (saved.score(rows.assign(amount=cell)).score for cell in ("TRUE", ""))
    assert word.equals(blank)


@pytest.mark.parametrize("count", [1, 900])
def test_percentages_without_their_sign_stop_the_run_until_named(typed, score, count):
    path, scores = typed
    chosen = np.argsort(-ROWS.meant.used.fillna(0).to_numpy())[:count]
    rows = ROWS.typed.assign(used=ROWS.typed.used.str.rstrip("%")).iloc[chosen]
    found, said = score(path, rows)
    assert found is None
    assert "Column 'used'" in said
    assert "--percent-columns used" in said
    assert score(path, rows, "--percent-columns", "used")[0] == scores[chosen].tolist()
    project, floats = sd.open_project(path), rows.assign(used=pd.to_numeric(rows.used, "coerce"))
    for call in (project.score, project.stability):
        with pytest.raises(sd.ScoreDeskError, match="another unit"):
            call(floats)
    assert project.score(floats, percent_columns="used").score.tolist() == scores[chosen].tolist()


def test_percent_signs_or_fractions_where_training_had_plain_percentages(tmp_path, score):
    plain = ROWS.typed.assign(used=ROWS.typed.used.str.rstrip("%"))
    path, scores = trained_on(save(plain, tmp_path, "csv"), tmp_path)
    found, said = score(path, ROWS.typed)
    assert (found, "--face-value-columns used" in said) == (None, True)
    assert score(path, ROWS.typed, "--face-value-columns", "used")[0] == scores.tolist()
    found, said = score(path, ROWS.typed.assign(used=ROWS.meant.used))
    assert (found, "'used' seems to be in another unit" in said) == (None, True)


@pytest.mark.parametrize("factor", [100, 0.001])
def test_amounts_in_another_unit_stop_the_run(typed, score, factor):
    rows = ROWS.meant.assign(amount=ROWS.meant.amount * factor)
    found, said = score(typed[0], rows)
    assert (found, "'amount' seems to be in another unit" in said) == (None, True)
    assert len(score(typed[0], rows, "--face-value-columns", "amount")[0]) == len(rows)


def test_far_and_infinite_values_are_counted(typed, score):
    rows = ROWS.meant.astype({"amount": float})
    rows.loc[:4, "amount"] = [1e6, 2e6, -1e6, np.inf, 46_000]
    said = score(typed[0], rows)[1]
    usual = f"{ROWS.meant.amount.min()} to {ROWS.meant.amount.max()}"
    assert f"'amount': 3 rows have a value far outside the training range, {usual}" in said
    assert "'amount': 1 row has an infinite value; scored in the outer bin." in said


def test_another_decimal_mark_stops_the_run_until_named(typed, score):
    path, scores = typed
    rows = applicants(1, german=True).typed
    found, said = score(path, rows)
    assert (found, "--decimal ','" in said) == (None, True)
    assert score(path, rows, "--decimal", ",")[0] == scores.tolist()


def test_a_file_of_another_make_is_asked_about_only_where_nothing_settles_it(tmp_path, score):
    frame = loans().assign(debt=lambda rows: (rows.debt * 10_000).round())
    frame.drop(columns="noise").to_csv(tmp_path / "data.csv", index=False)
    path, _ = trained_on(tmp_path / "data.csv", tmp_path)
    new = tmp_path / "new.csv"
    new.write_text("age;debt;home\n30;8.500;own\n")
    assert "Column 'debt' has '8.500'" in score(path, new)[1]
    new.write_text("age;debt;home\n30;8500,5;own\n30;8500.5;own\n30;8500;own\n")
    assert len(set(score(path, new)[0])) == 1


@pytest.mark.parametrize(
    ("levels", "cells"),
    [
        ([True, False], [["1", "0"], [1, 0], [1.0, 0.0], ["TRUE", "false"]]),
        ([1, 0], [["True", "FALSE"], [True, False]]),
        (["01", "02"], [["1", "2"], [1, 2], ["1.0", "2.0"]]),
        (["1", "many"], [["1.0", "many"], [1.0, "Many"]]),
    ],
)
def test_a_level_is_known_in_the_forms_that_programs_give_it(tmp_path, levels, cells):
    frame = loans()
    frame = pd.DataFrame({"x": np.where(frame.home == "rent", *levels), "bad": frame.bad})
    frame.to_csv(tmp_path / "data.csv", index=False)
    project = sd.open_project(trained_on(tmp_path / "data.csv", tmp_path)[0])
    expected = project.score(pd.DataFrame({"x": levels})).score.tolist()
    assert expected[0] < expected[1]
    for pair in cells:
        assert project.score(pd.DataFrame({"x": pair})).score.tolist() == expected


def test_a_form_that_fits_two_levels_is_unseen(tmp_path):
    frame = loans()
    frame = pd.DataFrame({"x": np.where(frame.home == "rent", "07", "007"), "bad": frame.bad})
    with pytest.warns(UserWarning, match="unseen value, such as '7'"):
        sd.open_project(trained_on(frame, tmp_path)[0]).score(pd.DataFrame({"x": [7]}))


def test_labels_hold_whatever_else_is_in_the_batch(tmp_path, score):
    coded = with_own_types(ROWS.meant, "sav")
    path, scores = trained_on(save(coded, tmp_path, "sav"), tmp_path)
    batch = coded[:20].copy()
    batch.loc[0, "tenure"] = 9
    for kind in ("sav", "csv"):
        found, said = score(path, save(batch, tmp_path, kind, "new"))
        assert found[1:] == scores[1:20].tolist()
        assert "'tenure': 1 row has an unseen value, such as '9'" in said
    renumbered = coded.assign(tenure=4 - coded.tenure).fillna({"code": "", "home": ""})
    labels = {"tenure": {4 - code: label for code, label in TENURES.items()}}
    pyreadstat.write_sav(renumbered, tmp_path / "new.sav", variable_value_labels=labels)
    assert score(path, tmp_path / "new.sav")[0] == scores.tolist()
    assert (
        pd.read_parquet(tmp_path / "scored.parquet").tenure.tolist() == ROWS.meant.tenure.tolist()
    )


@pytest.mark.parametrize(
    ("writing", "reading"),
    [
        ({"sep": "~"}, {"separator": "~"}),
        ({"header": False}, {"header_row": 0}),
        ({"header": False, "sep": "~"}, {"header_row": 0, "separator": "~"}),
    ],
)
def test_a_project_reads_its_own_kind_of_file(tmp_path, score, writing, reading):
    frame = ROWS.typed[["home", "tenure", "amount", "bad"]].assign(amount=ROWS.meant.amount)
    frame.to_csv(tmp_path / "data.csv", index=False, **writing)
    path, scores = trained_on(tmp_path / "data.csv", tmp_path, **reading)
    for count in (900, 3, 1):
        frame.iloc[:count, :-1].to_csv(tmp_path / "new.csv", index=False, **writing)
        assert score(path, tmp_path / "new.csv")[0] == scores[:count].tolist()
    frame.set_axis(list(load_project(path).variables), axis=1).to_csv(
        tmp_path / "new.csv", index=False
    )
    assert score(path, tmp_path / "new.csv")[0] == scores.tolist()


def test_a_frame_is_saved_with_its_words_durations_and_order(tmp_path, score):
    frame = with_own_types(ROWS.meant, "frame")
    frame["tenure"] = pd.Categorical(frame.tenure, ["Renter", "Owner", "Lodger"], ordered=True)
    path, scores = trained_on(frame, tmp_path)
    save_project(with_data_beside(load_project(path), frame, path), path)
    again = project_frame(load_project(path))
    pd.testing.assert_frame_equal(again, frame, check_dtype=False)
    assert again.tenure.cat.categories.tolist() == ["Renter", "Owner", "Lodger"]
    assert fingerprint(frame.replace({"bureau": {"<1": "No hit"}})) != fingerprint(frame)
    assert score(path, frame)[0] == scores.tolist()  # durations as text, such as 3 days 12:00:00
    assert score(path, load_project(path).data.path)[0] == scores.tolist()
    assert not sd.open_project(path).export(tmp_path / "card.sql").notices


def test_a_frames_levels_are_kept_apart_as_training_counted_them(tmp_path):
    frame = loans()[["home", "bad"]].replace({"own": "N/A", "owner's flat": "RENT"})
    path, scores = trained_on(frame, tmp_path)
    assert sd.open_project(path).score(frame).score.tolist() == scores.tolist()


def test_a_data_file_named_in_latin_1(tmp_path):
    data = tmp_path / "pr\udceats.csv"
    try:
        data.write_text(loans(500).drop(columns="noise").to_csv(index=False))
    except (OSError, UnicodeError):
        pytest.skip("This file system takes only Unicode names.")
    assert len(project_frame(load_project(trained_on(data, tmp_path)[0]))) == 500


PIECES = [*"0015,,..-+()%$€ e１％\u00a0", "250", "No hit", "NA", "true", "inf", "rent", "USD"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), min_size=1, max_size=6))
def test_whole_columns_are_read_as_the_rule_reads_each_cell(typed, cells):
    project = load_project(typed[0])
    terms = {term.name: term for term in project.model.terms}
    for name in ("amount", "bureau", "home"):
        read = SchemaReader(project, ReadOptions()).from_cells({name: pa.array(cells)})[name]
        rule = project.data.input_rule(name, terms[name].bins)
        assert [None if one != one else one for one in read] == list(map(rule.read, cells))


def test_a_word_among_numbers_that_are_categories_is_a_blank_and_is_named(tmp_path):
    frame = loans().assign(age=lambda rows: rows.age // 20)
    path = saved(tmp_path, frame, with_model=False)
    save_project(set_type(load_project(path), "age", ColumnType.CATEGORY), path)
    project, rows = sd.open_project(path).fit(), frame[:1]
    with pytest.warns(UserWarning, match="1 cell with no number as blank, such as 'old'"):
        found = project.score(rows.assign(age="old"))
    assert found.equals(project.score(rows.assign(age=None)))


def test_weighted_rows_against_themselves_have_not_shifted(tmp_path):
    frame = loans().assign(weight=lambda rows: np.where(rows.bad, 1, 20))
    project = sd.open_project(saved(tmp_path, frame, weight="weight"))
    for rows in (frame, tmp_path / "data.csv"):
        assert project.stability(rows).psi.max() == pytest.approx(0)
    assert project.stability(frame.drop(columns="weight")).psi.max() > 0.01

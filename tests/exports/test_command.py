"""Exporting from the command line and from Python, and what becomes of files when that fails."""

import errno
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.data.dataset import Dataset
from scoredesk.exports.formats import FORMATS
from scoredesk.io.project_file import load_project
from tests.exports.loans import FILE, check_exports, scores_by_sqlite
from tests.exports.reading import Page
from tests.modelling import by_hand, loans, save_project, saved


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return str(saved(tmp_path, loans(900)))


def contents(folder):
    return {one.name: one.read_bytes() for one in folder.iterdir()}


def test_public_loans_from_the_file_to_all_five_exports(
    vintages_file, shared_data, tmp_path, capsys
):
    path, data = str(tmp_path / "loans.scoredesk"), shared_data / FILE
    save_project(load_project(Path(vintages_file)), Path(path))
    capsys.readouterr()
    assert main(["evaluate", path, "--open-test", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    gini = next(one for one in results if one["name"] == "Test")["metrics"]["gini"]
    assert gini > 0.35
    assert main(["score", path, str(data), "-o", str(tmp_path / "scored.csv")]) == 0
    paths = {key: tmp_path / f"card{one.suffix}" for key, one in FORMATS.items()}
    for key, output in paths.items():
        assert main(["export", path, "--format", key, "-o", str(output)]) == 0
    said = capsys.readouterr()
    assert said.out.count("the project's 42,535 rows") == said.out.count("score matched") == 3
    check_exports(data, tmp_path / "scored.csv", paths, gini)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-o card.txt", "Give the format"),
        ("-o card.sql --dialect postgress", "Did you mean 'postgres'?"),
        ("-o card.py --table loans", "only for the sql format"),
        ("-o card.py --name-case upper", "only for the sql format"),
        ("-o card.html --clean-numbers", "only for the sql, python and pmml"),
        ("-o card.sql --bins-only", "Only the html and xlsx"),
        ("-o card.sql --table a..b", "A table is named as"),
        ("-o nowhere/card.sql", "Cannot write"),
        ("-o . --format sql", "Cannot write"),
        ("-o data.csv --format sql", "own data"),
        ("-o data.csv --format xlsx", "own data"),
        ("-o p.scoredesk --format html", "the project itself"),
        ("-o other.scoredesk --format html", "a project's name"),
    ],
)
def test_a_mistake_is_one_line_and_changes_no_file(path, tmp_path, capsys, flags, message):
    before = contents(tmp_path)
    assert main(["export", path, *flags.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert contents(tmp_path) == before


@pytest.mark.parametrize("own", ["data.csv", "p.scoredesk"])
def test_no_input_is_replaced_under_another_name(path, tmp_path, own):
    os.link(own, "card.sql")
    with pytest.raises(sd.ScoreDeskError, match="choose another name"):
        sd.open_project(path).export("card.sql")


@pytest.mark.parametrize("suffix", [one.suffix for one in FORMATS.values()])
@pytest.mark.parametrize(
    ("step", "fault"),
    [("write_bytes", errno.ENOSPC), ("write_bytes", errno.EROFS), ("replace", errno.EACCES)],
    ids=["full disk", "read-only folder", "locked by Excel"],
)
def test_a_failed_write_leaves_the_old_file_whole(
    fitted_once, tmp_path, monkeypatch, suffix, step, fault
):
    def fail(draft, _):
        if fault == errno.ENOSPC:
            draft.write_text("half")
        raise OSError(fault, os.strerror(fault))

    (tmp_path / f"card{suffix}").write_text("old")
    monkeypatch.setattr(Path, step, fail)
    with pytest.raises(sd.ScoreDeskError, match=r"Cannot write .*card"):
        fitted_once.export(tmp_path / f"card{suffix}")
    assert contents(tmp_path) == {f"card{suffix}": b"old"}


@pytest.fixture(scope="module")
def fitted_once(tmp_path_factory):
    return sd.open_project(saved(tmp_path_factory.mktemp("project"), loans(400)))


@pytest.mark.parametrize("spelling", ["PostgreSQL", "postgres", "SQL Server", "mssql"])
def test_dialects_go_by_their_usual_names(fitted_once, tmp_path, spelling):
    checked = fitted_once.export(tmp_path / "card.sql", dialect=spelling).checked
    assert ("PostgreSQL" if spelling[0] in "Pp" else "SQL Server") in checked


def test_python_takes_the_options_of_the_command_line(fitted_once, tmp_path):
    done = fitted_once.export(
        tmp_path / "card.sql", dialect="postgres", clean_numbers=True, name_case="upper"
    )
    assert 'WHEN t."AGE" < ' in done.path.read_text()


def test_an_out_of_date_model_is_refused_in_every_format(path, tmp_path, capsys):
    project = by_hand(load_project(Path(path)), Dataset(loans(900)), "age", cuts=(40.0,))
    save_project(project, Path(path))
    for one in FORMATS.values():
        assert main(["export", path, "-o", f"card{one.suffix}"]) == 2
        assert "out of date, because the bins of 'age'" in capsys.readouterr().err
    assert not list(tmp_path.glob("card*"))
    assert main(["export", path, "-o", "bins.html", "--bins-only"]) == 0
    assert "Points" not in Page(tmp_path / "bins.html").text


def test_with_its_data_moved_the_card_still_scores_and_exports(path, tmp_path, capsys):
    shutil.move("data.csv", "moved.csv")
    assert main(["score", path, "moved.csv", "-o", "scored.csv"]) == 0
    for one in FORMATS.values():
        assert main(["export", path, "-o", f"card{one.suffix}"]) == 0
        said = capsys.readouterr()
        assert "Exported without the data" in said.err
        assert "the project's" not in said.out
    wanted = pd.read_csv("scored.csv").score.tolist()
    assert scores_by_sqlite(tmp_path / "card.sql", loans(900)) == wanted
    text = Page(tmp_path / "card.html").text
    assert "The data was not available" in text
    assert "The points for each bin" in text
    with pytest.warns(UserWarning, match="the data|The data"):
        sd.open_project(path).export("again.py")


def test_the_examples_run(path, doc_examples):
    shutil.copy(path, "loans.scoredesk")
    names = {}
    sd.open_project(path).export("scorecard_loans.py")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path.cwd())
        for example in doc_examples("exports.md"):
            exec(example, names)
    assert "matched" in names["done"].checked
    wanted = sd.open_project(path).score(pd.DataFrame([names["row"]])).score[0]
    assert names["card"].score(names["row"]) == wanted

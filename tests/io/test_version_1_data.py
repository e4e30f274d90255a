"""Projects that version 1 saved on data which is read differently today. Never write these again.

`expected.json` holds each row's sample and score, as that version counted them.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.data.dataset import Dataset
from scoredesk.io.new_rows.batches import open_batches
from scoredesk.io.project_file import load_project
from scoredesk.io.sources import open_source, project_frame, reopen_source
from scoredesk.project.read_options import ReadOptions
from tests.modelling import save_project

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FOLDER = Path(__file__).parent / "projects" / "read-by-version-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("resaved", [False, True])
def test_it_keeps_its_data_bins_samples_and_scores(name, resaved, tmp_path):
    path = FOLDER / f"{name}.scoredesk"
    project = load_project(path)
    data = Path(project.data.path)
    assert open_source(data, ReadOptions())[1].fingerprint != project.data.fingerprint
    assert reopen_source(project, data)[1] == project.data
    if resaved:
        path = tmp_path / path.name
        save_project(project, path)
        project = load_project(path)
    dataset = Dataset(project_frame(project))
    assert "".join(map(str, dataset.assignment(project).samples)) == EXPECTED[name]["samples"]
    for term in project.model.terms:
        assert dataset.totals(project, term.name).tally(term.bins).sums == term.tally.sums
    saved = sd.open_project(path)
    saved.score_file(data, tmp_path / "scored.parquet")
    assert pd.read_parquet(tmp_path / "scored.parquet").score.tolist() == EXPECTED[name]["scores"]
    assert saved.score(dataset.frame).score.tolist() == EXPECTED[name]["scores"]


def test_its_model_keeps_the_limits_that_selected_it():
    saved = sd.open_project(FOLDER / "typed.scoredesk")
    limits = saved.project.model.fit_inputs.selection
    assert (limits.min_strength, limits.max_chance, saved.out_of_date) == (0.02, 1, "")


def test_a_file_to_score_has_the_names_that_version_1_gave(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("Income,,Debt,\nmin,max,min,max\n1,2,3,4\n")
    old = ReadOptions(header_row=2, version_1=True)
    names = ["min", "max", "min (2)", "max (2)"]
    assert open_batches(path, old).names == list(open_source(path, old)[0].frame) == names


def test_changed_data_is_read_in_the_way_of_today(tmp_path):
    shutil.copy(FOLDER / "typed.scoredesk", tmp_path)
    lines = (FOLDER / "typed.csv").read_text().splitlines(keepends=True)
    (tmp_path / "typed.csv").write_text("".join(lines[:-1]))
    table, source = reopen_source(
        load_project(tmp_path / "typed.scoredesk"), tmp_path / "typed.csv"
    )
    assert not source.options.version_1
    assert "No hit" in table.frame["bureau"].tolist()
    assert table.frame["amount"].min() >= 1000

"""A row scores as it did in training: alone, in any batch, from any file and in every export."""

import runpy
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.io.sources import project_frame
from tests.api.messy import applicants, save, trained_on, with_own_types
from tests.exports.loans import scores_by_sqlite
from tests.io.runs import FULL_RUNS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

KINDS = ["csv", "semicolons", "xlsx", "parquet", "sav", "dta", "frame"]
TRAININGS = [
    *(("typed", kind) for kind in ("csv", "semicolons", "xlsx")),
    *(("meant", kind) for kind in ("parquet", "sav", "dta", "frame")),
]
DAMAGE = ["12,50", "12.50", "209.388.493.582", "oops", "83.70", "5%", "1e300", "inf", "007", ""]
SEEDS = range(8 if FULL_RUNS else 1)


def as_kind(rows, form, kind):
    return rows.typed if form == "typed" else with_own_types(rows.meant, kind)


@pytest.fixture(
    scope="module", params=[(*how, seed) for how in TRAININGS for seed in SEEDS], ids=str
)
def trained(request, tmp_path_factory):
    form, kind, seed = request.param
    folder = tmp_path_factory.mktemp("trained")
    rows = applicants(seed, german=kind == "semicolons")
    data = as_kind(rows, form, kind)
    path, scores = trained_on(data if kind == "frame" else save(data, folder, kind), folder)
    return rows, form, path, scores, np.random.default_rng([seed, KINDS.index(kind)])


def subsets(random, count):
    """One row alone, a few, and many, each in any order."""
    return [random.permutation(count)[:size] for size in (1, random.integers(2, 9), 100)]


def scored(path, frame, kind, folder):
    if kind == "frame":
        return sd.open_project(path).score(frame).score.tolist()
    output = folder / "scored.parquet"
    if main(["score", str(path), str(save(frame, folder, kind)), "-o", str(output)]):
        return None
    return pd.read_parquet(output).score.tolist()


def test_training_reads_what_was_meant(trained):
    rows, _, path, _, _ = trained
    project = sd.open_project(path).project
    if project.data.path is not None:
        read = project_frame(project).astype({"flag": bool})
        pd.testing.assert_frame_equal(read, rows.meant, check_dtype=False, check_exact=True)
    bureau = next(term for term in project.model.terms if term.name == "bureau")
    assert set(bureau.bins.special) == {"No hit", "Deceased", "<1"}


@pytest.mark.parametrize("kind", KINDS)
def test_clean_rows_score_as_in_training_and_are_never_refused(trained, kind, tmp_path):
    rows, form, path, scores, random = trained
    for chosen, how in zip(
        subsets(random, len(scores)), random.permutation([form, form, "meant"]), strict=True
    ):
        frame = as_kind(rows, how, kind).iloc[chosen]
        assert scored(path, frame, kind, tmp_path) == scores[chosen].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_cell_changes_no_other_row(trained, kind, tmp_path, capsys):
    rows, form, path, scores, random = trained
    for chosen in subsets(random, len(scores))[1:]:
        frame = (rows.typed if form == "typed" else with_own_types(rows.meant, "csv")).iloc[chosen]
        name = random.choice(frame.columns[:-1])
        frame = frame.assign(**{name: frame[name].astype("str")})
        frame.loc[frame.index[0], name] = damage = str(random.choice(DAMAGE))
        if kind != "frame" and frame.bureau.dtype == object:
            frame = frame.astype({"bureau": "str"})
        try:
            found, cause = scored(path, frame, kind, tmp_path), capsys.readouterr().err
        except sd.ScoreDeskError as error:
            found, cause = None, str(error)
        if found is None:
            # Only a cell with two readings is asked about: its percent sign, or its decimal mark.
            assert damage in ("5%", "12,50", "12.50", "83.70") or name == "used", cause
            assert f"Column {str(name)!r}" in cause
        else:
            assert found[1:] == scores[chosen[1:]].tolist()


@pytest.mark.parametrize("damaged", [False, True])
def test_the_exported_code_scores_the_same_cells_alike(trained, damaged, tmp_path):
    rows, form, path, scores, random = trained
    project = sd.open_project(path)
    for name, dialect in (("lite.sql", "sqlite"), ("duck.sql", "duckdb"), ("card.py", None)):
        project.export(tmp_path / name, dialect=dialect)
    stored = Path(project.project.data.path or "rows.frame").suffix[1:]
    # A database holds a duration as a number of days.
    cells = as_kind(rows, form, stored if stored in ("sav", "dta") else "csv")
    if form == "meant":
        cells = cells.astype({"bureau": "str"})
    module = runpy.run_path(str(tmp_path / "card.py"))
    for chosen in subsets(random, len(scores))[damaged:]:
        frame = cells.iloc[chosen].copy()
        if damaged:
            name = random.choice(frame.select_dtypes("str").columns.drop("bad", errors="ignore"))
            frame.loc[frame.index[0], name] = str(random.choice(DAMAGE))
        duck = duckdb.query_df(frame, "applicants", (tmp_path / "duck.sql").read_text()).df()
        # SQLite and Python have no 32-bit float, so pandas would hand them 0.699999988.
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("float32"), "str"))
        wanted = scores[chosen[damaged:]].tolist()
        assert scores_by_sqlite(tmp_path / "lite.sql", frame)[damaged:] == wanted
        assert duck["score"].tolist()[damaged:] == wanted
        # The module sees one row at a time, and may refuse the damaged one.
        assert list(map(module["score"], frame.to_dict("records")[damaged:])) == wanted

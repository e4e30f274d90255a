"""Files as people save them, counted by DuckDB; and what happens when they change."""

import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import scoredesk as sd
from scoredesk.core.errors import Cancelled
from scoredesk.data.stable_hash import hashed_lots
from scoredesk.engines.drivers.duckdb_files import DuckDbFiles
from scoredesk.engines.engine import TableChanged
from scoredesk.engines.table import Table
from scoredesk.project.read_options import ReadOptions
from tests.engines.accounts import accounts, as_parts, project_on


def same_bins(whole, engine):
    assert engine.project.data.sampled
    assert engine.project.predictors == whole.project.predictors
    for name in whole.project.predictors:
        ours, theirs = (one.project.variables[name].binning for one in (engine, whole))
        assert (ours.bins, ours.tally) == (theirs.bins, theirs.tally), name


def as_typed(frame):
    random, rows = np.random.default_rng(3), len(frame)

    def sometimes(share, text, column):
        return column.mask(random.random(rows) < share, text)

    home = frame["home"].replace("租房", "Eigentümer")
    return frame.assign(
        account_id="A-" + frame["account_id"].astype(str),
        month=frame["month"].dt.strftime("%d/%m/%Y"),
        use=(100 * frame["use"]).map("{:.1f}%".format, na_action="ignore").fillna("N/A"),
        income=sometimes(0.0005, "12,50", frame["income"].map("${:,.0f}".format)),
        bureau=sometimes(
            0.0003, "Deceased", frame["bureau"].astype(int).astype(str).replace("-9", "No hit")
        ),
        home=sometimes(0.0001, " OWN", sometimes(0.01, "NULL", sometimes(0.05, "Rent ", home))),
    )


@pytest.mark.parametrize(
    ("name", "saving"),
    [("a.csv", {}), ("a.csv", {"sep": ";", "encoding": "cp1252"}), ("a [1].tsv.gz", {"sep": "\t"})],
)
def test_a_text_file_is_read_as_scoredesk_reads_it(tmp_path, name, saving):
    as_typed(accounts()).to_csv(path := tmp_path / name, index=False, **saving)
    keywords = {"test_from": "2024-04-01", "split": "70/30", "derive": {"m": "month(month) + use"}}
    same_bins(project_on(path, **keywords), project_on(path, engine="duckdb", **keywords))


def test_a_folder_of_text_files_with_titles_and_empty_rows(tmp_path):
    frame, folder = accounts(), tmp_path / "months"
    folder.mkdir()
    for at in range(2):
        text = frame.iloc[at::2, :: 1 - 2 * at].to_csv(index=False)
        title = "" if at else "Accounts at month end\n\n"
        (folder / f"{at}.csv").write_text(f"{title}{text}{',' * 12}\n", encoding="utf-8")
    engine = project_on(folder, engine="duckdb")
    assert engine.project.data.rows == len(frame)
    same_bins(project_on(frame), engine)


def test_partitions_and_odd_names(tmp_path):
    odd = {"age": 'a "b"; DROP --', "use": "sd_1", "home": ".日本", "income": "mark"}
    frame = accounts().rename(columns=odd)
    name = "a[1]'b" if sys.platform == "win32" else "a*'b"  # Windows allows no star
    frame.to_parquet(folder := tmp_path / "year=2024" / name, partition_cols=["noise"])
    same_bins(project_on(folder), project_on(folder, engine="duckdb"))


def test_a_small_table_is_all_at_hand_and_has_the_samples_of_a_frame(tmp_path):
    frame = accounts(6000)
    whole = project_on(frame, hash_by=())
    engine = project_on(
        as_parts(frame, tmp_path / "a"), hash_by=(), engine="duckdb", sample_rows=None
    )
    assert not engine.project.data.sampled
    assert engine.project.variables == whole.project.variables


def test_a_rare_value_of_the_target_is_not_taken_for_a_good(tmp_path):
    frame = accounts().assign(bad=lambda rows: rows["bad"].map({0: "paid", 1: "bad"}))
    sampled = project_on(as_parts(frame, tmp_path / "a"), engine="duckdb")._dataset.frame
    frame.loc[(~frame["account_id"].isin(sampled["account_id"])).idxmax(), "bad"] = "fraud"
    engine = project_on(as_parts(frame, tmp_path / "b"), engine="duckdb", event=["bad", "fraud"])
    same_bins(project_on(frame, event=["bad", "fraud"]), engine)


def test_the_sample_is_drawn_by_whole_accounts_and_never_by_a_branch(tmp_path):
    frame = accounts().assign(branch_id=lambda rows: rows["noise"])
    engine = project_on(as_parts(frame, tmp_path / "a"), engine="duckdb", hash_by=())
    assert engine.project.split.hash_by == ("account_id",)
    assert (engine._dataset.frame["account_id"].value_counts() == 3).all()
    without = as_parts(frame.drop(columns="account_id"), tmp_path / "b")
    assert len(project_on(without, engine="duckdb", hash_by=()).project.split.hash_by) == 3


def test_rows_that_nothing_tells_apart_are_not_held_out_at_random(tmp_path):
    folder = as_parts(accounts()[["home", "insured", "bad"]], tmp_path / "a")
    keywords = {"engine": "duckdb", "hash_by": (), "ignore": []}
    with pytest.raises(sd.ScoreDeskError, match="tell its rows apart"):
        project_on(folder, **keywords)
    assert project_on(folder, split="100", **keywords).bins["home"].table["count"].sum() > 29_000


@pytest.mark.parametrize("ids", [np.arange(200_000), np.arange(200_000) * 1000 + 10**14])
def test_lots_are_even_and_unrelated(ids):
    first, second = (hashed_lots(pd.DataFrame({"id": ids}), ["id"], seed) for seed in (1, 2))
    for one, other in ((first, second), (first[1:], first[:-1])):
        cells = (one * 10).astype(int) * 10 + (other * 10).astype(int)
        assert chisquare(np.bincount(cells)).pvalue > 0.001


def test_saved_projects_keep_their_lots():
    frame = pd.DataFrame({"id": [7, 8], "name": ["a", None]})
    assert hashed_lots(frame, ["id", "name"], 1).round(9).tolist() == [0.618216056, 0.45657569]


def test_a_saved_project_holds_no_row_and_notices_a_changed_cell(tmp_path):
    frame = accounts()
    folder = as_parts(frame, tmp_path / "a", parts=1)
    project = project_on(folder, engine="duckdb").set_cuts("age", [30, 50])
    project.save(path := tmp_path / "a.scoredesk")
    assert sorted(one.name for one in tmp_path.iterdir()) == ["a", "a.scoredesk"]
    assert sd.explore(path).project.data == project.project.data

    frame.loc[[5, 20_000], "age"] = frame.loc[[20_000, 5], "age"].to_numpy()
    frame.to_parquet(folder / "part-0.parquet", index=False)
    with pytest.raises(TableChanged):
        project.over_time("age")
    with pytest.raises(sd.ScoreDeskError, match="has changed"):
        sd.explore(path)
    again = sd.open_project(path).recount()
    assert again.project.broken_seal is None
    same_bins(project_on(frame).set_cuts("age", [30, 50]), again)


def test_a_table_that_grows_keeps_its_sealed_rows(tmp_path):
    frame = accounts(60_000)
    folder = as_parts(frame[:30_000], tmp_path / "a")
    project = project_on(folder, engine="duckdb").set_cuts("age", [30, 50])
    frame[30_000:].to_parquet(folder / "later.parquet", index=False)
    grown = project.recount()
    assert (grown.project.data.rows, grown.project.broken_seal) == (60_000, None)
    same_bins(project_on(frame).set_cuts("age", [30, 50]), grown)


def test_cancelling_stops_the_query(tmp_path):
    project = project_on(as_parts(accounts(), tmp_path / "a"), engine="duckdb")
    engine, looks = project._dataset.opened.table.engine, []

    def progress(done, total):
        looks.append(time.monotonic())
        if len(looks) > 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        engine.fetch("SELECT SUM(HASH(i)) FROM range(1000000000000) AS t(i)", progress)
    for thread in threading.enumerate():
        if thread.name == "scoredesk query":
            thread.join(5)
            assert not thread.is_alive()
    assert len(project.over_time("age"))


def test_many_variables_share_a_scan(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 99, (9000, 100))).add_prefix("x")
    frame = frame.assign(account_id=range(9000), bad=random.integers(0, 2, 9000))
    engine = project_on(as_parts(frame, tmp_path / "a"), engine="duckdb", ignore=[])
    assert engine._dataset.opened.table.engine.traffic.queries <= 8
    same_bins(project_on(frame, ignore=[]), engine)


def test_a_checksum_of_cells_notices_a_small_change_in_a_rate(tmp_path, monkeypatch):
    monkeypatch.setattr(DuckDbFiles, "digest", lambda *_: None)  # as on a server
    digests = []
    for at, rate in enumerate([0.0012, 0.0012, 0.00121]):
        pd.DataFrame({"id": [1, 2], "pd": [0.5, rate]}).to_parquet(path := tmp_path / f"{at}.pq")
        table = Table.of(DuckDbFiles(path, ReadOptions(), lambda _: None), ())
        digests.append(table.survey(["id"]).digest)
    assert digests[0] == digests[1] != digests[2]

"""Later rows that an engine counts give the figures that the same rows give as a frame."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.engines import addresses
from scoredesk.engines.engine import EngineError
from scoredesk.engines.table import Table
from scoredesk.jobs import baselines, later_engine
from scoredesk.model.diagnostics import diagnose_model
from tests.engines.accounts import accounts, as_parts, pair, project_on, with_model_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BY_DATE = {"split_by": "month", "test_from": "2024-04-01", "hash_by": None}
TABLES = ("periods", "variables", "bands", "grades", "bins", "alarms")


@pytest.fixture(autouse=True)
def _small_samples(monkeypatch):
    monkeypatch.setattr(later_engine, "SAMPLE_ROWS", 2000)
    baselines._counted.clear()


@pytest.fixture(scope="module")
def earlier():
    return accounts(12_000)


@pytest.fixture(scope="module")
def card(earlier):
    return project_on(earlier).fit()


def later_rows(rows=9000):
    """With a drift, blanks, unseen values, and a last quarter whose outcomes are yet to come."""
    frame, random = accounts(rows, seed=5), np.random.default_rng(6)
    frame["account_id"] += 4000
    frame["month"] += pd.Timedelta(days=540)
    frame["age"] -= 6
    frame["home"] = frame["home"].mask(random.random(rows) < 0.05, "boat")
    frame["home"] = frame["home"].mask(random.random(rows) < 0.05, " RENT")
    frame.loc[:40, "use"] = 9.0
    frame.loc[50:60, "month"] = pd.NaT
    frame.loc[70:99, "state"] = "closed"
    waiting = (frame["month"] >= "2025-10-01") & (random.random(rows) < 0.7)
    frame.loc[waiting, ["bad", "loss", "state"]] = None
    return frame


def assert_same(project, frame, folder, *, roughly=(), **keywords):
    """`roughly` names the figures that rest on steps or on a sample."""
    counted = project.monitor(as_parts(frame, folder / "later"), engine="duckdb", **keywords)
    assert_alike(counted, project.monitor(frame, **keywords), roughly)
    return counted


def assert_alike(counted, read, roughly=()):
    for name in TABLES:
        ours, theirs = (
            getattr(one, name).drop(columns="finding", errors="ignore") for one in (counted, read)
        )
        rough = [one for one in theirs.columns if one.endswith(roughly)]
        pd.testing.assert_frame_equal(
            ours.drop(columns=rough), theirs.drop(columns=rough), rtol=1e-7, obj=name
        )
        if name == "periods":
            pd.testing.assert_frame_equal(ours[rough], theirs[rough], rtol=0.02, atol=0.02)
    exact = [key for key in read.metrics if not key.endswith(roughly)]
    assert [counted.metrics[key] for key in exact] == pytest.approx(
        [read.metrics[key] for key in exact]
    )
    said = [[note for note in one.notes if "cell" not in note] for one in (counted, read)]
    assert said[0] == said[1]


def test_a_card_with_a_cut_off_and_grades(card, tmp_path):
    project = card.set_cutoff(float(card.score(accounts(500))["score"].median())).find_grades(5)
    found = assert_same(project, later_rows(), tmp_path, start="2024-09-17")
    assert found.status == "breach"
    assert len(found.grades)
    assert found._found.unseen["home"] == ["boat"]
    assert not found.periods["mature"].all()


@pytest.mark.parametrize("target", ["loss", "state"])
def test_amounts_and_classes(earlier, tmp_path, target):
    project = project_on(earlier, target).fit()
    roughly = ("_low", "_high") if target == "loss" else ()
    assert_same(project, later_rows(), tmp_path, by="year", roughly=roughly)


@pytest.mark.parametrize("kind", ["sampling", "counts"])
def test_weights_formulas_and_exclusions(earlier, tmp_path, kind):
    times = 2 if kind == "counts" else 1
    earlier, later = (one.assign(weight=one["weight"] * times) for one in (earlier, later_rows()))
    project = project_on(earlier, weight="weight", weight_kind=kind)
    project = project.derive("stretch", "use * 100 / age").exclude_rows("noise = 3")
    project = project.exclude_rows("account_id > 4900").fit(force_in=["stretch"])
    found = assert_same(project, later, tmp_path, by="quarter")
    assert any("exclusions leave out" in note for note in found.notes)
    assert any("Not applied" in note for note in found.notes)


def test_groups_widen_the_intervals(earlier, tmp_path):
    project = project_on(earlier, group="account_id").fit()
    later = pd.concat([later_rows(2400)] * 4, ignore_index=True)
    found = assert_same(
        project, later, tmp_path, by="year", roughly=("p_value", "_p", "_low", "_high")
    )
    apart = project.monitor(later.drop(columns="account_id")).metrics
    widths = [one["gini_high"] - one["gini_low"] for one in (found.metrics, apart)]
    assert widths[0] == pytest.approx(2 * widths[1], rel=0.1)


def test_text_is_read_by_the_projects_schema(card, tmp_path):
    later = later_rows().rename(columns={"age": "AGE"}).astype({"bureau": object})
    later.loc[::50, "bureau"] = "pending"
    later.to_csv(path := tmp_path / "later.csv", index=False, date_format="%d/%m/%Y")
    assert_alike(card.monitor(path, engine="duckdb"), card.monitor(path))


def test_columns_that_are_stored_otherwise(earlier, tmp_path):
    names = ["noise", "insured", "income"]
    earlier = earlier.assign(noise=earlier["noise"].mask(earlier["loss"] > 100, 0))
    project = project_on(earlier, categorical="noise", special=-9).fit(force_in=names)
    later = later_rows().astype({"use": "float32", "insured": "int8", "age": str, "bad": "boolean"})
    later.loc[:5, "noise"], later.loc[6:9, "income"] = 77, 3.0
    found = assert_same(project, later, tmp_path, by="year")
    assert found._found.unseen["noise"] == ["77"]


def test_a_card_that_was_scaled_without_its_data(card, tmp_path):
    card.save(path := tmp_path / "card.scoredesk")
    next(tmp_path.glob("*.parquet")).unlink()
    saved = sd.open_project(path).project
    scaled = replace(saved, scaling=replace(saved.scaling, pdo=35, decimals=1))
    found = assert_same(sd.Project.of(scaled, None), later_rows(), tmp_path)
    assert found.bands.astype(str).stack().str.startswith("about ").any()


def test_rows_to_which_an_inherited_card_gives_no_score(earlier, tmp_path):
    lines = "Variable,Bin,Points\nage,< 40,10\nage,>= 40,30\nuse,< 0.5,25\nuse,>= 0.5,5\n"
    (path := tmp_path / "card.csv").write_text(lines)
    project = sd.import_card(path, data=earlier.dropna(subset="use"), target="bad")
    found = assert_same(project, later_rows(), tmp_path, date="month")
    assert found._found.whole.unscored > 500


def test_a_changed_unit_is_stopped(card, tmp_path):
    later = later_rows().assign(bureau=lambda frame: frame["bureau"] * 100)
    with pytest.raises(ScoreDeskError, match="'bureau' seems to be in another unit"):
        card.monitor(as_parts(later, tmp_path / "later"), engine="duckdb")


def test_a_small_table_joins_a_counted_one(card, tmp_path):
    frames = {"large": later_rows(), "small": later_rows(900).drop(columns="bad")}
    folders = {name: as_parts(frame, tmp_path / name) for name, frame in frames.items()}
    assert_alike(card.monitor(folders, engine="duckdb"), card.monitor(frames))


def test_stability(card, tmp_path):
    later = later_rows()
    counted = card.stability(as_parts(later, tmp_path / "later"), engine="duckdb")
    np.testing.assert_allclose(
        counted.select_dtypes("number"), card.stability(later).select_dtypes("number")
    )


@pytest.mark.parametrize("split", [{}, {"hash_by": None}, BY_DATE])
def test_sealed_rows_of_a_frame_stay_out(earlier, tmp_path, split):
    project = project_on(earlier, **split).fit()
    found = assert_same(project, pd.concat([earlier, later_rows()], ignore_index=True), tmp_path)
    assert "of the sealed test sample" in found.notes[0]
    assert found.metrics["rows"] < len(earlier) + 9000 - 2000


def test_sealed_rows_are_found_under_new_keys(card, earlier, tmp_path):
    renumbered = earlier.assign(account_id=earlier["account_id"] + 7).iloc[::-1]
    found = assert_same(card, renumbered.reset_index(drop=True), tmp_path)
    assert "of the sealed test sample" in found.notes[0]


def test_sealed_rows_of_a_sampled_table_stay_out(earlier, tmp_path):
    earlier = earlier.dropna(subset="bad").reset_index(drop=True)
    on_frame, sampled = pair(earlier, tmp_path)
    on_frame = on_frame.fit()
    sampled = with_model_of(sampled, on_frame)
    later = later_rows().dropna(subset="month")
    later["account_id"] -= 4000  # the same accounts, whose new months are not sealed
    both = pd.concat([earlier, later], ignore_index=True)
    found = assert_same(sampled, both, tmp_path)
    assert_alike(found, on_frame.monitor(both))
    assert sampled.monitor(later).metrics["rows"] == len(later)
    with pytest.raises(ScoreDeskError, match="lacks 'account_id'"):
        sampled.monitor(both.drop(columns="account_id"))


@pytest.mark.parametrize(
    "keywords",
    [
        {"move_points": True},
        {"slope": True, "since": "2024-10-09", "before": "2025-11-20"},
        {"slope": True, "move_points": True},
        {"rate": 0.05},
    ],
)
def test_recalibration(earlier, tmp_path, keywords):
    later, card = later_rows(), project_on(earlier, weight="weight").fit()
    counted = card.calibrate(as_parts(later, tmp_path / "later"), engine="duckdb", **keywords)
    read = card.calibrate(later, **keywords)
    assert counted.project.scaling == read.project.scaling
    ours, theirs = (one.project.model.recalibrations[-1] for one in (counted, read))
    assert ours.errors == pytest.approx(theirs.errors)
    assert asdict(ours.after) == pytest.approx(asdict(theirs.after))
    assert counted.recalibration.table.shape[0] > 5
    pd.testing.assert_frame_equal(counted.recalibration.table, read.recalibration.table)
    assert [note for note in ours.notes if "cell" not in note] == [
        note for note in theirs.notes if "cell" not in note
    ]
    names = (one.source for one in (ours, theirs))
    assert next(names) == next(names).replace("a table", "later")


def test_the_command_line_remembers_its_engine(card, tmp_path, capsys):
    later, path = later_rows(), tmp_path / "card.scoredesk"
    card.save(path)
    folder, flags = as_parts(later, tmp_path / "later"), ["--json", "--fail-on", "never"]
    assert main(["monitor", str(path), str(folder), "--engine", "duckdb", "--save", *flags]) == 0
    first = capsys.readouterr().out
    assert json.loads(path.read_text())["monitoring"]["files"][0]["path"] == "later"
    assert main(["monitor", str(path), *flags]) == 0
    assert json.loads(capsys.readouterr().out)["metrics"] == pytest.approx(
        json.loads(first)["metrics"]
    )
    assert sd.open_project(path).monitor().metrics == pytest.approx(card.monitor(later).metrics)


def test_a_remembered_server_keeps_no_password_and_waits_for_leave(
    card, tmp_path, capsys, monkeypatch
):
    def connect(*_):
        pytest.fail("It connected.")

    monkeypatch.setattr(addresses, "_agreed", {})
    monkeypatch.setattr(Table, "of", connect)
    kept = card.set_monitoring(files="risk.later", engine="postgresql://ann:s3cret@db.invalid/risk")
    kept.save(path := tmp_path / "card.scoredesk")
    assert "s3cret" not in path.read_text()
    addresses._agreed.clear()
    assert main(["monitor", str(path)]) == 2
    assert "--connect postgresql://ann@db.invalid/risk" in capsys.readouterr().err
    with pytest.raises(addresses.NotAgreed, match="connect="):
        sd.open_project(path).monitor()


def baseline_of(project, progress=lambda *_: None):
    own = baselines.own_rows(project.project, project._dataset)
    return baselines.with_baselines(project.project, own, progress).model.baseline


@pytest.mark.parametrize(
    ("target", "keywords"),
    [
        ("bad", {"weight": "weight", "split": "60/20/20"}),
        ("bad", BY_DATE),
        ("loss", {}),
        ("state", {}),
    ],
)
def test_the_baseline_is_of_all_the_rows_and_shares_a_scan(earlier, tmp_path, target, keywords):
    on_frame, sampled = pair(earlier, tmp_path, target, **keywords)
    on_frame = on_frame.fit()
    sampled = with_model_of(sampled, on_frame)
    diagnose_model(sampled.project, sampled._dataset)
    traffic = sampled._dataset.opened.table.engine.traffic
    before = traffic.queries
    ours, theirs = baseline_of(sampled), baseline_of(on_frame)
    assert traffic.queries == before
    for counted, read in zip(ours.bins, theirs.bins, strict=True):
        np.testing.assert_allclose([counted.weight, counted.rows], [read.weight, read.rows])
    exact = ["blank", "actual", "known"] + [
        "cuts",
        "scores",
        "score_weights",
        "score_bads",
        "mean_score",
    ] * (target == "bad")
    for name in exact:
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name)), name
    for key, figure in theirs.power.items():
        assert ours.power[key].value == pytest.approx(figure.value, rel=1e-3)
        assert ours.power[key].error == pytest.approx(
            figure.error, rel=0.1 if target == "loss" else 1e-3
        )
    assert (ours.held_out and ours.held_out.rows) == (theirs.held_out and theirs.held_out.rows)
    assert ours.seal.last_date == theirs.seal.last_date


def test_a_save_can_be_cancelled_and_outlives_a_lost_connection(
    card, earlier, tmp_path, monkeypatch
):
    sampled = with_model_of(pair(earlier, tmp_path)[1], card)

    def cancel(*_):
        raise Cancelled

    def lost(*_):
        raise EngineError("The connection was lost.")

    with pytest.raises(Cancelled):
        baseline_of(sampled, cancel)
    monkeypatch.setattr(sampled._dataset.opened.table.engine, "reading", lost)
    sampled.save(path := tmp_path / "card.scoredesk")
    saved = sd.open_project(path).project.model
    assert saved.names == card.project.model.names
    assert saved.baseline is None

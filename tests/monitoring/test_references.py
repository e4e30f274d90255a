"""What power and calibration are held against."""

import pytest
from sklearn.metrics import roc_auc_score

import scoredesk as sd
from tests.monitoring.conftest import dated, later


def reversed_outcomes(rows):
    return rows.assign(bad=rows["bad"].to_numpy()[::-1])


def gini(project, rows):
    return 2 * roc_auc_score(rows["bad"], -project.score(rows)["score"]) - 1


def test_the_gini_is_held_against_held_out_rows_once_they_are_open(tmp_path):
    own, rows = dated(), reversed_outcomes(later())
    sealed = sd.new_project(own, "bad", split_by="opened", test_from="2023-08").fit()
    sealed.save(tmp_path / "card.scoredesk")
    opened, is_test = (
        sd.open_project(tmp_path / "card.scoredesk").open_test(),
        own.opened >= "2023-08",
    )
    before, after = (one.monitor(rows, by="file").alarms.iloc[0] for one in (sealed, opened))
    assert before["reference"] == pytest.approx(gini(sealed, own[~is_test]))
    assert after["reference"] == pytest.approx(gini(sealed, own[is_test]))
    assert "held-out" in after["finding"]
    opened.save()
    for data in tmp_path.glob("*.parquet"):
        data.unlink()
    alone = sd.open_project(tmp_path / "card.scoredesk").monitor(rows, by="file")
    assert alone.alarms["reference"][0] == after["reference"]


def test_a_card_with_inferred_rejects_has_not_moved_from_its_own_accepts():
    own = dated(6000)
    rejects = later().assign(age=lambda rows: rows.age - 8).drop(columns="bad")
    project = sd.new_project(own, "bad").fit().infer_rejects(rejects, factor=4)
    found = project.monitor(own, by="file")
    assert found.metrics["actual_to_expected"] < 0.85
    assert found.status == "ok"
    rows = later()
    for share, value in ((2, 0), (3, 1)):
        moved = rows.assign(bad=rows.bad.mask(rows.index % share == 0, value))
        assert "calibration" in set(project.monitor(moved, by="file").alarms["measure"])


def test_a_recalibrated_inherited_card_has_probabilities_and_says_nothing_else(tmp_path):
    (tmp_path / "card.csv").write_text(
        'Variable,Bin,Points\nage,"[-inf, 40)",10\nage,"[40, inf)",30\n'
    )
    card = sd.new_project(dated(), "bad").import_card(tmp_path / "card.csv")
    card.export(tmp_path / "before.html")
    assert "no probabilit" in (tmp_path / "before.html").read_text()
    done = card.calibrate(later(), name="New").set_champion("New")
    done.export(tmp_path / "after.html")
    assert "no probabilit" not in (tmp_path / "after.html").read_text()
    assert done.monitor(later(), by="file").metrics["actual_to_expected"] == pytest.approx(
        1, abs=1e-4
    )

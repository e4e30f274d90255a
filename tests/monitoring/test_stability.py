"""`stability` and `score --psi` keep the seal and need no data, as monitoring does."""

import pytest

import scoredesk as sd
from scoredesk.cli import main
from tests.monitoring.conftest import dated, later


def test_sealed_rows_are_in_no_psi(card):
    with pytest.warns(UserWarning, match="1,200 rows of the sealed test sample"):
        assert card.stability(dated(6000))["psi"].max() == pytest.approx(0, abs=1e-12)


def test_the_project_file_is_enough(card, alone, tmp_path, capsys):
    rows = later().assign(age=lambda frame: frame.age + 9)
    wanted = card.stability(rows)["psi"].tolist()
    assert sd.open_project(alone).stability(rows)["psi"].tolist() == wanted
    rows.to_csv(tmp_path / "later.csv", index=False)
    main(["score", str(alone), str(tmp_path / "later.csv"), "--psi"])
    assert f"{wanted[0]:.4f}" in capsys.readouterr().out


def test_outcomes_and_dates_are_not_read(card):
    rows = later()
    assert card.stability(rows.assign(bad="?!", opened="soon")).equals(card.stability(rows))

"""The window asks about a file to be scored that the schema cannot read."""

import pandas as pd

from tests.api.messy import applicants, save, trained_on


def test_percentages_without_their_sign_are_asked_about(analyst, tmp_path):
    rows = applicants(1).typed
    path, scores = trained_on(save(rows, tmp_path, "csv"), tmp_path)
    rows = rows.assign(used=rows.used.str.rstrip("%"))
    rows.loc[0, "used"], new = "83.7", tmp_path / "new.csv"
    rows.to_csv(new, index=False)
    analyst.open(path)
    page = analyst.go_to("Model")
    analyst.will_answer(new, tmp_path / "scored", "It means 83.7%")
    analyst.click(page.score_button)
    analyst.wait_until((tmp_path / "scored.csv").exists)
    assert pd.read_csv(tmp_path / "scored.csv").score[1:].tolist() == scores[1:].tolist()

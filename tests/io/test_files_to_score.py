"""A file to be scored is matched to the project's columns, however it is headed."""

import pandas as pd
import pytest

import scoredesk as sd
from scoredesk.core.errors import ScoreDeskError
from tests.io.test_format_versions import FIRST


@pytest.fixture
def score(tmp_path):
    def run(text):
        (tmp_path / "in.csv").write_text(text)
        done = sd.open_project(FIRST).score_file(tmp_path / "in.csv", tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv")["score"].tolist(), " ".join(done.notices)

    return run


def test_headers_in_another_case(score):
    rows = "25,0.3,rent\n61,0.1,rent\n"
    scores, notices = score(f"AGE, Debt ,home\n{rows}")
    assert scores == score(f"age,debt,home\n{rows}")[0]
    assert "Read the column 'AGE' as 'age'." in notices
    with pytest.raises(ScoreDeskError, match="needs 'age'"):
        score("AGE,Age,debt,home\n1,2,0.3,rent\n")


def test_rows_that_may_be_no_applicants_are_pointed_out(score):
    scores, notices = score("id,age,debt,home\na,25,0.3,rent\n,,,\nb,61,0.1,rent\nTotal,86,0.4,\n")
    assert len(scores) == 4
    assert "1 row with none of the model's values" in notices
    assert "the last row, 'Total'" in notices

from pathlib import Path

import pytest

from scoredesk.cli import main
from scoredesk.data.dataset import Dataset
from scoredesk.io.project_file import load_project
from scoredesk.io.sources import project_frame
from tests.exports.loans import EVENTS, FILE, TEST_FROM
from tests.exports.messy import fitted, messy_rows


@pytest.fixture(scope="session")
def vintages_file(shared_data, tmp_path_factory):
    """Public loans, fitted by command line, with the latest as an out-of-time test sample."""
    path = str(tmp_path_factory.mktemp("vintages") / "loans.scoredesk")
    data = str(shared_data / FILE)
    target = ["--target", "loan_status", "--event", EVENTS[0], "--event", EVENTS[1]]
    split = ["--split-by", "issue_d", "--test-from", TEST_FROM]
    assert main(["bin", data, *target, *split, "-o", path]) == 0
    assert main(["fit", path]) == 0
    return path


@pytest.fixture(scope="session")
def vintages(vintages_file):
    project = load_project(Path(vintages_file))
    return project, Dataset(project_frame(project))


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messy")
    rows = messy_rows()
    rows.to_csv(folder / "data.csv", index=False)
    found = fitted(folder, folder / "data.csv", "bad", "--special=9997-9999")
    assert len(found.card.names) == len(rows.columns) - 1
    return found


@pytest.fixture(scope="session")
def public_loans(shared_data, tmp_path_factory):
    data = shared_data / "lendingclub_messy_text.csv"
    found = fitted(tmp_path_factory.mktemp("public"), data, "loan_status", "--event=Charged Off")
    assert {"revol_util", "emp_length"} <= set(found.card.names)
    return found


@pytest.fixture(params=["generated", "public_loans"])
def messy(request):
    return request.getfixturevalue(request.param)

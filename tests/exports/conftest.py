from pathlib import Path

import pytest

from scoredesk.cli import main
from scoredesk.storage.project_file import load_project
from scoredesk.storage.sources import project_frame
from scoredesk.workflow.dataset import Dataset
from tests.exports.loans import EVENTS, FILE, TEST_FROM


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

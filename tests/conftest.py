import os
import re
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import settings

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.system import check_qt_can_start

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
try:
    check_qt_can_start()  # before pytest-qt imports it, and fails with a traceback
except ScoreDeskError as error:
    raise SystemExit(str(error)) from None

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
SHARED_DATA = ROOT.parent / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets that may not ship with the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def sample_path():
    return Path(str(resources.files("scoredesk_resources") / "samples" / "german_credit.csv"))


@pytest.fixture(scope="session")
def doc_examples():
    """The Python examples of a page under docs/."""

    def examples(page):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        return re.findall(r"```python\n(.*?)```", text, re.DOTALL)

    return examples

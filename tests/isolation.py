"""Keeps every test, and every program that one starts, away from the user's own plugins."""

import os
import tempfile

import pytest


def pytest_configure(config):
    home = tempfile.TemporaryDirectory(prefix="scoredesk-tests-")
    config.add_cleanup(home.cleanup)
    os.environ["SCOREDESK_HOME"] = home.name
    os.environ.pop("SCOREDESK_PLUGIN_PATH", None)


@pytest.fixture
def plugin_folder(tmp_path):
    """An empty plugin folder for this test. What it loads is unloaded afterwards."""
    from scoredesk.plugin_host.registry import installed

    folder = tmp_path.resolve() / "home" / "plugins"
    folder.mkdir(parents=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCOREDESK_HOME", str(folder.parent))
        yield folder
        patch.delenv("SCOREDESK_PLUGIN_PATH", raising=False)
    installed().scan()

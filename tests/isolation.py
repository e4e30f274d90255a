"""Keeps every test, and every program that one starts, away from the user's own plugins."""

import os
import tempfile


def pytest_configure(config):
    home = tempfile.TemporaryDirectory(prefix="scoredesk-tests-")
    config.add_cleanup(home.cleanup)
    os.environ["SCOREDESK_HOME"] = home.name
    os.environ.pop("SCOREDESK_PLUGIN_PATH", None)

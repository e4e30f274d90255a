"""Where ScoreDesk keeps what belongs to no project: unsaved work and the error log."""

import os
from pathlib import Path

import platformdirs


def state_folder() -> Path:
    """Never a roaming folder, as unsaved work may hold customers' data. It may not exist yet."""
    home = Path(os.environ.get("SCOREDESK_HOME", "")).expanduser()
    return home if home.is_absolute() else platformdirs.user_state_path("ScoreDesk", False)

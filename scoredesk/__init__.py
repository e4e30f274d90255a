"""ScoreDesk: exact binning, hand editing and scorecards for credit-risk analysts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scoredesk.api.binned_variable import BinnedVariable as BinnedVariable
    from scoredesk.api.binning import bin_frame as bin_frame
    from scoredesk.api.binning import bin_variable as bin_variable
    from scoredesk.api.estimators import ScorecardClassifier as ScorecardClassifier
    from scoredesk.api.estimators import WoeEncoder as WoeEncoder
    from scoredesk.api.evaluating import evaluate_project as evaluate_project
    from scoredesk.api.importing import import_card as import_card
    from scoredesk.api.opening import explore as explore
    from scoredesk.api.opening import new_project as new_project
    from scoredesk.api.opening import open_project as open_project
    from scoredesk.api.predictions import compare as compare
    from scoredesk.api.predictions import evaluate as evaluate
    from scoredesk.api.project import Project as Project
    from scoredesk.core.errors import ScoreDeskError as ScoreDeskError
    from scoredesk.gui.edit import edit as edit
    from scoredesk.io.tables import read_table as read_table

    EditedProject = Explorer = SavedProject = Project

# Imported on first use, so that `import scoredesk` loads neither pandas nor numba.
_HOMES = {
    "BinnedVariable": "api.binned_variable",
    "Project": "api.project",
    "ScoreDeskError": "core.errors",
    "ScorecardClassifier": "api.estimators",
    "WoeEncoder": "api.estimators",
    "bin_frame": "api.binning",
    "bin_variable": "api.binning",
    "compare": "api.predictions",
    "edit": "gui.edit",
    "evaluate": "api.predictions",
    "evaluate_project": "api.evaluating",
    "explore": "api.opening",
    "import_card": "api.importing",
    "new_project": "api.opening",
    "open_project": "api.opening",
    "read_table": "io.tables",
}
_OTHER_NAMES = dict.fromkeys(("EditedProject", "Explorer", "SavedProject"), "Project")

__all__ = [*_HOMES, *_OTHER_NAMES]


def __getattr__(name: str) -> Any:
    if name in _OTHER_NAMES:
        return __getattr__(_OTHER_NAMES[name])
    if name not in _HOMES:
        raise AttributeError(f"module 'scoredesk' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"scoredesk.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__

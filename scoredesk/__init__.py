"""ScoreDesk: exact binning, hand editing and scorecards for credit-risk analysts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scoredesk.core.errors import ScoreDeskError as ScoreDeskError
    from scoredesk.storage.tables import read_table as read_table
    from scoredesk.workflow.api import bin_frame as bin_frame
    from scoredesk.workflow.api import bin_variable as bin_variable
    from scoredesk.workflow.binned import BinnedVariable as BinnedVariable

# Imported on first use, so that `import scoredesk` loads neither pandas nor numba.
_HOMES = {
    "BinnedVariable": "workflow.binned",
    "ScoreDeskError": "core.errors",
    "bin_frame": "workflow.api",
    "bin_variable": "workflow.api",
    "read_table": "storage.tables",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scoredesk' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"scoredesk.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__

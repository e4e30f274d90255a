"""Later rows as Python callers give them: a table, a path, or what an `engine` counts."""

import os

from scoredesk.api.arguments import AnyTable, Location, as_frame, is_location
from scoredesk.core.errors import ScoreDeskError
from scoredesk.jobs.later_sources import Later, later_source


def as_later(given: AnyTable | Location, engine: str | None) -> Later:
    if engine is None and not is_location(given):
        return as_frame(given)
    return later_source(as_location(given), engine)


def as_location(given: Location) -> str:
    if not is_location(given):
        raise ScoreDeskError(f"Expected a path or a table's name, not a {type(given).__name__}.")
    return os.fspath(given)

"""Adding an incumbent from a page. Telling its safe end takes a pass over the rows."""

from collections.abc import Callable

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Incumbent
from scoredesk.gui.session import Session
from scoredesk.jobs.compare import read_incumbent, with_incumbent
from scoredesk.runtime.parallel import Progress


def add_incumbent(
    session: Session,
    column: str,
    failed: Callable[[ScoreDeskError], object] | None = None,
    higher_is_safer: bool | None = None,
) -> None:
    before, dataset = session.project, session.dataset

    def job(_: Progress) -> Incumbent:
        return read_incumbent(before, dataset, column, higher_is_safer)

    def done(found: Incumbent) -> None:
        session.commit("add incumbent", with_incumbent(session.project, found))

    session.tasks.start(f"incumbent {column}", "", job, done, failed)

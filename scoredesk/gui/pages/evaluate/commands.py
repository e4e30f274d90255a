"""The Evaluate page's menu."""

from typing import Protocol

from scoredesk.gui.pages.evaluate.charts import ChartGrid
from scoredesk.gui.pages.evaluate.headline import Headline
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.actions import Command
from scoredesk.sdk import Comparison


class _Page(Protocol):
    """What the commands work on."""

    session: Session
    comparison: Comparison | None
    headline: Headline
    charts: ChartGrid

    def cross_validate(self) -> None: ...
    def open_test(self) -> None: ...
    def keep_cutoff(self) -> None: ...
    def copy_table(self) -> None: ...


def evaluate_commands(page: _Page) -> list[Command]:
    def can_fit() -> bool:
        return page.session.can_fit

    def shown() -> bool:
        return page.comparison is not None

    def charted() -> bool:
        return shown() and bool(page.charts.cards)

    def sealed() -> int:
        assignment = page.session.assignment
        return 0 if assignment is None else assignment.sealed_count(page.session.project)

    def jump(title: str, key: str, starts_group: bool = False) -> Command:
        return Command(
            f"best-{title}",
            f"Threshold at Best {title[0].upper()}{title[1:]}",
            lambda: page.headline.jump(title),
            (key,),
            enabled=lambda: shown() and page.headline.can_jump(title),
            starts_group=starts_group,
        )

    return [
        Command("fit", "&Fit the Model", lambda: page.session.fit(), ("F5",), "", can_fit),
        Command("cross-validate", "Cross-&validate", page.cross_validate, ("F6",), "", can_fit),
        Command("open-test", "&Open the Test Sample…", page.open_test, enabled=sealed),
        jump("KS", "Ctrl+K", starts_group=True),
        jump("F-beta", "Ctrl+B"),
        jump("profit", "Ctrl+P"),
        Command(
            "keep-cutoff",
            "&Use Threshold as Cut-off",
            page.keep_cutoff,
            tip="Make this the card's cut-off, on every page and in scoring",
            enabled=lambda: shown() and page.headline.tried_cutoff is not None,
        ),
        Command(
            "copy-table",
            "Copy &Table",
            page.copy_table,
            ("Ctrl+Shift+T",),
            "Copy the table for a spreadsheet",
            shown,
            starts_group=True,
        ),
        Command(
            "copy-chart",
            "Copy &Chart",
            lambda: page.charts.current.copy(),
            ("Ctrl+Shift+C",),
            enabled=charted,
        ),
        Command("save-chart", "&Save Chart…", lambda: page.charts.current.save(), enabled=charted),
    ]

"""The Evaluate page's menu."""

from typing import TYPE_CHECKING

from scoredesk.evaluation.by_sample import sealed_rows
from scoredesk.gui.widgets.actions import Command

if TYPE_CHECKING:
    from scoredesk.gui.pages.evaluate.page import EvaluatePage


def evaluate_commands(page: "EvaluatePage") -> list[Command]:
    def shown() -> bool:
        return page.comparison is not None

    def charted() -> bool:
        return shown() and bool(page.charts.cards)

    def sealed() -> int:
        assignment = page.session.assignment
        return 0 if assignment is None else sealed_rows(page.session.project, assignment)

    def jump(title: str, key: str) -> Command:
        return Command(
            f"best-{title}",
            f"Threshold at Best {title[0].upper()}{title[1:]}",
            lambda: page.verdict.jump(title),
            (key,),
            enabled=lambda: shown() and page.verdict.can_jump(title),
            starts_group=title == "KS",
        )

    return [
        Command("fit", "&Fit the Model", page.fit, ("F5",), "", page.can_learn),
        Command(
            "cross-validate", "Cross-&validate", page.cross_validate, ("F6",), "", page.can_learn
        ),
        Command("open-test", "&Open the Test Sample…", page.open_test, enabled=sealed),
        jump("KS", "Ctrl+K"),
        jump("F-beta", "Ctrl+B"),
        jump("profit", "Ctrl+P"),
        Command(
            "keep-cutoff",
            "&Use Threshold as Cut-off",
            page.keep_cutoff,
            tip="Make this the card's cut-off, on every page and in scoring",
            enabled=lambda: shown() and page.verdict.tried_cutoff is not None,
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

"""A model of an amount or of classes, as what each bin adds."""

from scoredesk.core.target import Kind
from scoredesk.gui.pages.model.tab import Tab, figure
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.layout import column, label
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.model.contributions import contributions_of


class ContributionsTab(Tab):
    title = "Contributions"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.table, self.caption = TableView("Contributions"), label(role="muted", wrap=True)
        self.setLayout(column(self.table, self.caption, margin=6))
        self.setFocusProxy(self.table)

    @classmethod
    def wanted(cls, work: Work) -> bool:
        """For a binary target, the scorecard is this table."""
        return work.kind not in (None, Kind.BINARY)

    def refresh(self) -> None:
        found = contributions_of(self.work.model())
        names, labels = found.variables, found.bins

        def first(at: int) -> bool:
            return not at or names[at] != names[at - 1]

        fields = [
            Field(
                "Variable",
                names.__getitem__,
                20,
                bold=first,
                colour=lambda at: None if first(at) else "muted",
            ),
            Field("Bin", labels.__getitem__, holds_bins=True),
            *(
                figure(one.title, one.values.__getitem__, one.style, one.help)
                for one in found.columns
            ),
        ]
        self.table.show_rows(fields, range(len(names)))
        self.caption.setText(found.rule)

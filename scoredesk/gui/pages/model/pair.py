"""Two models, or a model and an incumbent: their swap set, and what differs between them."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabBar, QWidget

from scoredesk.core.target import Kind
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.plots.described import DescribedChart
from scoredesk.gui.widgets.banner import Placeholder
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.layout import STRETCH, column, label, row, scrolled
from scoredesk.gui.widgets.table import TableView
from scoredesk.jobs import compare
from scoredesk.runtime.parallel import Progress

_SWAPS, _DIFFERENCES = range(2)


class PairView(QWidget):
    def __init__(self, work: Work) -> None:
        super().__init__()
        self._work, self._chosen = work, dict[str, str]()
        self._swaps = Computed[compare.SwapSet](work.session.tasks, "swaps", work.changed.emit)
        self.views = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.views.setAccessibleName("Views of the pair")
        for title in ("Swap set", "What differs"):
            self.views.addTab(title)
        self.views.currentChanged.connect(work.changed)
        self.first, self.second = self._choice("Model"), self._choice("Against")
        self.sample = self._choice("Sample")
        tip = "The share that each approves. By default, about what the champion's cut-off does."
        self.approval = Number(1, 99, self._set_approval, tip, 1, 1, "% approved", "As the cut-off")
        self.approval.setAccessibleName("Approval rate")
        self.approval.setMinimumWidth(self.approval.sizeHint().width())
        self.swaps, self.differences = TableView("Swap set"), TableView("What differs")
        self.differences.fitting.wrap(1, 2)
        self.rules, self.chart = label(role="muted", wrap=True), DescribedChart()
        self.placeholder, self._stack = Placeholder(), QStackedWidget()
        self._swap_view, self._tools = QWidget(), QWidget()
        halves = row(scrolled(self.swaps, self.rules, STRETCH), self.chart)
        for half in range(2):
            halves.setStretch(half, 1)
        self._swap_view.setLayout(halves)
        for view in (self.placeholder, self._swap_view, self.differences):
            self._stack.addWidget(view)
        pair = self.first, label("against"), self.second
        self._tools.setLayout(row(self.views, 8, *pair, STRETCH, self.approval, self.sample))
        self.setLayout(column(self._tools, self._stack, spacing=4))

    def show_contenders(self, contenders: compare.Contenders) -> None:
        binary = self._work.kind is Kind.BINARY
        self.views.setTabVisible(_SWAPS, binary)
        self.views.updateGeometry()
        swapping = binary and self.views.currentIndex() == _SWAPS
        names = contenders.judged if swapping else list(contenders.models)
        self._tools.setVisible(len(contenders.names) > 1)
        for widget in (self.approval, self.sample):
            widget.setVisible(swapping)
        # The newest model against the newest rival is most likely the question in hand.
        project = self._work.session.project
        first = self._offer(self.first, names, project.model_name)
        others = [name for name in names if name != first]
        usual = next(reversed(contenders.incumbents), project.champion) if swapping else ""
        second = self._offer(self.second, others, usual or project.champion)
        if first is None or second is None:
            wanted = "another model, or add an incumbent" if swapping else "another model"
            self._say("Nothing to compare with yet", f"Fit {wanted}.")
        elif swapping:
            self._show_swaps(contenders, first, second)
        else:
            table = compare.differences(contenders.models[first], contenders.models[second])
            show_table(self.differences, table, stretch=True)
            self._stack.setCurrentWidget(self.differences)
            if not table.rows:
                self._say("Nothing differs", "They have the same settings, variables and bins.")

    def _show_swaps(self, contenders: compare.Contenders, first: str, second: str) -> None:
        sample = self._offer(self.sample, list(contenders.predictions), contenders.deciding_sample)
        asked = self._work.session.project.contest.approval
        self.approval.show_value(asked and 100 * asked)

        def job(_: Progress) -> compare.SwapSet:
            found = compare.swap_set(contenders, first, second, sample, asked)
            found.table  # noqa: B018 - it is kept, and takes a pass over the rows
            return found

        self._swaps.want((contenders, first, second, sample, asked), job)
        if (found := self._swaps.last) is None or self._swaps.problem:
            self._say("No swap set" if self._swaps.problem else "Counting…", self._swaps.problem)
            return
        self.approval.usual = round(100 * found.approval)
        show_table(self.swaps, found.table)
        self.swaps.fit_height(len(found.table.rows))
        self.rules.setText(found.table.help)
        self.chart.show_chart(found.chart)
        self._stack.setCurrentWidget(self._swap_view)

    def _say(self, title: str, text: str) -> None:
        self.placeholder.say(title, text)
        self._stack.setCurrentWidget(self.placeholder)

    def _choice(self, title: str) -> Choice:
        box = Choice({}, partial(self._choose, title))
        box.setAccessibleName(title)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setMinimumWidth(100)
        return box

    def _choose(self, title: str, name: str) -> None:
        self._chosen[title] = name
        self._work.changed.emit()

    def _offer(self, box: Choice, names: list[str], usual: str) -> str | None:
        """Show the analyst's choice if it is still on offer, or else the usual one or the first."""
        box.offer({name: name for name in names})
        wanted = (self._chosen.get(box.accessibleName()), usual, *names)
        shown = next((name for name in wanted if name in names), None)
        box.show_value(shown)
        return shown

    def _set_approval(self) -> None:
        session, percent = self._work.session, self.approval.number
        changed = compare.with_contest(
            session.project, approval=percent and round(percent / 100, 6)
        )
        session.commit("change comparison", changed, same_gesture=True)

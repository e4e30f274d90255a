"""The choice of how the editor's chart lays a variable out."""

from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.plots.scale import Spacing, spacings_for
from scoredesk.gui.widgets.fields import Choice

_HELP = (
    "The chart's axis (Shift+W). By value, equal steps are equally wide. By rank, width follows "
    "the rows, though a rare value keeps room to be seen. By bin, every bin is equally wide."
)
_CAPTIONS = {
    Spacing.LINEAR: "By value",
    Spacing.LOG: "By log value",
    Spacing.RANK: "By rank",
    Spacing.BIN: "By bin",
}


class AxisChoice(Choice):
    """It shows the axis that was found to suit the variable, until the analyst picks another."""

    def __init__(self, editor: Editor) -> None:
        super().__init__({}, editor.set_spacing, _HELP)
        self._editor = editor
        self.setAccessibleName("Axis")
        self.fit_contents()
        editor.settled.connect(self._follow)

    def step(self) -> None:
        self.setCurrentIndex((self.currentIndex() + 1) % self.count())
        self._editor.set_spacing(self.value)

    def _follow(self) -> None:
        totals, axis, chosen = self._editor.totals, self._editor.axis, self._editor.spacing
        if totals is None:
            return
        captions = _CAPTIONS | ({} if totals.levels is None else {Spacing.LINEAR: "By level"})
        self.offer({spacing: captions[spacing] for spacing in spacings_for(totals)})
        self.show_value(
            axis.spacing if axis else Spacing.LINEAR if chosen is Spacing.AUTO else chosen
        )

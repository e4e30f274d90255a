import numpy as np
import pytest

from scoredesk.gui.plots.described import DescribedChart
from scoredesk.sdk import Axis, Chart, Series


@pytest.mark.parametrize(("title", "lines"), [("", 2), ("Period", 3)])
def test_staggered_labels_have_room_for_their_second_line(qtbot, title, lines):
    labels = tuple(f"{2022 + at // 4} Q{at % 4 + 1}" for at in range(12))
    line = Series("Rate", np.arange(12.0), np.arange(12.0))
    qtbot.addWidget(view := DescribedChart())
    view.resize(9 * view.fontMetrics().horizontalAdvance(labels[0]) + 60, 300)
    view.show_chart(Chart("c", "Rate", Axis(title, labels=labels), Axis("Rate"), (line,)))
    with qtbot.waitExposed(view):
        view.show()
    axis = view.plot.getAxis("bottom")
    qtbot.waitUntil(lambda: axis.geometry().height() >= lines * view.fontMetrics().height())

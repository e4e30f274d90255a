"""Showing a table of results, with each figure's own style and tooltip."""

from scoredesk import sdk
from scoredesk.gui.widgets.layout import with_infinity
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.gui.widgets.tones import INKS
from scoredesk.report.marked import tone_of

# In characters. Text takes more where the figures leave room.
_WIDEST, _KEPT_FOR_TEXT = 44, 16


def show_table(view: TableView, table: sdk.Table, stretch: bool = False) -> None:
    """With `stretch`, the columns share the view's width. Long names give way to figures."""
    texts, known = table.texts, view.source.fields
    # Columns only widen while the same table shows, so that they hold still during a drag.
    least = [f.width for f in known] if [f.title for f in known] == [*table.header] else None

    def field(at: int, title: str) -> Field:
        cells = [line[at] for line in table.rows]
        metrics = {line: cell for line, cell in enumerate(cells) if isinstance(cell, sdk.Metric)}
        width = max((len(line[at]) for line in texts), default=0) + 1
        width = min(width, _WIDEST if metrics else _KEPT_FOR_TEXT)
        return Field(
            title,
            lambda line: texts[line][at],
            0 if stretch else max(width * (1 if metrics else 0.86), least[at] if least else 0),
            numeric=bool(metrics),
            help=next((metric.help for metric in metrics.values()), ""),
            tip=lambda n: (
                metrics[n].note or metrics[n].help if n in metrics else with_infinity(texts[n][at])
            ),
            colour=lambda n: _colour(cells[n]),
            holds_bins=not metrics,
        )

    view.show_rows([field(*pair) for pair in enumerate(table.header)], range(len(texts)))


def _colour(cell: str | sdk.Metric) -> str | None:
    undefined = isinstance(cell, sdk.Metric) and cell.value is None
    return "muted" if undefined else INKS.get(tone_of(cell))

"""Asking where a database table's scores go: into a file, or into a new table beside it."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines.engine import TableName
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, row
from scoredesk.jobs.engine_tables import table_name

_ABOUT = (
    "The database can write the rows of {} with their scores into a new table, so that no row "
    "leaves it. Or they can be brought to this computer, into a CSV or Parquet file."
)


class DestinationDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        table: TableName,
        into_table: Callable[[TableName], object],
        into_file: Callable[[], object],
    ) -> None:
        super().__init__(parent, "Save the Scores")
        self._into_table, self._into_file = into_table, into_file
        self.name, self.problem = QLineEdit(_typed((*table[:-1], f"{table[-1]}_scored"))), Banner()
        self.name.returnPressed.connect(self._create)
        self.file_button = button("Save to a file…", self._save)
        self.table_button = button("Create the table", self._create, "primary")
        self.lay_out(
            label(_ABOUT.format(".".join(table)), "muted", wrap=True),
            form({"New table": self.name}),
            self.problem,
            row(self.file_button, STRETCH, button("Cancel", self.reject), self.table_button),
        )
        self.setMinimumWidth(520)

    def _create(self) -> None:
        try:
            name = table_name(self.name.text())
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self.accept()
            self._into_table(name)

    def _save(self) -> None:
        self.accept()
        self._into_file()


def _typed(name: TableName) -> str:
    """As `table_name` reads it."""
    quoted = ('"{}"'.format(one.replace('"', '""')) if {*one} & {*'."'} else one for one in name)
    return ".".join(quoted)

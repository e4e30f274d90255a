"""A field for each option that a plugin declares."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout

from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import OptionValue
from scoredesk.gui.widgets.fields import Choice, Text
from scoredesk.gui.widgets.layout import add_field, plain_tip
from scoredesk.sdk import Option


class OptionFields:
    """The last rows of a form. `entered` gets the option, and its value as it was typed."""

    def __init__(self, form: QFormLayout, entered: Callable[[Option, OptionValue], object]) -> None:
        self._form, self._first_row, self._entered = form, form.rowCount(), entered
        self._declared: Sequence[Option] = ()
        self.by_name: dict[str, Choice | Text | QCheckBox] = {}

    def show_values(self, declared: Sequence[Option], values: Mapping[str, object]) -> None:
        if declared != self._declared:
            self._declared = declared
            while self._form.rowCount() > self._first_row:
                self._form.removeRow(self._first_row)
            self.by_name = {option.name: self._add(option) for option in declared}
        for option in declared:
            field, value = self.by_name[option.name], values.get(option.name, option.default)
            if isinstance(field, QCheckBox):
                with suppress(ScoreDeskError):  # before a reload, it may have had another type
                    field.setChecked(option.checked(value) is True)
            else:
                field.show_value(_written(value))

    def _add(self, option: Option) -> Choice | Text | QCheckBox:
        report = partial(self._entered, option)
        field: Choice | Text | QCheckBox
        if isinstance(option.default, bool):
            field = QCheckBox()
            field.setToolTip(plain_tip(option.help))
            field.clicked.connect(lambda checked: report(checked))
        elif option.choices:
            field = Choice({choice: choice for choice in option.choices}, report, option.help)
        else:
            field = Text(_written(option.default), report, option.help)
        add_field(self._form, option.title, field)
        return field


def _written(value: object) -> str:
    return write_number(value) if isinstance(value, float) else str(value)

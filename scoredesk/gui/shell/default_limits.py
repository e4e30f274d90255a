"""The binner and limits with which the window starts each new project."""

from contextlib import suppress
from dataclasses import replace

import msgspec
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.core.target import Kind
from scoredesk.gui.pages.bins.method_form import MethodForm
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, label, row
from scoredesk.plugin_host.declarations import checked_options
from scoredesk.plugin_host.registry import Registry

_KEY = "default-method"
IN_USE = "Using your default limits (Edit > Default Limits)."


def default_method(registry: Registry, kind: Kind | None = None) -> Method:
    """If its binner has gone, or no longer takes its options, the limits alone are kept."""
    method = Method()
    with suppress(msgspec.DecodeError, ScoreDeskError):
        saved = msgspec.json.decode(str(QSettings().value(_KEY, "{}")), type=Method)
        method = Method(limits=saved.limits)
        method = _checked(saved, registry)
    return method.for_kind(kind)


def start_with_defaults(session: Session) -> bool:
    """Give them to a project that has only just been made, and say whether that changed it."""
    project, method = session.project, default_method(session.registry)
    is_new = session.path is None and project.target is None and project.method == Method()
    if not is_new or method == project.method:
        return False
    had_changes = session.unsaved
    session.undo_stack.amend(replace(project, method=method))
    if not had_changes:
        session.mark_saved(session.project, None)
    return True


def _checked(method: Method, registry: Registry) -> Method:
    binner = registry.binner(method.binner)
    options = checked_options(binner.options, method.options, binner.id)
    return replace(method, options={name: options[name] for name in method.options})


class DefaultLimitsDialog(Dialog):
    def __init__(self, parent: QWidget, registry: Registry) -> None:
        super().__init__(parent, "Default Limits")
        self._registry = registry
        self.form, self.problem = MethodForm(registry, self._show), Banner()
        self.reset_button = button("Reset", lambda: self._show(Method()))
        self.save_button = button("Save", self._save, "primary")
        note = "New projects in the window start with these. Existing ones keep their own."
        self.lay_out(
            label(note, wrap=True),
            self.form,
            self.problem,
            STRETCH,
            row(self.reset_button, STRETCH, button("Cancel", self.reject), self.save_button),
            size=(360, 400),
        )
        self.save_button.setDefault(True)
        self._show(default_method(registry))
        self.form.binner.setFocus()

    def _show(self, method: Method) -> None:
        self.problem.hide()
        self.form.show_method(method, Kind.BINARY, True, 0.05)
        self.form.min_share.setSpecialValueText("Auto")

    def _save(self) -> None:
        self.save_button.setFocus()  # which commits what is half typed
        try:
            method = _checked(self.form.method, self._registry)
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        QSettings().setValue(_KEY, msgspec.json.encode(method).decode())
        self.accept()

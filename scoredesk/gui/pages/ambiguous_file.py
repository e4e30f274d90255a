"""Asking the analyst how to read a file that could be read in more than one way."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from scoredesk.gui.widgets.questions import ask
from scoredesk.project.read_options import AmbiguousFile, ReadOptions, ScoringOptions


def options_to_retry(
    parent: QWidget, error: AmbiguousFile, options: ReadOptions
) -> ReadOptions | None:
    """None if the analyst gives no answer."""
    labels = {error.caption(label): label for label in error.choices}
    if answer := ask(parent, error.question, list(labels)):
        option, value = error.setting(labels[answer])
        given = options if hasattr(options, option) else ScoringOptions.of(options)
        return replace(given, **{option: value})
    return None

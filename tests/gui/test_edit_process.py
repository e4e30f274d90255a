"""`sd.edit` tunes the interpreter only while its window is open."""

import gc
import sys

import pytest

from tests.gui.test_edit import edit, loans  # noqa: F401 (fixtures)
from tests.runtime.process import process_settings


@pytest.mark.parametrize("frozen", [False, True])
def test_the_process_is_as_before_once_the_window_closes(edit, loans, frozen):  # noqa: F811
    def look_and_quit(hands):
        assert not gc.isenabled()
        assert sys.getswitchinterval() < before["switch interval"]
        hands.press("Ctrl+Q")

    (gc.freeze if frozen else gc.unfreeze)()
    gc.enable()
    try:
        before = process_settings()
        edit(look_and_quit, loans, "creditability")
        assert process_settings() == before
    finally:
        gc.disable()  # as the window's tests run
        gc.unfreeze()

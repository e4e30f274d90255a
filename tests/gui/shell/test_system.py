import ctypes
import sys

import pytest

from scoredesk.cli import main

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")


def test_a_missing_system_library_is_named_with_its_packages(monkeypatch, capsys):
    def lacking(_):
        raise OSError("libEGL.so.1: cannot open shared object file: No such file or directory")

    monkeypatch.setattr(ctypes, "CDLL", lacking)
    assert main([]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "(libEGL.so.1)" in line
    assert "apt-get install libegl1" in line


def test_without_a_display_it_says_so(monkeypatch, capsys):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 2
    assert "no display" in capsys.readouterr().err

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtGui import QImage

from scoredesk.cli import main
from scoredesk.gui.shell import desktop
from scoredesk.gui.shell.desktop import linux

ROOT = Path(__file__).resolve().parents[1]
HEAVY = ("PySide6", "pandas", "numba")


def loaded_after(code):
    report = f"import sys; print(*(name for name in {HEAVY} if name in sys.modules), sep=',')"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize("arguments", [["--help"], ["bin", "--help"]])
def test_help_imports_no_heavy_library(arguments):
    code = f"from scoredesk.cli import main\ntry: main({arguments})\nexcept SystemExit: pass"
    assert loaded_after(code) == ""


def test_the_window_shows_before_pandas_and_numba(tmp_path):
    code = f"""
from PySide6.QtCore import QSettings
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})
from scoredesk.gui.shell.application import MainWindow, start_application
application, window = start_application(), MainWindow()
window.show()
assert not window.windowIcon().pixmap(32).isNull()
"""
    assert loaded_after(code) == "PySide6"


def test_every_library_that_is_imported_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].casefold().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {*map(plain, project["dependencies"])}
    # Only a database's driver may import what its extra installs. PySpark brings gRPC and Py4J.
    extras = project["optional-dependencies"]
    for_drivers = {*map(plain, extras["postgres"] + extras["spark"]), "grpc", "py4j"}
    imported = set()
    for path in (*ROOT.glob("scoredesk/**/*.py"), *ROOT.glob("plugins/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else node.names
                found = {getattr(name, "name", name).partition(".")[0] for name in names}
                imported |= found - for_drivers if path.parent.name == "drivers" else found
    owners = metadata.packages_distributions()
    others = {name for name in imported - sys.stdlib_module_names if "scoredesk" not in name}
    assert [name for name in others if not declared & {*map(plain, owners[name])}] == []


@pytest.mark.skipif(sys.platform != "linux", reason="the files of freedesktop.org")
class TestLinux:
    @pytest.fixture
    def share(self, tmp_path, monkeypatch):
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
        return tmp_path

    def program(self, share):
        entry = (share / "applications/scoredesk.desktop").read_text()
        line = re.search("Exec=(.*)", entry)[1].replace("\\\\", "\\").replace("%%", "%")
        # Within quotes, a desktop file escapes what a shell does.
        shown = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True)
        return shown.splitlines()

    def test_the_menu_entry_and_file_type_come_and_go(self, share):
        assert main(["desktop"]) == 0
        launcher, argument = self.program(share)
        assert (Path(launcher).name, argument) == ("scoredesk-gui", "%f")
        assert os.access(launcher, os.X_OK)
        assert not QImage(str(share / "icons/hicolor/scalable/apps/scoredesk.svg")).isNull()
        if shutil.which("update-mime-database"):
            assert "application/x-scoredesk:*.scoredesk" in (share / "mime/globs2").read_text()
        assert main(["desktop", "--remove"]) == 0
        assert list(share.rglob("*scoredesk*")) == []

    def test_the_launcher_says_when_there_is_no_display(self):
        done = subprocess.run([desktop.launcher()], env={}, capture_output=True, text=True)
        assert done.returncode == 1
        assert "There is no display" in done.stderr

    def test_an_awkward_path_survives(self, share):
        path = Path('/opt/my "apps" $HOME `x` \\ 100%/scoredesk-gui')
        linux.add(path)
        assert self.program(share) == [str(path), "%f"]

    def test_a_folder_that_cannot_be_written_is_a_plain_error(self, share, capsys):
        (share / "applications").write_text("")
        assert main(["desktop"]) == 2
        assert "Cannot change the menu entry" in capsys.readouterr().err


def test_the_windows_entries_come_and_go(tmp_path, monkeypatch):
    """Against a stand-in for the registry: this shows the logic, not that Windows accepts it."""
    keys, ran = {}, []

    def delete(_, key):
        assert not [other for other in keys if other.startswith(f"{key}\\")]
        del keys[key]

    registry = SimpleNamespace(HKEY_CURRENT_USER=1, REG_SZ=1, DeleteKey=delete)
    registry.SetValue = lambda _, key, __, value: keys.update({key: value})
    windows = {"__name__": "windows"}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "winreg", registry)
        patch.setattr(sys, "platform", "win32")
        exec(Path(desktop.__file__).with_name("windows.py").read_text(), windows)
    windows["subprocess"] = SimpleNamespace(
        run=lambda _, env, **__: ran.append(env), DEVNULL=0, CREATE_NO_WINDOW=0
    )
    windows |= {"_tell_explorer": list, "_icon": lambda: tmp_path / "scoredesk.ico"}
    for name in ("APPDATA", "SYSTEMROOT"):
        monkeypatch.setenv(name, str(tmp_path))

    launcher = tmp_path / "My Apps" / "scoredesk-gui.exe"
    windows["add"](launcher)
    kind = keys[r"Software\Classes\.scoredesk"]
    assert keys[rf"Software\Classes\{kind}\shell\open\command"] == f'"{launcher}" "%1"'
    assert QImage(keys[rf"Software\Classes\{kind}\DefaultIcon"]).width() == 256
    assert ran[0]["TARGET"] == str(launcher)
    windows["remove"]()
    assert (keys, list(tmp_path.iterdir())) == ({}, [])

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

import scoredesk as sd
from scoredesk.jobs.plugins import set_enabled
from scoredesk.plugin_host import registry as registry_module
from scoredesk.plugin_host.registry import installed
from tests.plugin_host.writing import binner_text, write_package

X, Y = np.arange(100), np.arange(100) % 3 == 0


def scanned(reload=()):
    installed().scan(reload)
    return installed()


def cuts_by(binner):
    return sd.bin_variable(X, Y, binner=binner).cuts


def test_files_load_from_the_users_folder_and_the_path(plugin_folder, tmp_path, monkeypatch):
    (plugin_folder / "random.py").write_text(binner_text("own", before="from random import seed"))
    (plugin_folder / "_draft.py").write_text("1 / 0")
    (plugin_folder / "notes.txt").write_text("1 / 0")
    shared = tmp_path / "équipe 团队"
    shared.mkdir()
    # As Notepad saves it, and under the same name as the other.
    text = binner_text("team", "[60]", before="# café")
    (shared / "random.py").write_text(text, "utf-8-sig", newline="\r\n")
    folders = ["", str(shared), str(shared), str(plugin_folder)]
    monkeypatch.setenv("SCOREDESK_PLUGIN_PATH", os.pathsep.join(folders))
    assert scanned().failures == []
    assert (cuts_by("own"), cuts_by("team")) == ([30], [60])


def test_a_relative_or_absent_folder_is_named(plugin_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here.py").write_text(binner_text("here"))
    monkeypatch.setenv("SCOREDESK_PLUGIN_PATH", os.pathsep.join([".", str(tmp_path / "gone")]))
    relative, absent = scanned().failures
    assert "only full paths" in relative.cause
    assert "not a folder" in absent.cause
    assert "here" not in installed().binners


def test_nothing_loads_from_the_current_folder_or_beside_the_data(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    write_package(tmp_path, "trap", binner_text("trap", before=trap))
    for name in ("plugins/trap.py", "scoredesk_plugins/__init__.py", "pluggy.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(trap)
    (tmp_path / "data.csv").write_text("x,y\n" + "1,0\n2,1\n1,1\n2,1\n2,0\n" * 20)
    command = [sys.executable, "-m", "scoredesk", "bin", "data.csv", "--target", "y", "--json"]
    environment = os.environ | {"SCOREDESK_PLUGIN_PATH": os.pathsep}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert json.loads(done.stdout)["variables"]
    assert not (tmp_path / "ran").exists()


def test_a_package_loads_unless_it_lies_in_the_current_folder(plugin_folder, tmp_path, monkeypatch):
    write_package(tmp_path / "site", "packaged", binner_text("packaged"))
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.chdir(tmp_path / "site")  # as in a notebook, whose folder is on the path
    assert "packaged" not in scanned().binners
    monkeypatch.chdir(tmp_path)
    assert scanned().origins[installed().binner("packaged")] == "packaged"
    (tmp_path / "site" / "packaged.py").write_text(binner_text("packaged", "[30, 70]"))
    scanned(["packaged"])
    assert cuts_by("packaged") == [30, 70]
    monkeypatch.undo()


def test_each_broken_file_is_named_and_the_rest_load(plugin_folder):
    texts = {
        "a_clash": binner_text("dp"),
        "b_exit": "import sys\nsys.exit(3)",
        "c_raises": "\n\nundefined",
        "d_syntax": "def (",
        "e_busy": "import scoredesk\nfrom nowhere import nothing",
        "z_good": binner_text(),
    }
    for name, text in texts.items():
        (plugin_folder / f"{name}.py").write_text(text)
    clash, exits, raises, syntax, lacks = scanned().failures
    assert clash.cause == "The id 'dp' is taken by scoredesk_plugins.binners.dp."
    assert exits.cause == "SystemExit: 3 (b_exit.py, line 2)"
    assert raises.cause == "NameError: name 'undefined' is not defined (c_raises.py, line 3)"
    assert "c_raises.py" in raises.details
    assert "registry.py" not in raises.details
    assert "d_syntax.py, line 1" in syntax.cause
    assert "No module named 'nowhere'" in lacks.cause
    assert cuts_by("mine") == [30]
    assert sd.bin_variable(X, Y, max_bins=2, min_share=0.1, trend="none").proof == "proven optimal"
    with pytest.raises(sd.ScoreDeskError, match=r"no binner 'raises'.*c_raises\.py failed to load"):
        cuts_by("raises")


def test_an_import_that_never_ends_is_given_up(plugin_folder, monkeypatch):
    monkeypatch.setattr(registry_module, "IMPORT_SECONDS", 0.5)
    monkeypatch.setattr(sys, "release", threading.Event(), raising=False)
    (plugin_folder / "stuck.py").write_text("import sys\nsys.release.wait()")
    try:
        assert "had not finished loading" in scanned().failures[0].cause
        assert "dp" in installed().binners
    finally:
        sys.release.set()


def test_a_plugin_that_bins_while_it_loads_is_told_so(plugin_folder, monkeypatch):
    monkeypatch.setattr(registry_module, "_installed", registry_module.Registry())
    (plugin_folder / "eager.py").write_text(
        "import scoredesk\nscoredesk.bin_variable([1, 2], [0, 1])"
    )
    assert "while it is imported" in installed().failures[0].cause
    monkeypatch.undo()


def test_only_what_is_reloaded_is_read_again(plugin_folder):
    path = plugin_folder / "mine.py"
    path.write_text(binner_text(cuts="[30]"))
    exact = scanned().binner("dp")
    path.write_text(binner_text(cuts="[40]"))  # the same size, within the same second
    scanned()
    assert cuts_by("mine") == [30]
    scanned([str(path)])
    assert cuts_by("mine") == [40]
    assert installed().binner("dp") is exact
    path.unlink()
    assert "mine" not in scanned().binners


def test_a_disabled_file_is_not_imported_and_frees_its_id(plugin_folder):
    first, ran = plugin_folder / "first.py", plugin_folder / "ran"
    first.write_text(binner_text(before=f"open({str(ran)!r}, 'w').close()"))
    (plugin_folder / "second.py").write_text(binner_text(cuts="[70]"))
    set_enabled(str(first), False, installed())
    assert (scanned().disabled, installed().failures) == ([str(first)], [])
    assert cuts_by("mine") == [70]
    assert not ran.exists()
    set_enabled(str(first), True, installed())
    assert scanned().disabled == []
    assert cuts_by("mine") == [30]


KERNEL = """
from scoredesk.sdk import kernel

@kernel
def cut():
    return {}
"""


def test_an_edited_kernel_is_compiled_anew(plugin_folder):
    path = plugin_folder / "compiled.py"
    for cut in (30.0, 400.0 / 8):
        path.write_text(binner_text(cuts="[cut()]", before=KERNEL.format(cut)))
        scanned([str(path)])
        assert cuts_by("mine") == [cut]


def test_a_kernel_runs_where_nothing_can_be_cached():
    names = {}
    exec(compile(KERNEL.format(7), "<no file>", "exec"), names)
    assert names["cut"]() == 7

"""Outside plugins in a process of their own."""

import sys

import numpy as np
import psutil
import pytest

import scoredesk as sd
from scoredesk.cli import main
from scoredesk.core.errors import Cancelled
from scoredesk.plugin_host.registry import installed
from scoredesk.runtime import stopping
from scoredesk.runtime.waiting import watched
from tests.plugin_host.writing import binner_text, evaluator_text, plugin_processes

X, Y = np.arange(100), np.arange(100) % 3 == 0
WAY = "(Option('bad', True, 'Bad'),)"


@pytest.fixture
def write(plugin_folder):
    def written(text):
        (plugin_folder / "mine.py").write_text(text)
        installed().scan([str(plugin_folder / "mine.py")])

    return written


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True: pass", r"was stopped after 1 s without an answer \(mine.py, line 3\)"),
        # This holds the GIL in compiled code.
        ("re.match('(a+)+$', 99 * 'a' + 'b')", r"was stopped .*\(mine.py, line 3\)"),
        ("ctypes.string_at(0)", r"crashed \(mine.py, line 3\)"),
        ("os._exit(0)", "crashed"),
    ],
)
def test_a_binner_that_hangs_or_crashes_is_named_and_ended(write, monkeypatch, code, cause):
    monkeypatch.setenv("SCOREDESK_PLUGIN_SECONDS", "1")
    before = f"import ctypes, os, re\ndef bad():\n    {code}"
    write(binner_text(cuts="bad() if options['bad'] else [30]", options=WAY, before=before))
    # The second time, nothing is started and so nothing is waited for.
    for watcher in (lambda _: None, pytest.fail):
        with watched(watcher), pytest.raises(sd.ScoreDeskError, match=f"binner 'mine' {cause}"):
            sd.bin_variable(X, Y, binner="mine")
        assert not plugin_processes()
    with watched():
        assert sd.bin_variable(X, Y, binner="mine", bad=False).cuts == [30]


def test_a_fault_that_is_reported_and_then_survived_is_a_crash(write):
    """Windows reports an access violation in ctypes, which then turns it into an exception."""
    before = "import faulthandler, sys\nfrom traceback import walk_stack"
    serving = "next(f for f, _ in walk_stack(sys._getframe()) if f.f_code.co_name == 'serve')"
    cuts = f"faulthandler.dump_traceback({serving}.f_locals['replies']) or [30]"
    write(binner_text(cuts=cuts, before=before))
    with watched(), pytest.raises(sd.ScoreDeskError, match=r"crashed \(mine.py, line 11\)"):
        sd.bin_variable(X, Y, binner="mine")
    assert not plugin_processes()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_a_plugin_is_given_up_though_a_worker_of_its_own_lives_on(write, monkeypatch, tmp_path):
    monkeypatch.setenv("SCOREDESK_PLUGIN_SECONDS", "2")
    wait = f"Path({str(tmp_path / 'worker')!r}).write_text(str(os.getpid())); time.sleep(60)"
    before = f"import os, time\nfrom pathlib import Path\ndef wait():\n    {wait}; os._exit(0)"
    write(binner_text(cuts="os.wait() if os.fork() else wait()", before=before))
    with watched(), pytest.raises(sd.ScoreDeskError, match="was stopped"):
        sd.bin_variable(X, Y, binner="mine")
    worker = psutil.Process(int((tmp_path / "worker").read_text()))
    assert worker.status() != psutil.STATUS_ZOMBIE
    worker.kill()


def test_an_option_may_default_to_a_type_of_the_plugin(write):
    before = "import enum\nclass Cut(enum.IntEnum):\n    LOW = 30"
    options = "(Option('cut', Cut.LOW, 'Cut'),)"
    write(binner_text(cuts="[options['cut'].value]", options=options, before=before))
    with watched():
        assert sd.bin_variable(X, Y, binner="mine").cuts == [30]


def test_a_signal_that_ends_scoredesk_ends_a_plugin_at_work(write, monkeypatch):
    monkeypatch.setattr(stopping, "_duties", [])

    def signalled(_):
        (process,) = plugin_processes()
        stopping.clear_up()
        process.wait(10)
        raise Cancelled

    write(binner_text(cuts="any(iter(int, 1))"))
    with watched(signalled), pytest.raises(Cancelled):
        sd.bin_variable(X, Y, binner="mine")


def test_a_watcher_is_told_the_name_and_can_end_the_process(write):
    def cancel(name):
        assert name == "the binner 'mine'"
        assert plugin_processes()
        raise Cancelled

    write(binner_text(cuts="any(iter(int, 1))"))
    with watched(cancel), pytest.raises(Cancelled):
        sd.bin_variable(X, Y, binner="mine")
    assert not plugin_processes()


def test_one_process_serves_until_a_reload_whatever_the_plugin_prints(write, capfd):
    write(binner_text(cuts="print('Hello') or [30]"))
    with watched():
        assert [sd.bin_variable(X, Y, binner="mine").cuts for _ in range(3)] == 3 * [[30]]
        assert len(plugin_processes()) == 1
        write(binner_text(cuts="input()"))
        assert not plugin_processes()
        with pytest.raises(sd.ScoreDeskError, match=r"EOFError.*\(mine.py, line 10\)"):
            sd.bin_variable(X, Y, binner="mine")
    assert "Hello" in capfd.readouterr().err


def test_a_threshold_moves_even_after_its_process_has_gone(write):
    write(evaluator_text("cut_at(0.3)"))
    with watched():
        found = sd.evaluate(Y, X / 100, "mine")
        assert found.at(0.25).metrics["flagged"] == 25
        psutil.wait_procs([process.kill() or process for process in plugin_processes()])
        assert found.at(0.75).metrics["flagged"] == 75


def test_the_check_ends_on_a_plugin_that_does_not(write, monkeypatch, capsys):
    monkeypatch.setenv("SCOREDESK_PLUGIN_SECONDS", "1")
    write(evaluator_text("any(iter(int, 1))"))
    assert main(["plugins", "check", "mine"]) == 1
    assert "was stopped after 1 s" in capsys.readouterr().out

import json

import pytest

from scoredesk.cli import main
from scoredesk.plugin_host.registry import installed
from tests.plugin_host.writing import EXAMPLE, binner_text


@pytest.fixture
def run(plugin_folder, capsys):
    """A command, as in a process of its own: the exit status, the output and the notices."""

    def command(*arguments):
        installed().scan()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as ending:
            status = ending.code
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def bin_sample(run, sample_path):
    return lambda *flags: run("bin", sample_path, "--target", "creditability", "--json", *flags)


def cuts_of_duration(output):
    return next(v["cuts"] for v in json.loads(output)["variables"] if v["name"].startswith("dur"))


def test_a_new_binner_works_at_once_with_its_flag(run, bin_sample, plugin_folder, doc_examples):
    status, output, _ = run("plugins", "new", "round")
    assert (status, output) == (0, f"{plugin_folder / 'round.py'}\n")
    assert (plugin_folder / "round.py").read_text() == doc_examples("plugins.md")[0]
    assert cuts_of_duration(bin_sample("--binner", "round", "--step", "12")[1]) == [12, 24, 36]
    assert len(cuts_of_duration(bin_sample("--binner=round")[1])) > 3
    assert "--step X" in run("bin", "--binner", "round", "--help")[1]
    assert run("plugins", "check", "round")[:2] == (0, "round passes.\n")


def test_new_says_how_to_load_a_file_written_elsewhere(run, tmp_path):
    status, _, notices = run("plugins", "new", "my-2nd", "-o", tmp_path / "a" / "b")
    assert status == 0
    assert "SCOREDESK_PLUGIN_PATH" in notices
    assert 'id = "my-2nd"' in (tmp_path / "a" / "b" / "my_2nd.py").read_text()


@pytest.mark.parametrize(
    ("name", "cause"), [("kept", "exists already"), ("dp", "is taken"), ("../x", "An id is")]
)
def test_new_refuses(run, tmp_path, name, cause):
    (tmp_path / "kept.py").write_text("my work")
    status, _, notices = run("plugins", "new", name, "-o", tmp_path)
    assert status == 2
    assert cause in notices
    assert (tmp_path / "kept.py").read_text() == "my work"


OPTIONS = """(
        Option("least_cut", 10, "Least", "From 1% up", low=-50),
        Option("double", True, "Double"),
        Option("side", "left", "Side", choices=("left", "right")),
        Option("seed", 0, "Seed"),
    )"""
CUT = (
    "[options['least_cut'] * (1 + options['double']) + 4 * (options['side'] == 'right')"
    " + options['seed']]"
)


@pytest.mark.parametrize(
    ("flags", "cut"),
    [
        ((), 20),
        (("--least-cut", "6"), 12),
        (("--no-double",), 10),
        (("--no-double", "--double", "--side=right"), 24),
        (("--seed", "5", "--least-cut", "-5", "--option", "seed=40"), 30),
    ],
)
def test_options_of_each_type_become_flags(bin_sample, plugin_folder, flags, cut):
    (plugin_folder / "mine.py").write_text(binner_text(cuts=CUT, options=OPTIONS))
    assert cuts_of_duration(bin_sample(*flags, "--binner", "mine")[1]) == [cut]


def test_flags_are_explained_and_checked(run, bin_sample, plugin_folder):
    (plugin_folder / "mine.py").write_text(binner_text(options=OPTIONS))
    assert "From 1% up (default: 10)" in run("bin", "--binner", "mine", "-h")[1]
    assert "whole number from -50" in bin_sample("--binner", "mine", "--least-cut", "1.5")[2]
    assert bin_sample("--side", "left") == (2, "", "scoredesk: --side needs --binner mine.\n")


def test_evaluators_have_flags_too(run, tmp_path, monkeypatch):
    monkeypatch.setenv("SCOREDESK_PLUGIN_PATH", str(EXAMPLE / "scoredesk_example"))
    (tmp_path / "d.csv").write_text("y,p\n1,0.9\n0,0.7\n1,0.4\n0,0.2\n")
    start = "evaluate", tmp_path / "d.csv", "--actual", "y", "--predicted", "p", "--json"
    own = json.loads(run(*start, "--kind", "calibration", "--bands", "2")[1])["metrics"]
    assert own["brier"] == pytest.approx((0.01 + 0.49 + 0.36 + 0.04) / 4)
    # One event and one non-event are passed.
    assert json.loads(run(*start, "--fn-value", "-8")[1])["metrics"]["profit"] == -8 + 1


def test_a_plugin_that_is_off_or_broken_answers_to_its_usual_name(
    run, bin_sample, plugin_folder, monkeypatch
):
    (plugin_folder / "mine.py").write_text(binner_text())
    for name in ("a", "b", "c", "my_own"):
        (plugin_folder / f"{name}.py").write_text("1 / 0")
    for name in ("mine", "best-ks"):
        assert run("plugins", "disable", name)[0] == 0
        assert run("plugins", "enable", name)[0] == 0
    assert json.loads(run("plugins", "--json")[1])["disabled"] == []
    monkeypatch.chdir(plugin_folder.parent)
    for name in ("my-own", f"{plugin_folder.name}/my_own.py"):
        status, output, _ = run("plugins", "check", name)
        assert (status, "(my_own.py, line 1)" in output) == (1, True)
    told = bin_sample("--binner", "my-own")[2]
    assert ("my_own.py failed to load" in told, "a.py" in told) == (True, False)


def test_listing_disabling_and_enabling(run, bin_sample, plugin_folder):
    path = plugin_folder / "mine.py"
    path.write_text(binner_text())
    (plugin_folder / "broken.py").write_text("print('Loading')\n1 / 0")
    assert run("plugins", "disable", "mine")[:2] == (0, "")
    listed = json.loads(run("plugins", "--json")[1])
    assert listed["disabled"] == [str(path)]
    assert listed["folder"] == str(plugin_folder)
    assert "ZeroDivisionError" in listed["failures"][0]["cause"]
    assert "mine.py is disabled" in bin_sample("--binner", "mine")[2]
    assert run("plugins", "enable", "mine.py")[0] == 0
    assert str(path) in run("plugins")[1]
    assert run("plugins", "check", "broken.py")[0] == 1
    for needed in ("dp", "classification"):
        assert "cannot be disabled" in run("plugins", "disable", needed)[2]

"""The real program, editing and saving without a pause until it is killed.

`python -m tests.gui.killed PROJECT JOURNAL SAVE_EVERY PAGE`. Edit number n puts a cut at
30 + n / 10^6, and writes n into one other part of a finished project, each in its turn. The journal
gets a line of `n time` for the state at the start and after each edit.
"""

import sys
import time
import warnings
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import scoredesk as sd
from scoredesk.gui.pages.page import PageId
from scoredesk.gui.shell.application import run_window, start_application
from scoredesk.gui.shell.window import MainWindow

# Each part: how a number is written into an `sd.Project`, and whether a saved project holds it.
PARTS = [
    (
        lambda p, n: p.derive("spare", f"age + {n}"),
        lambda p, n: p.variables["spare"].formula == f"age + {n}",
    ),
    (
        lambda p, n: p.edit_exclusion(p.project.exclusions[0].name, name=f"Policy {n}"),
        lambda p, n: p.exclusions[0].name == f"Policy {n}",
    ),
    (
        lambda p, n: p.set_groups("branch", [[f"branch {n % 11}"]]),
        lambda p, n: (f"branch {n % 11}",) in p.variables["branch"].binning.bins.groups,
    ),
    (
        lambda p, n: p.rename_model(p.models[-1], f"Challenger {n}"),
        lambda p, n: f"Challenger {n}" in p.candidates,
    ),
    (
        lambda p, n: p.set_grades(names=[f"{letter}{n}" for letter in "ABCD"]),
        lambda p, n: p.grades.names[0] == f"A{n}",
    ),
    (
        lambda p, n: p.set_reason_code("age", f"R{n}"),
        lambda p, n: p.reason_codes.coded[0].code == f"R{n}",
    ),
    (
        lambda p, n: p.set_monitoring(limits={"score_psi": (0.1, 1 + n)}),
        lambda p, n: p.monitoring.limits.score_psi.breach == 1 + n,
    ),
]


def edit_number(project):
    """Of the last edit that the project holds. It must hold those before, and its rejects."""
    binning = project.variables["age"].binning
    last = round((binning.bins.cuts[0] - 30) * 1e6) if binning.hand_edited else 0
    for number in range(1, last + 1)[-len(PARTS) :]:
        _, holds = PARTS[number % len(PARTS)]
        assert holds(project, number), number
    assert project.inference is not None
    return last


def edited(session, number):
    write, _ = PARTS[number % len(PARTS)]
    project = sd.Project.of(session.project, session.dataset)
    return write(project.set_cuts("age", [30 + number / 1e6, 50]), number).project


def main(path, journal, save_every, page):
    def step():
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            box.buttons()[0].click() if "Recover" in box.text() else overwrite(box)
            return
        window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, MainWindow))
        session = window.session
        if session is None or session.assignment is None:
            return
        number = edit_number(session.project)
        if journal.tell():
            number += 1
            session.commit("edit", edited(session, number))
        else:  # load all that is needed, so that the edits then come without a pause
            window.workspace.show_page(page)
            for trial in range(len(PARTS)):
                edited(session, trial)
        journal.write(f"{number} {time.time()}\n")
        if save_every and number % save_every == 0 and not window.tasks.running.get("save"):
            window.files.save()

    def overwrite(box):
        # Killed between saving and noting the save: the file is newer than the autosave knows.
        next(button for button in box.buttons() if button.text() == "Overwrite").click()

    timer = QTimer(start_application(), interval=15)
    timer.timeout.connect(step)
    timer.start()
    run_window(path)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    with Path(sys.argv[2]).open("w", buffering=1) as lines:
        main(Path(sys.argv[1]), lines, int(sys.argv[3]), PageId(sys.argv[4]))

"""The real program, editing and saving without a pause until it is killed.

`python -m tests.gui.killed PROJECT JOURNAL SAVE_EVERY`. Edit number n puts a cut at 30 + n / 10^6,
and the journal gets a line of `n time` for the state at the start and after each edit.
"""

import sys
import time
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from scoredesk.gui.shell.application import run_window, start_application
from scoredesk.gui.shell.window import MainWindow
from tests.modelling import by_hand


def edit_number(project):
    binning = project.variables["age"].binning
    return round((binning.bins.cuts[0] - 30) * 1e6) if binning.hand_edited else 0


def main(path, journal, save_every):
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
            cuts = (30 + number / 1e6, 50.0)
            session.commit("move cut", by_hand(session.project, session.dataset, "age", cuts=cuts))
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
    with Path(sys.argv[2]).open("w", buffering=1) as lines:
        main(Path(sys.argv[1]), lines, int(sys.argv[3]))

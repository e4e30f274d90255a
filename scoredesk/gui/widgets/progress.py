"""The status bar's account of running jobs."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from scoredesk.gui.tasks import Tasks
from scoredesk.gui.widgets.layout import button, label, row


class TaskProgress(QWidget):
    """It polls, so that quick jobs never flash up and busy ones never flood the event queue."""

    def __init__(self) -> None:
        super().__init__()
        self._watched: list[Tasks] = []
        self._title = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_button = button("Cancel", self.cancel, "link")
        self.setLayout(row(self._title, self._bar, self.cancel_button, 6))
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or the page would jump as jobs come and go
        self.setSizePolicy(policy)
        self._timer = QTimer(self, interval=120)
        self._timer.timeout.connect(self._poll)
        self.hide()

    @property
    def text(self) -> str:
        return self._title.text()

    def watch(self, tasks: Tasks) -> None:
        self._watched.append(tasks)
        tasks.changed.connect(self._wake)
        self._wake()

    def forget(self, tasks: Tasks) -> None:
        self._watched.remove(tasks)

    def cancel(self) -> None:
        for tasks in self._watched:
            tasks.cancel_visible()

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _poll(self) -> None:
        running = [task for tasks in self._watched for task in tasks.running.values()]
        shown = [task for task in running if task.visible]
        self.setVisible(bool(shown))
        if not running:
            self._timer.stop()
        if not shown:
            self._title.clear()
            return
        task = shown[-1]
        count = f": {task.done:,} of {task.total:,}" if task.done else "…"
        if task.done and task.total == 100:
            count = f": {task.done}%"
        awaited = " and ".join(dict.fromkeys(filter(None, (one.awaited for one in shown))))
        self._title.setText(f"Waiting for {awaited}…" if awaited else task.title + count)
        self._bar.setRange(0, task.total if task.done else 0)
        self._bar.setValue(task.done)

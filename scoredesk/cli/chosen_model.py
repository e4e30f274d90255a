"""The model of a saved project that a command works on, and saving a change to it."""

from argparse import Namespace

from scoredesk.io.project_file import ProjectFile
from scoredesk.jobs.save import save
from scoredesk.project.candidates import champion_notices, for_use, open_model
from scoredesk.project.change_log import logged, with_step_reason
from scoredesk.project.state import Project


class ChosenModel:
    """`project` has the model of `--model` open, or else the champion."""

    def __init__(self, arguments: Namespace) -> None:
        self._file, self._reason = ProjectFile(arguments.project), arguments.reason
        saved = self._file.load()
        self._was_open = saved.model_name
        self.project = for_use(saved, arguments.model)
        self.notices = champion_notices(saved, arguments.model)

    def keep(self, edited: Project, action: str) -> bool:
        """Log and save a change, with the same model open as before. False if there is none."""
        if edited == self.project:
            return False
        before = self.project
        self.project = with_step_reason(before, logged(before, edited, action), self._reason)
        save(open_model(self.project, self._was_open), None, self._file)
        return True

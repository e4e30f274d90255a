"""Giving a bin the name that was typed in the bin table, or beside the list of levels."""

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.jobs.overrides import name_bin


def rename_bin(editor: Editor, index: int, text: str) -> bool:
    """False, with the reason said, if the name is refused."""
    name = editor.name or ""
    try:
        named = name_bin(editor.session.project, name, index, text)
    except ScoreDeskError as error:
        editor.refused.emit(str(error))
        return False
    editor.refused.emit("")
    editor.session.commit("name bin", named, name)
    return True

"""Making one undo step of a run of nudges."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from curator.document import Edit, Step
from curator.gui.state.session import Session
from curator.layouts import Editor
from curator.messages import Record, changed, differences


class NudgeRun(QObject):
    """Each nudge takes the place of the one before, until the selection changes or another edit comes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._edit: Edit | None = None
        """All that the run has done so far."""
        self._record_before: Record = {}
        session.object_selection.changed.connect(self._end)

    def extend(self, title: str, change: Callable[[Editor], object]) -> None:
        """Change the frame on show, as part of the run if there is one."""
        session = self._session
        shown = session.shown
        assert shown is not None
        editor = Editor(shown.frame)
        change(editor)
        if not editor.changes:
            return
        if self._edit is None or not session.document.can_amend(self._edit):
            self._record_before = shown.frame.whole
            self._edit = Edit.of_editor(title, shown.number, editor)
            session.apply(self._edit)
        elif changes := differences(self._record_before, changed(shown.frame.whole, editor.changes)):
            self._edit = Edit(title, (Step.changing(shown.number, self._record_before, changes),))
            session.amend(self._edit)
        else:  # The run has come back to where it began.
            self._end()
            session.undo()

    def _end(self) -> None:
        self._edit = None

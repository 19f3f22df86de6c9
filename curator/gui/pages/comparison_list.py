"""The comparison's list of records: ours, or those that only the other version has."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt

from curator.compare.changes import Part
from curator.compare.clues import name_of
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.gui.browse.records_model import RecordsModel
from curator.gui.browse.records_view import RecordsView
from curator.gui.state.comparison_state import ComparisonState
from curator.gui.state.session import Session
from curator.gui.widgets import plain_text, theme
from curator.gui.widgets.tables import ROOT, Index

_Role = Qt.ItemDataRole
_HEADINGS = ("Record", "Difference", "Name")


class _Rows(RecordsModel):
    def __init__(self, session: Session, state: ComparisonState, lists_added: bool) -> None:
        super().__init__(session, state.added if lists_added else session.record_selection)
        self._state = state
        self._lists_added = lists_added
        self.names = self.make_cache(self._read_name, capacity=500, batch=24)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == _Role.DisplayRole
        return _HEADINGS[section] if is_heading else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        number = self.number(index)
        if number is None:
            return None
        if role == _Role.BackgroundRole and self.record_selection.is_selected(number):
            return theme.with_alpha(theme.colour(theme.Role.Highlight), 70)
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        text = (str(number), self._difference(number), self.names.get(number) or "")[index.column()]
        return text if role == _Role.DisplayRole else plain_text.tooltip(text)

    def _difference(self, number: int) -> str:
        comparison = self._state.comparison
        if self._lists_added:
            return "only theirs"
        if comparison is None or number >= len(comparison.ours):
            return ""
        if comparison.partner(number) is None:
            return "dropped" if comparison.ours.is_dropped(number) else "only ours"
        return ", ".join(Part(int(comparison.measures["parts"][number])).names) or "same"

    def _read_name(self, ours: Snapshot, number: int) -> str:
        other = self._state.other
        try:
            return name_of(other.snapshot if self._lists_added and other else ours, number)
        except CuratorError:
            return ""


class ComparisonList(RecordsView):
    """Each record with the parts in which it differs."""

    def __init__(self, session: Session, state: ComparisonState, lists_added: bool) -> None:
        self.rows = _Rows(session, state, lists_added)
        super().__init__(self.rows, "Records that only they have" if lists_added else "Compared records")
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setSelectionModel(QItemSelectionModel(self.rows, self))  # Or it asks about every row.
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        self.setColumnWidth(0, 56)
        self.setColumnWidth(1, 120)
        self.setColumnWidth(2, 60)
        self.rows.names.filled.connect(self.repaint_records)
        state.changed.connect(self.repaint_records)
        if lists_added:
            self.record_selection.view_changed.connect(self.rows.names.clear)
        self.rearrange()

"""The single fixes of a preview, each with a tick box."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from curator.arrays import NO_INTS, Ints, distinct, holds
from curator.document import Edit
from curator.gui.widgets import controls
from curator.gui.widgets.tables import Cell, ListTable, RowsModel


class _Kind(NamedTuple):
    """One fix of one check."""

    check: str
    title: str


class FixList(QWidget):
    """A row for each fix of each record. `unticked` has the records to leave alone, by check."""

    ticks_changed = Signal()
    row_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.unticked: dict[str, Ints] = {}
        self._listed: dict[_Kind, Ints] = {}
        self._records = NO_INTS
        self._kinds = NO_INTS
        """For each row, like `_records`: its position in `_listed`."""
        self._rows = RowsModel("Record", "Fix")
        self.table = ListTable(self._rows, "Single fixes", "", stretched=1)
        self.table.setColumnWidth(0, 96)
        self.table.selectionModel().currentRowChanged.connect(self.row_changed)
        tick_all = controls.push_button("Tick All", partial(self._tick_all, True))
        untick_all = controls.push_button("Untick All", partial(self._tick_all, False))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table, 1)
        column.addWidget(controls.row(tick_all, untick_all, stretched=None))
        self.setFixedWidth(310)

    def records_on_page(self, size: int) -> list[int]:
        """List the records of the `size` rows among which the current one is."""
        start = max(self.table.currentIndex().row(), 0) // size * size
        return list(dict.fromkeys(self._records[start : start + size].tolist()))

    def clear(self) -> None:
        """Forget the rows, and what was unticked."""
        self.unticked = {}
        self._listed = {}
        self.show_edits([])

    def show_edits(self, edits: Sequence[tuple[str, Edit]]) -> None:
        """List what these edits, each with its check, would do. Unticked rows keep their place."""
        for kind, records in self._listed.items():
            self._listed[kind] = np.intersect1d(records, self.unticked.get(kind.check, NO_INTS))
        for check, edit in edits:
            kind = _Kind(check, edit.title)
            self._listed[kind] = distinct(self._listed.get(kind, NO_INTS), edit.records)
        self._records = np.concatenate([NO_INTS, *self._listed.values()])
        counts = np.array([len(records) for records in self._listed.values()], np.int64)
        self._kinds = np.arange(len(counts)).repeat(counts)
        self._rows.show(len(self._records), self._make_row)

    def _make_row(self, row: int) -> list[Cell]:
        kind = list(self._listed)[self._kinds[row]]
        number = int(self._records[row])
        is_ticked = not holds(self.unticked.get(kind.check, NO_INTS), number)
        tick = partial(self._tick, row, kind.check)
        return [
            Cell(f"#{number}", checked=is_ticked, edit=tick),
            Cell(kind.title, tip=f"{kind.check}: {kind.title}", muted=not is_ticked),
        ]

    def _tick(self, row: int, check: str, state: str) -> None:
        number = self._records[row]
        self.table.selectRow(row)
        others = np.setdiff1d(self.unticked.get(check, NO_INTS), [number])
        self._set_unticked(
            self.unticked | {check: others if state == "1" else distinct(others, np.array([number]))}
        )

    def _tick_all(self, ticked: bool) -> None:
        unticked: dict[str, Ints] = {}
        if not ticked:
            for kind, records in self._listed.items():
                unticked[kind.check] = distinct(unticked.get(kind.check, NO_INTS), records)
        self._set_unticked(unticked)

    def _set_unticked(self, unticked: dict[str, Ints]) -> None:
        self.unticked = unticked
        self._rows.show(len(self._records), self._make_row)
        self.ticks_changed.emit()

"""The map page: the plot, its legend, and what picking points does to the filter and the selection."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QVBoxLayout, QWidget

from curator.arrays import Array, Ints, distinct
from curator.gui.map.legend import Legend
from curator.gui.map.points import WHOLE_RECORD
from curator.gui.map.scene_maker import CLASS, SceneMaker
from curator.gui.map.view import MapView
from curator.gui.state.query_state import Subset
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import controls, plain_text

_HINT = "Drag to lasso, with Shift to add. Right-drag to pan. Scroll to zoom in on the pictures."
_LASSO = "Lasso"
_SIDE_WIDTH = 180
_Modifier = Qt.KeyboardModifier


class MapPage(QWidget):
    """Its own actions make the context menu of a point."""

    opened = Signal()
    """The user asked to open the current record."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._session = workspace.session
        self._query_state = workspace.query_state
        self._map_state = workspace.map_state
        self._maker = SceneMaker(self, workspace)
        self._fitted: Array | None = None
        """The places that the view was last fitted to."""
        self._to_select: Subset | None = None
        self._names: list[str] | None = None
        self.view = MapView(self._session)
        self.legend = Legend()
        self.kind = controls.choice("Points", {})
        self.colour = controls.choice("Colour by", {})
        self.note = plain_text.ElidedLabel(muted=True)
        self.retry = controls.push_button("Lay Out the Map", self._map_state.request)
        self.setFocusProxy(self.view)
        self._arrange()
        self._connect()
        self._show_names([])
        self._ask_for_names()
        self._show_selection()
        self._refresh()

    @property
    def is_idle(self) -> bool:
        return self._maker.is_idle and all(cache.is_idle for cache in self.view.pictures.caches)

    def stop(self) -> None:
        """Wait for the page's threads."""
        self._maker.stop()
        self.view.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.view.hasFocus():
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def _arrange(self) -> None:
        side = QWidget()
        side.setFixedWidth(_SIDE_WIDTH)
        controls_column = QVBoxLayout(side)
        controls_column.setContentsMargins(6, 4, 6, 0)
        controls_column.setSpacing(4)
        for widget in (self.kind, plain_text.label("Colour by", muted=True), self.colour, self.legend):
            controls_column.addWidget(widget)
        middle = QHBoxLayout()
        middle.setSpacing(0)
        middle.addWidget(self.view, 1)
        middle.addWidget(side)
        foot = controls.row(self.note, self.retry)
        foot.setContentsMargins(8, 3, 6, 3)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(0)
        column.addLayout(middle, 1)
        column.addWidget(foot)

    def _connect(self) -> None:
        self._maker.changed.connect(self._refresh)
        self._map_state.changed.connect(self._refresh)
        self._query_state.updated.connect(self._ask_for_names)
        self._query_state.filtered.connect(self._select_picked)
        self._session.record_selection.selection_changed.connect(self._show_selection)
        self._session.record_selection.view_changed.connect(self._show_selection)
        self.kind.activated.connect(lambda: self._map_state.show_kind(self.kind.currentData()))
        self.colour.activated.connect(self._choose_colour)
        self.legend.chosen.connect(self._on_entry_chosen)
        self.view.clicked.connect(self._on_clicked)
        self.view.opened.connect(self._on_opened)
        self.view.lassoed.connect(self._on_lassoed)
        self.view.menu_wanted.connect(self._show_menu)

    def _refresh(self) -> None:
        scene = self._maker.scene
        if scene is not self.view.shown:
            self.view.show_scene(scene)
            self.legend.show_entries(scene.entries if scene else [])
        if scene and self._fitted is not self._maker.places:
            self._fitted = self._maker.places
            self.view.fit()
        self.kind.clear()
        for embeddings in self._map_state.available:
            self.kind.addItem("Records" if embeddings.boxes is None else "Objects", embeddings.kind)
        shown = self._map_state.embeddings
        controls.choose(self.kind, shown.kind if shown else None)
        self.kind.setVisible(self.kind.count() > 1)
        self.retry.setVisible(self._map_state.places is None and not self._map_state.is_under_way)
        self.note.setText(self._note())

    def _note(self) -> str:
        if self._map_state.places is None:
            return "Laying out the map…" if self._map_state.is_under_way else "The layout was stopped."
        scene = self._maker.scene
        if self._maker.problem or scene is None:
            return self._maker.problem or "Waiting for the scan of the dataset…"
        if not scene:
            return "Nothing that has an embedding is left."
        snapshot = self._session.snapshot
        missing = len(snapshot) - len(snapshot.dropped) - len(scene)
        if missing > 0 and scene.objects[0] == WHOLE_RECORD:
            return f"Not on the map, for want of an embedding: {missing:,}. {_HINT}"
        return _HINT

    def _show_selection(self) -> None:
        self.view.show_selection(self._session.record_selection.selection)

    def _ask_for_names(self) -> None:
        self._query_state.ask(lambda query: query.names(), self._show_names)

    def _show_names(self, names: list[str]) -> None:
        if names == self._names:
            return
        self._names = names
        self.colour.clear()
        self.colour.addItem("Class", CLASS)
        self.colour.addItem("Split", "split")
        for name in names:
            if name != "split":
                self.colour.addItem(name.strip('"'), name)
        self.colour.view().setMinimumWidth(min(self.colour.view().sizeHintForColumn(0) + 30, 400))
        controls.choose(self.colour, self._maker.column)
        self._maker.colour_by(self.colour.currentData())

    def _choose_colour(self) -> None:
        self._maker.colour_by(self.colour.currentData())
        self.view.setFocus()

    # Picking

    def _go_to(self, point: int, toggle: bool = False) -> bool:
        """Make a point's record the current one, if the filter lists it."""
        assert self.view.shown is not None
        record = int(self.view.shown.records[point])
        selection = self._session.record_selection
        position = selection.view.position(record)
        if position is None:
            self._session.status_message.emit(f"The filter leaves out record {record}.")
            return False
        selection.go(position, toggle=toggle)
        return True

    def _on_clicked(self, point: int, held: _Modifier) -> None:
        self._go_to(point, toggle=bool(held & (_Modifier.ControlModifier | _Modifier.ShiftModifier)))

    def _on_opened(self, point: int) -> None:
        assert self.view.shown is not None
        record = int(self.view.shown.records[point])
        index = int(self.view.shown.objects[point])
        if not self._go_to(point):
            return
        self.opened.emit()
        if index != WHOLE_RECORD:
            self._session.when_shown(record, lambda: self._session.object_selection.select([index]))

    def _show_menu(self, point: int, at: QPoint) -> None:
        assert self.view.shown is not None
        is_selected = self._session.record_selection.is_selected(int(self.view.shown.records[point]))
        if is_selected or self._go_to(point):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.actions())
            menu.popup(at)

    def _on_lassoed(self, points: Ints, held: _Modifier) -> None:
        assert self.view.shown is not None
        if not len(points):
            self._session.status_message.emit("The lasso holds no points.")
            return
        records = self.view.shown.records[points]
        before = (self._query_state.wanted or self._query_state.filter).subset
        if before is not None and held & _Modifier.ShiftModifier:
            records = np.concatenate([before.records, records])
        self._pick(_LASSO, records)

    def _on_entry_chosen(self, code: int) -> None:
        if scene := self.view.shown:
            self._pick(scene.entries[code].title, scene.records[scene.codes == code])

    def _pick(self, title: str, records: Ints) -> None:
        """Show only these records, as far as they meet the filter's condition."""
        self._to_select = Subset(title, distinct(records))
        self._query_state.refine(subset=self._to_select)

    def _select_picked(self) -> None:
        """Select what was picked once it is listed, so that the next key acts on all of it."""
        if self._to_select is None or self._query_state.wanted is not None:
            return
        if self._query_state.filter.subset is self._to_select:
            self._session.record_selection.select_all()
        self._to_select = None

"""Every feature of the shown record, editable in place."""

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from curator.arrays import holds
from curator.document import Edit, SetFeatures
from curator.gui.panels.feature_nodes import PAYLOAD, Node
from curator.gui.panels.feature_tree import FeatureTreeModel, TreeContent
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.gui.state.view_state import ViewState
from curator.gui.widgets import controls
from curator.gui.widgets.panel import Panel
from curator.gui.widgets.tables import Index, paint_if_empty
from curator.messages import Feature, Kind, Record
from curator.messages.values import parse_numbers, parse_value


class _Tree(QTreeView):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_if_empty(self, "No features to show.")


class _RowDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """Shorten names in the middle, as they differ at their ends, and values on the right."""
        super().initStyleOption(option, index)
        elide = Qt.TextElideMode
        option.textElideMode = elide.ElideRight if index.column() else elide.ElideMiddle

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width(), option.fontMetrics.height() + 7)


class FeaturesPanel(Panel):
    """The record as a tree. Features that an unsaved edit has changed are coloured."""

    dialog_wanted = Signal()
    """The chosen feature was opened, and is too large or too raw to edit in place."""

    def __init__(self, session: Session, view: ViewState) -> None:
        super().__init__(session.shown_changed)
        self._session = session
        self._view = view
        self._expanded: set[tuple[str, ...]] = set()
        self._number: int | None = None
        self._decoded_payload = b""
        self._is_put_off = False
        """Whether a refresh is waiting for the user to finish typing."""
        self.model = FeatureTreeModel(self._on_typed)
        self.tree = controls.named(_Tree(uniformRowHeights=True, indentation=14), "Features")
        self.tree.setModel(self.model)
        self.tree.setItemDelegate(_RowDelegate(self.tree))
        self.tree.setEditTriggers(self.tree.editTriggers() | QTreeView.EditTrigger.AnyKeyPressed)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.tree.setColumnWidth(0, 150)
        self.column.addWidget(self.tree)
        self.tree.expanded.connect(lambda index: self._expanded.add(self.model.path(index)))
        self.tree.collapsed.connect(lambda index: self._expanded.discard(self.model.path(index)))
        self.tree.itemDelegate().closeEditor.connect(self._refresh_if_put_off)
        self.tree.activated.connect(self._on_activated)
        self.tree.selectionModel().currentChanged.connect(self._choose_current)

    def refresh(self) -> None:
        shown = self._session.shown
        self._is_put_off = self._is_typing and shown is not None and shown.number == self._number
        if self._is_put_off:  # Closing the editor would turn the rest of the typing into commands.
            return
        if shown is None or shown.origin is None:
            self.model.show(TreeContent({}))
            return
        self._number = shown.number
        self.model.is_editable = self._session.can_edit
        is_nested = shown.snapshot.dataset.message.is_nested
        self._show(TreeContent(shown.frame.whole, self._read_unedited(shown), is_nested))
        self._choose_current()

    @property
    def _is_typing(self) -> bool:
        return self.tree.state() == QTreeView.State.EditingState

    def _read_unedited(self, shown: LoadedRecord) -> Record | None:
        """Decode an edited record as it is on disk, once for any number of edits."""
        if not holds(shown.snapshot.changed, shown.number):
            return None
        previous = self.model.content.on_disk
        if previous is not None and shown.on_disk is self._decoded_payload:
            return previous
        self._decoded_payload = shown.on_disk
        return shown.snapshot.dataset.decode(shown.on_disk)

    def _show(self, content: TreeContent) -> None:
        """Show a record, with the same rows unfolded, current and in sight as before."""
        top = self.tree.verticalScrollBar().value()
        current_path = self.model.path(self.tree.currentIndex())
        current_column = self.tree.currentIndex().column()
        if self._is_typing:  # The text is for another record. A reset closes the editor, and discards it.
            self.model.show(TreeContent({}))
        has_new_rows = self.model.show(content)
        if not has_new_rows:
            self.tree.viewport().update()
            return
        for path in sorted(self._expanded | {(PAYLOAD,)}, key=len):
            self.tree.expand(self.model.find(path))
        current = self.model.find(current_path)
        if current.isValid():
            self.tree.setCurrentIndex(current.siblingAtColumn(current_column))
        self.tree.executeDelayedItemsLayout()
        self.tree.updateGeometries()
        self.tree.verticalScrollBar().setValue(top)

    def _choose_current(self) -> None:
        self._view.choose_feature(self.model.node(self.tree.currentIndex()).feature)

    def _refresh_if_put_off(self) -> None:
        if self._is_put_off:
            self.refresh_soon()

    def _on_activated(self, index: QModelIndex) -> None:
        """Edit the row in place or in a dialog, or else fold or unfold it."""
        node = self.model.node(index)
        name_index = index.siblingAtColumn(0)
        value_index = index.siblingAtColumn(1)
        wants_value = index == value_index or not self.model.hasChildren(name_index)
        if value_index.flags() & Qt.ItemFlag.ItemIsEditable:
            if not self._is_typing:
                self.tree.edit(value_index)
        elif node.feature and self.model.is_editable and wants_value:
            self.dialog_wanted.emit()
        else:
            self.tree.setExpanded(name_index, not self.tree.isExpanded(name_index))

    def _on_typed(self, node: Node, text: str) -> None:
        session = self._session
        name = node.feature
        if name is None or self._number is None or not session.is_open:
            return
        with session.reporting_errors():
            old = session.snapshot.record(self._number)[name]
            new = _parse_typed(old, node.position, text)
            session.apply(Edit.on(f"Set {name}", self._number, SetFeatures({name: new})))


def _parse_typed(old: Feature, position: int | None, text: str) -> Feature:
    """Return a feature with the text in place of one value, or of all if there is no position."""
    if position is None and old.kind is not Kind.BYTES:
        return old.with_values(parse_numbers(old.kind, text, old.values.dtype))
    values = old.values.copy()
    values[position or 0] = parse_value(old.kind, text, old.values.dtype)
    return old.with_values(values)

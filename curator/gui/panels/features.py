"""Every feature of the shown record, editable in place."""

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from curator.arrays import holds
from curator.document import Edit, SetFeatures
from curator.gui.browse.records_view import Index
from curator.gui.panels.feature_tree import FeatureTreeModel, Node, record_tree
from curator.gui.state.session import Session
from curator.gui.widgets import controls
from curator.gui.widgets.tables import Panel, paint_if_empty
from curator.messages import Kind, differences
from curator.messages.values import parse_numbers, parse_value


class _Tree(QTreeView):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        paint_if_empty(self, "No features to show.")


class _Rows(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        """Names differ at their ends, and values are read from their start."""
        super().initStyleOption(option, index)
        elide = Qt.TextElideMode
        option.textElideMode = elide.ElideRight if index.column() else elide.ElideMiddle

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width(), option.fontMetrics.height() + 7)


class FeaturesPanel(Panel):
    chosen_changed = Signal()
    dialog_wanted = Signal()
    """The chosen feature was opened, and is too large or too raw to edit in place."""

    def __init__(self, session: Session) -> None:
        super().__init__(session.shown_changed)
        self._session = session
        self._expanded: set[tuple[str, ...]] = set()
        self._number: int | None = None
        self._is_put_off = False
        self.model = FeatureTreeModel(self._on_typed)
        self.tree = controls.named(_Tree(uniformRowHeights=True, indentation=14), "Features")
        self.tree.setModel(self.model)
        self.tree.setItemDelegate(_Rows(self.tree))
        self.tree.setEditTriggers(self.tree.editTriggers() | QTreeView.EditTrigger.AnyKeyPressed)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.tree.setColumnWidth(0, 160)
        self.column.addWidget(self.tree)
        self.tree.expanded.connect(lambda index: self._expanded.add(self._path(index)))
        self.tree.collapsed.connect(lambda index: self._expanded.discard(self._path(index)))
        self.tree.itemDelegate().closeEditor.connect(self._refresh_if_put_off)
        self.tree.activated.connect(self._on_activated)
        self.tree.selectionModel().currentChanged.connect(self.chosen_changed)

    @property
    def chosen(self) -> str | None:
        """The feature that the current row belongs to."""
        name = self.model.node(self.tree.currentIndex()).feature
        shown = self._session.shown
        return name if shown and name in shown.frame.whole else None

    def refresh(self) -> None:
        shown = self._session.shown
        top = self.tree.verticalScrollBar().value()
        is_typing = self.tree.state() == QTreeView.State.EditingState
        self._is_put_off = is_typing and shown is not None and shown.number == self._number
        if self._is_put_off:  # Closing the editor would turn the rest of the typing into commands.
            return
        current = self._path(self.tree.currentIndex())
        column = self.tree.currentIndex().column()
        if shown is None or shown.origin is None:
            self.model.show(Node(""))
            return
        dataset = shown.snapshot.dataset
        record = shown.frame.whole
        is_edited = holds(shown.snapshot.changed, shown.number)
        changed = set(differences(dataset.decode(shown.on_disk), record)) if is_edited else set()
        self._number, self.model.is_editable = shown.number, self._session.can_edit
        self.model.show(record_tree(record, changed, nested=not dataset.message.has_free_features))
        for path in sorted(self._expanded | {("payload",)}, key=len):
            self.tree.expand(self._find(path))
        if (index := self._find(current)).isValid():
            self.tree.setCurrentIndex(index.siblingAtColumn(column))
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(top)
        self.chosen_changed.emit()

    def _refresh_if_put_off(self) -> None:
        if self._is_put_off:
            self.refresh_soon()

    def _path(self, index: QModelIndex) -> tuple[str, ...]:
        return (*self._path(index.parent()), self.model.node(index).title) if index.isValid() else ()

    def _find(self, path: tuple[str, ...]) -> QModelIndex:
        index = QModelIndex()
        for title in path:
            row = next((child.row for child in self.model.node(index).children if child.title == title), -1)
            if not (index := self.model.index(row, 0, index)).isValid():
                break
        return index

    def _on_activated(self, index: QModelIndex) -> None:
        node = self.model.node(index)
        if node.typed is not None and self.model.is_editable:
            if self.tree.state() != QTreeView.State.EditingState:
                self.tree.edit(index.siblingAtColumn(1))
        elif node.feature and self.model.is_editable and (index.column() or not node.expand):
            self.dialog_wanted.emit()
        else:
            self.tree.setExpanded(
                index.siblingAtColumn(0), not self.tree.isExpanded(index.siblingAtColumn(0))
            )

    def _on_typed(self, node: Node, text: str) -> None:
        session = self._session
        name = node.feature
        if name is None or self._number is None or not session.is_open:
            return
        with session.reporting_errors():
            old = session.snapshot.record(self._number)[name]
            if node.position is None and old.kind is not Kind.BYTES:
                values = parse_numbers(old.kind, text, old.values.dtype)
            else:
                values = old.values.copy()  # type: ignore[assignment]
                values[node.position or 0] = parse_value(old.kind, text, old.values.dtype)
            session.apply(Edit.on(f"Set {name}", self._number, SetFeatures({name: old.with_values(values)})))

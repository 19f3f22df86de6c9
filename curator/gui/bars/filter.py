"""The filter bar: an SQL condition with completion, examples and saved filters, and the sort order."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from curator.gui.state.query_state import Filter, QueryState
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.widgets import controls, plain_text, prompts, theme
from curator.gui.widgets.condition_edit import ConditionEdit
from curator.layouts import Layout

_EXTRA_NAMES = ("edited", "dropped", "reviewed", "has_tag('')", "finding('')")


def _examples(layout: Layout, features: list[str]) -> dict[str, str]:
    """Return conditions that work on this dataset, by title."""
    found = {"Edited records": "edited", "Dropped records": "dropped", "Not reviewed yet": "not reviewed"}
    if layout.label.feature:
        found["Records with no label"] = "label is null"
    if layout.has_image:
        found["Small images"] = "width < 100 or height < 100"
    if layout.polygons:
        found["Rough outlines"] = "shape.kind = 'polygon' and shape.vertices < 6"
    if layout.masks.instances:
        found["Small masks"] = "shape.kind = 'mask' and shape.area < 100"
    if layout.masks.classes:
        found["Much of the mask ignored"] = "pixel_share.ignore > 0.5"
    if layout.boxes:
        found |= {"No boxes": "boxes = 0", "Tiny boxes": "box.width < 8", "Wide boxes": "box.aspect > 3"}
    if "image/filename" in features:
        found["By file name"] = "\"image/filename\" like '%01%'"
    return found


class FilterBar(QWidget):
    """Shows the filter that is in force or on its way, and asks for another."""

    accepted = Signal()
    """The condition that the user entered is in force. Until then, the keys stay with the field."""

    def __init__(self, session: Session, query_state: QueryState, settings: Settings) -> None:
        super().__init__()
        self._session = session
        self._query_state = query_state
        self._settings = settings
        self._shown_where = ""
        """The filter's condition at the last refresh. The field is only overwritten when that changes."""
        self._is_entered = False
        """Whether the user has pressed Enter, and the filter has not answered yet."""
        self._names: list[str] = []
        self._lists_objects = False
        self._unsorted_order: str | None = None
        """What the order is called when no column is chosen, unless it is that of the dataset."""
        self.condition = controls.named(ConditionEdit(), "Filter")
        self.choices = controls.icon_button("filter", "Examples and saved filters")
        self.choices.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._menu = QMenu(self)
        self._menu.setToolTipsVisible(True)
        self.choices.setMenu(self._menu)
        self.subset = controls.named(QPushButton(theme.icon("close"), ""), "Stop showing only these")
        self.subset.setToolTip(self.subset.accessibleName())
        self.count = plain_text.label(muted=True)
        self.order = controls.choice("Sort by", {})
        self.order.setMinimumContentsLength(14)
        self.direction = controls.named(QToolButton(), "Reverse the order")
        self.direction.setToolTip("Reverse the order")
        self.problem = plain_text.label(wrap=True)
        self.problem.setContentsMargins(34, 0, 0, 0)
        self._arrange()
        self._connect()
        self._show_names([])
        self._refresh()

    def apply(self, where: str) -> None:
        """Put a condition in the field, and filter by it."""
        self.condition.setText(where)
        self._query_state.refine(where=where.strip())

    def set_lists_objects(self, lists_objects: bool) -> None:
        """Offer the orders that suit the page. The object grid, unsorted, goes by class and not by record."""
        self._lists_objects = lists_objects
        self._refresh()

    def _enter(self) -> None:
        self._is_entered = True
        self.apply(self.condition.text())

    def _answer_entry(self) -> None:
        """Pass the focus on, or select a refused condition; unless the user has typed on meanwhile."""
        if not self._is_entered or self._query_state.wanted is not None:
            return
        self._is_entered = False
        if self.condition.isModified() or self.window().focusWidget() is not self.condition:
            return
        if self._query_state.problem:
            self.condition.selectAll()
        else:
            self.accepted.emit()

    def _arrange(self) -> None:
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, theme.ERROR)
        self.problem.setPalette(palette)
        line = QHBoxLayout()
        line.setSpacing(6)
        for widget in (self.choices, self.subset, self.condition, self.count, self.order, self.direction):
            line.addWidget(widget)
        line.setStretchFactor(self.condition, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 1, 6, 0)
        column.setSpacing(2)
        column.addLayout(line)
        column.addWidget(self.problem)

    def _connect(self) -> None:
        query_state = self._query_state
        record_selection = self._session.record_selection
        self.condition.returnPressed.connect(self._enter)
        self.condition.textEdited.connect(self._clear_filter_if_empty)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.subset.clicked.connect(lambda: query_state.refine(subset=None))
        self.order.activated.connect(
            lambda: query_state.refine(order_by=self.order.currentData(), descending=False)
        )
        self.direction.clicked.connect(self._reverse)
        query_state.updated.connect(lambda: query_state.ask(lambda query: query.names(), self._show_names))
        self._session.opened.connect(self.condition.clear)
        for signal in (
            query_state.filtered,
            query_state.updated,
            record_selection.view_changed,
            record_selection.view_grew,
        ):
            signal.connect(self._refresh)
        query_state.filtered.connect(self._answer_entry)

    def _clear_filter_if_empty(self, text: str) -> None:
        if not text.strip():
            self.apply("")

    def _reverse(self) -> None:
        filter_ = self._query_state.filter
        has_own_order = filter_.subset is not None and filter_.subset.order is not None
        order_by = filter_.order_by or (None if has_own_order and not self._lists_objects else "record")
        self._query_state.refine(order_by=order_by, descending=not filter_.descending)

    def _show_names(self, names: list[str]) -> None:
        if names != self._names or not names:
            self._names = names
            self.condition.names.setStringList(list(dict.fromkeys([*names, *_EXTRA_NAMES])))
            self._fill_orders()
            self._refresh()

    def _fill_orders(self) -> None:
        with QSignalBlocker(self.order):
            self.order.clear()
            if self._unsorted_order:
                self.order.addItem(self._unsorted_order, None)
            self.order.addItem("Record order", "record" if self._unsorted_order else None)
            for name in self._names:
                if name != "record":
                    self.order.addItem(name.strip('"'), name)

    def _show_order(self, filter_: Filter) -> None:
        subset_order = filter_.subset.order if filter_.subset else None
        unsorted_order = "By class" if self._lists_objects else subset_order
        if unsorted_order != self._unsorted_order:
            self._unsorted_order = unsorted_order
            self._fill_orders()
        row = self.order.findData(filter_.order_by) if filter_.order_by else 0
        self.order.setCurrentIndex(max(row, 0))
        self.direction.setText("↓" if filter_.descending else "↑")

    def _refresh(self) -> None:
        query_state = self._query_state
        filter_ = query_state.wanted or query_state.filter
        is_typing = self.condition.hasFocus() and self.condition.isModified()
        if filter_.where != self._shown_where and not query_state.problem and not is_typing:
            self.condition.setText(filter_.where)
        self._shown_where = filter_.where
        self.problem.setText(query_state.problem)
        self.problem.setVisible(bool(query_state.problem))
        self.subset.setVisible(filter_.subset is not None)
        self.subset.setText(plain_text.menu_text(filter_.subset.title[:36]) if filter_.subset else "")
        self._show_order(filter_)
        if self._session.is_open:
            self.count.setText(self._count_text())
            *_, example = _examples(self._session.layout, []).values()
            self.condition.setPlaceholderText(f"Filter with an SQL condition, such as {example}")

    def _count_text(self) -> str:
        query_state = self._query_state
        if query_state.wanted:
            return "Scanning…" if query_state.query is None else "Filtering…"
        total = f"{len(self._session.snapshot):,}"
        if not self._session.document.dataset.indexed:
            total += "+"
        if query_state.filter.narrows and query_state.matches is not None:
            return f"{len(query_state.matches):,} of {total}"
        return total

    def _fill_menu(self) -> None:
        menu = self._menu
        saved = self._saved_filters()
        menu.clear()
        for group in (_examples(self._session.layout, list(self._session.features)), saved):
            for title, where in group.items():
                menu.addAction(plain_text.menu_text(f"{title}\t{where[:50]}"), partial(self.apply, where))
            menu.addSeparator()
        current = self._query_state.filter.where
        saved_as = next((name for name, where in saved.items() if where == current), None)
        if saved_as:
            menu.addAction(plain_text.menu_text(f"Forget “{saved_as}”"), partial(self._forget, saved_as))
        else:
            menu.addAction("Save This Filter…", self._save).setEnabled(bool(current))

    def _saved_filters(self) -> dict[str, str]:
        return dict(self._settings.get("filters", dict[str, str]()))

    def _save(self) -> None:
        if name := prompts.ask_text(self, "Save This Filter", "Name"):
            self._settings.set("filters", {**self._saved_filters(), name: self._query_state.filter.where})

    def _forget(self, name: str) -> None:
        saved = self._saved_filters()
        saved.pop(name, None)
        self._settings.set("filters", saved)

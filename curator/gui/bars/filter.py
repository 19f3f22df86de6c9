"""The filter bar: an SQL condition with completion, examples and saved filters, and the sort order."""

import re

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QCompleter,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.widgets import controls, plain_text, prompts, theme
from curator.layouts import Layout

_WORD_AT_END = re.compile(r"""^(?:[^'"]|'[^']*'|"[^"]*")*?("[^"]*|[A-Za-z_][\w./]*)$""")
_WORDS = ("edited", "dropped", "reviewed", "has_tag('')", "finding('')")


def examples(layout: Layout, features: list[str]) -> dict[str, str]:
    """Conditions that work on this dataset."""
    found = {"Edited records": "edited", "Dropped records": "dropped", "Not reviewed yet": "not reviewed"}
    if layout.label.feature:
        found["Records with no label"] = "label is null"
    if layout.has_image:
        found["Small images"] = "width < 100 or height < 100"
    if layout.boxes:
        found |= {"No boxes": "boxes = 0", "Tiny boxes": "box.width < 8", "Wide boxes": "box.aspect > 3"}
    if "image/filename" in features:
        found["By file name"] = "\"image/filename\" like '%01%'"
    return found


class ConditionEdit(QLineEdit):
    """Completes the name before the cursor."""

    def __init__(self) -> None:
        super().__init__(clearButtonEnabled=True)
        self.names = QStringListModel(self)
        self.completion = QCompleter(self.names, self)
        self.completion.setWidget(self)
        self.completion.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.completion.setFilterMode(Qt.MatchFlag.MatchContains)
        self.completion.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completion.popup()
        if popup is not None and popup.isVisible():
            if event.key() == Qt.Key.Key_Tab and not popup.currentIndex().isValid():
                popup.hide()
                self._complete(popup.model().index(0, 0).data())
                return
            chooses = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)
            if event.key() == Qt.Key.Key_Escape or (chooses and popup.currentIndex().isValid()):
                event.ignore()  # The completer acts on it.
                return
            popup.setVisible(not chooses)
        super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While names are on offer, Tab takes one."""
        popup = self.completion.popup()
        return (popup is None or not popup.isVisible()) and super().focusNextPrevChild(forward)

    def _word(self) -> str:
        found = _WORD_AT_END.match(self.text()[: self.cursorPosition()])
        return found[1] if found else ""

    def _offer(self) -> None:
        word = self._word()
        self.completion.setCompletionPrefix(word)
        if (
            len(word) >= 2
            and word not in ("and", "or", "not", "in", "is")
            and word not in self.names.stringList()
        ):
            self.completion.complete()
        elif popup := self.completion.popup():
            popup.hide()

    def _complete(self, name: str) -> None:
        self.setSelection(self.cursorPosition(), -len(self._word()))
        self.insert(name)
        self.cursorBackward(False, 2 if name.endswith("')") else 0)


class FilterBar(QWidget):
    accepted = Signal()
    """The condition that the user entered is in force. Until then, the keys stay with the field."""

    def __init__(self, session: Session, query_state: QueryState, settings: Settings) -> None:
        super().__init__()
        self._session = session
        self._query_state = query_state
        self._settings = settings
        self._applied = ""
        self._is_entered = False
        self._names: list[str] = []
        self._lists_objects = False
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
        self.condition.setText(where)
        self._query_state.refine(where=where.strip())

    def set_lists_objects(self, lists_objects: bool) -> None:
        """The object grid, unsorted, goes by class and not by record."""
        if lists_objects != self._lists_objects:
            self._lists_objects = lists_objects
            self._fill_orders()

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
            line.addWidget(widget, int(widget is self.condition))
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 4, 6, 4)
        column.setSpacing(2)
        column.addLayout(line)
        column.addWidget(self.problem)

    def _connect(self) -> None:
        query_state = self._query_state
        record_selection = self._session.record_selection
        self.condition.returnPressed.connect(self._enter)
        self.condition.textEdited.connect(lambda text: None if text.strip() else self.apply(""))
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

    def _reverse(self) -> None:
        filter_ = self._query_state.filter
        self._query_state.refine(order_by=filter_.order_by or "record", descending=not filter_.descending)

    def _show_names(self, names: list[str]) -> None:
        if names != self._names or not names:
            self._names = names
            self.condition.names.setStringList(list(dict.fromkeys([*names, *_WORDS])))
            self._fill_orders()

    def _fill_orders(self) -> None:
        with QSignalBlocker(self.order):
            self.order.clear()
            if self._lists_objects:
                self.order.addItem("By class", None)
            self.order.addItem("Record order", "record" if self._lists_objects else None)
            for name in self._names:
                if name != "record":
                    self.order.addItem(name.strip('"'), name)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        query_state = self._query_state
        filter_ = query_state.wanted or query_state.filter
        is_typing = self.condition.hasFocus() and self.condition.isModified()
        if filter_.where != self._applied and not query_state.problem and not is_typing:
            self.condition.setText(filter_.where)
        self._applied = filter_.where
        self.problem.setText(query_state.problem)
        self.problem.setVisible(bool(query_state.problem))
        self.subset.setVisible(filter_.subset is not None)
        self.subset.setText(plain_text.menu_text(filter_.subset.title[:36]) if filter_.subset else "")
        self.order.setCurrentIndex(max(self.order.findData(filter_.order_by), 0) if filter_.order_by else 0)
        self.direction.setText("↓" if filter_.descending else "↑")
        if session.is_open:
            total = f"{len(session.snapshot):,}{'' if session.document.dataset.indexed else '+'}"
            shown = total
            if query_state.filter.narrows and query_state.matches is not None:
                shown = f"{len(query_state.matches):,} of {total}"
            self.count.setText(
                ("Scanning…" if query_state.query is None else "Filtering…") if query_state.wanted else shown
            )
            example = [*examples(session.layout, []).values()][-1]
            self.condition.setPlaceholderText(f"Filter with an SQL condition, such as {example}")

    def _fill_menu(self) -> None:
        menu = self._menu
        saved = self._settings.get("filters", dict[str, str]())
        menu.clear()
        for group in (examples(self._session.layout, list(self._session.features)), saved):
            for title, where in group.items():
                action = menu.addAction(plain_text.menu_text(f"{title}\t{where[:50]}"))
                action.triggered.connect(lambda _=False, where=where: self.apply(where))
            menu.addSeparator()
        where = self._query_state.filter.where
        if name := next((name for name, each in saved.items() if each == where), None):
            forget = menu.addAction(plain_text.menu_text(f"Forget “{name}”"))
            forget.triggered.connect(
                lambda: self._settings.set("filters", {k: v for k, v in saved.items() if k != name})
            )
        else:
            save = menu.addAction("Save This Filter…")
            save.setEnabled(bool(where))
            save.triggered.connect(self._save)

    def _save(self) -> None:
        if name := prompts.ask_text(self, "Save This Filter", "Name"):
            saved = self._settings.get("filters", dict[str, str]())
            self._settings.set("filters", {**saved, name: self._query_state.filter.where})

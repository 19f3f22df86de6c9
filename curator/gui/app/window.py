"""The main window. It only puts the parts together."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QVBoxLayout, QWidget

from curator.export import Plan
from curator.gui.app import notices
from curator.gui.app.docks import Docks
from curator.gui.app.guessed_text import GuessedText
from curator.gui.app.page_stack import Pages
from curator.gui.bars.banners import Banners
from curator.gui.bars.filter import FilterBar
from curator.gui.bars.status import StatusBar
from curator.gui.canvas.canvas import Canvas
from curator.gui.commands import (
    documents,
    features,
    file_drop,
    findings,
    landmarks,
    object_grid,
    saving,
    viewing,
)
from curator.gui.menus import menu_bar
from curator.gui.menus.action import Actions
from curator.gui.menus.toolbars import Toolbar
from curator.gui.state.audit_state import AuditState
from curator.gui.state.query_state import Filter, QueryState
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.widgets import controls, message_boxes, theme
from curator.gui.widgets.retyping import RefusedCell
from curator.layouts.clipboard import CopiedObject
from curator.remote import allow_waiting

if TYPE_CHECKING:
    from curator.audit import Finding


class Window(QMainWindow):
    all: ClassVar[list[Window]] = []
    """The open windows. Nothing else keeps them alive."""

    def __init__(self) -> None:
        super().__init__(animated=False)
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("curator"))
        self.settings = Settings()
        self.session: Session = Session(self)
        self.query_state: QueryState = QueryState(self.session, self.settings)
        self.audit_state: AuditState = AuditState(self.session, self.query_state, self.settings)
        self.visited: Finding | None = None
        """The finding that the user last went to."""
        self.pages: Pages = Pages(self.session, self.query_state, self.settings)
        self.filter_bar: FilterBar = FilterBar(self.session, self.query_state, self.settings)
        self.canvas: Canvas = self.pages.editor.canvas
        self.canvas.points_follow = self.settings.get("points_follow", True)
        self.banners = Banners()
        self.guessed_text = GuessedText(self.banners)
        self.docks: Docks = Docks(
            self, self.session, self.query_state, self.audit_state, self.settings.get_bytes("panels")
        )
        self.status = StatusBar(self.session)
        self.copied: list[CopiedObject] = []
        self.last_plan: Plan | None = None
        self._refused_cell = RefusedCell(self)
        self.commands = Actions(self, menu_bar.MENUS)
        self.toolbar = Toolbar(self.session, self.commands)
        self._assemble()
        self._connect()
        if not self.restoreGeometry(self.settings.get_bytes("geometry")):
            self.resize(QSize(1360, 820).boundedTo(self.screen().availableSize() - QSize(6, 40)))
        self._refresh()
        Window.all.append(self)
        allow_waiting(False)

    @property
    def is_idle(self) -> bool:
        """Nothing is being read or written, and everything asked for is on show."""
        return (
            self.session.is_idle
            and self.query_state.is_idle
            and self.audit_state.is_idle
            and all(cache.is_idle for cache in self.pages.caches)
            and not len(self.docks.changes.tasks)
        )

    def remember_place(self) -> None:
        if self.session.is_open:
            dataset = self.session.document.dataset
            record = self.session.record_selection.number or 0
            self.settings.remember_place(
                dataset.named_paths, name=dataset.name, record=record, page=self.pages.current
            )

    def _assemble(self) -> None:
        middle = QWidget()
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banners)
        column.addWidget(self.filter_bar)
        column.addWidget(self.pages, 1)
        self.setCentralWidget(middle)
        self.setStatusBar(self.status)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self.addToolBar(self.toolbar)
        commands = self.commands
        commands.fill(self.pages.editor.tools, menu_bar.EDITOR_TOOLBAR)
        self.pages.editor.tools.addWidget(self.pages.editor.tone)
        commands.fill(self.docks.features.tree, menu_bar.FEATURE_MENU)
        commands.fill(self.docks.outline.list, menu_bar.OUTLINE_MENU)
        for view in (self.pages.grid, self.pages.table, self.pages.crops):
            commands.fill(view, menu_bar.CROP_MENU if view is self.pages.crops else menu_bar.RECORD_MENU)
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for id_ in ("open", "open.folder", "open.sample"):
            self.pages.welcome.add_button(commands[id_])
        self.docks.findings.add_buttons(
            *([commands[id_] for id_ in ids.split()] for ids in menu_bar.FINDING_BUTTONS)
        )
        self.pages.editor.notice.add_buttons([commands[id_] for id_ in menu_bar.NOTICE_BUTTONS.split()])
        for id_ in ("edits.apply", "edits.export"):
            self.docks.changes.add_button(commands[id_])

    def _connect(self) -> None:
        session = self.session
        pages = self.pages
        docks = self.docks
        commands = self.commands
        for signal in (
            session.state_changed,
            pages.currentChanged,
            pages.crops.place.selection_changed,
            self.query_state.filtered,
            self.audit_state.changed,
            docks.findings.chosen_changed,
            self.canvas.tool_changed,
            docks.features.chosen_changed,
        ):
            signal.connect(self._refresh)
        for dock in docks.all.values():
            dock.visibilityChanged.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        session.refused.connect(self._refused_cell.note)
        # Queued, so that no message box opens inside a mouse event or an item editor's commit.
        session.refused.connect(self._show_refusal, Qt.ConnectionType.QueuedConnection)
        session.jobs.refused.connect(
            lambda title, reason: message_boxes.tell(self, f"{title} failed", reason)
        )
        session.indexed.connect(lambda: notices.after_indexing(self))
        session.downloads.asked.connect(lambda purpose, then: notices.ask_to_download(self, purpose, then))
        session.downloads.failed.connect(lambda reason: notices.after_failed_download(self, reason))
        session.edited.connect(lambda: notices.after_edit(self))
        session.marked.connect(lambda: notices.after_edit(self))
        pages.grid.opened.connect(commands["page.editor"].trigger)
        pages.table.opened.connect(commands["page.editor"].trigger)
        pages.crops.opened.connect(lambda: object_grid.open_current(self))
        pages.table.horizontalHeader().sectionClicked.connect(
            lambda column: viewing.sort_by_column(self, column)
        )
        self.filter_bar.accepted.connect(self._leave_filter)
        session.record_selection.may_move = lambda: landmarks.may_stop(self)
        self.query_state.is_screen_filled = lambda: all(cache.is_idle for cache in pages.caches)
        self.query_state.keeps_current = lambda: pages.current == "editor"
        pages.welcome.recent_chosen.connect(lambda paths: documents.open_paths(self, paths))
        pages.value_chosen.connect(lambda name, position: features.edit_one_value(self, name, position))
        self.canvas.hovered.connect(self.status.show_pixel)
        self.canvas.menu_wanted.connect(self._show_canvas_menu)
        docks.findings.finding_chosen.connect(lambda finding: findings.visit(self, finding))
        docks.objects.label_wanted.connect(commands["label"].trigger)
        docks.objects.class_wanted.connect(commands["class"].trigger)
        docks.features.dialog_wanted.connect(commands["feature.edit"].trigger)
        self._keeper = QTimer(self, singleShot=True, interval=1500)
        self._keeper.timeout.connect(self.remember_place)
        session.record_selection.moved.connect(self._keeper.start)

    def _refresh(self) -> None:
        session = self.session
        self.commands.update()
        self.toolbar.refresh()
        self.pages.editor.notice.show_finding(
            findings.current_finding(self), len(findings.findings_here(self))
        )
        browsing = self.pages.current in ("grid", "objects", "table")
        is_filtering = self.query_state.filter != Filter() or self.focusWidget() is self.filter_bar.condition
        self.filter_bar.setVisible(session.is_open and (browsing or is_filtering))
        self.filter_bar.set_lists_objects(self.pages.current == "objects")
        document = session.document if session.is_open else None
        name = document.dataset.name.replace("[*]", "[*][*]") if document else ""
        state = " (read-only)" if document and document.read_only else ""
        self.setWindowTitle(f"{name}[*]{state} – Curator" if document else "Curator")
        self.setWindowModified(document is not None and document.history.is_modified)

    def _leave_filter(self) -> None:
        self.pages.page.setFocus()
        self._refresh()

    def _show_refusal(self, reason: str) -> None:
        message_boxes.tell(
            self, reason[:1].upper() + reason[1:] if reason.split(" ")[0].isalpha() else reason
        )
        self._refused_cell.reopen()

    def _show_canvas_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.commands.fill(menu, menu_bar.CANVAS_MENU)
        menu.popup(at)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        controls.accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        paths = controls.accept_files(event)
        # A dialog now would freeze the file manager.
        QTimer.singleShot(0, self, lambda: file_drop.dropped(self, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in Window.all:
            return
        if not saving.may_leave(self, retry=self.close):
            event.ignore()
            return
        self.shut_down(discard=True)

    def shut_down(self, discard: bool) -> None:
        """Stop every thread and let go of the dataset, with no questions."""
        self.settings.set_bytes("geometry", self.saveGeometry())
        self.docks.fit_to_layout(has_images=True)
        self.settings.set_bytes("panels", self.docks.state)
        self.settings.set("thumbnail_side", self.pages.grid.side)
        self.guessed_text.stop()
        self.query_state.stop()
        self.session.stop()
        for worker in (*self.pages.caches, self.docks.changes.tasks):
            worker.stop()
        documents.close_without_asking(self, discard)
        self.settings.sync()
        Window.all.remove(self)
        allow_waiting(not Window.all)
        self.deleteLater()

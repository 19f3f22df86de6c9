"""The main window. It only puts the parts together."""

from __future__ import annotations

from typing import ClassVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from curator.gui.app import notices
from curator.gui.app.editor_controls import EditorControls
from curator.gui.app.shell import ShellWindow
from curator.gui.bars.status import StatusBar
from curator.gui.commands import (
    documents,
    features,
    file_drop,
    findings,
    object_grid,
    replacing,
    saving,
    viewing,
)
from curator.gui.menus import (
    button_rows,
    compare_menu,
    context_menus,
    menu_bar,
    objects_menu,
    record_menu,
    view_menu,
)
from curator.gui.menus.action import Actions
from curator.gui.menus.toolbars import Toolbar
from curator.gui.state.query_state import Filter
from curator.gui.state.remedies import explain
from curator.gui.state.view_state import Page
from curator.gui.widgets import controls, message_boxes, theme
from curator.gui.widgets.retyping import RefusedCell
from curator.remote import allow_waiting


class Window(ShellWindow):
    """Adds the menus and toolbars to the shell, and connects its widgets to commands."""

    all: ClassVar[list[Window]] = []
    """The open windows. Nothing else keeps them alive."""

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("curator"))
        self.status = StatusBar(self.session)
        self._refused_cell = RefusedCell(self)
        self.commands = Actions(self, self.context, menu_bar.MENUS)
        self.toolbar = Toolbar(self.workspace, self.commands)
        self._assemble()
        self._place_actions()
        self._connect()
        if not self.restoreGeometry(self.workspace.settings.get_bytes("geometry")):
            self.resize(QSize(1360, 820).boundedTo(self.screen().availableSize() - QSize(6, 40)))
        self._refresh()
        Window.all.append(self)
        allow_waiting(False)

    @property
    def is_idle(self) -> bool:
        """Nothing is being read or written, and everything asked for is on show."""
        return self.workspace.is_idle and self.pages.is_filled and not len(self.docks.changes.tasks)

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

    def _place_actions(self) -> None:
        commands = self.commands
        commands.fill(self.docks.features.tree, context_menus.FEATURES)
        commands.fill(self.docks.outline.list, context_menus.OUTLINE)
        commands.fill(self.pages.grid, context_menus.RECORDS)
        commands.fill(self.pages.table, context_menus.RECORDS)
        commands.fill(self.pages.crops, context_menus.OBJECT_GRID)
        for view in (self.pages.grid, self.pages.table, self.pages.crops):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.pages.comparison_actions = commands.listed(compare_menu.BUTTONS)
        for action in button_rows.WELCOME:
            self.pages.welcome.add_button(commands[action])
        self.docks.findings.add_buttons(
            commands.listed(button_rows.FINDINGS), commands.listed(button_rows.FINDINGS_OCCASIONAL)
        )
        for action in button_rows.CHANGES:
            self.docks.changes.add_button(commands[action])

    def _connect(self) -> None:
        session = self.session
        pages = self.pages
        docks = self.docks
        commands = self.commands
        self.workspace.changed.connect(self._refresh)
        session.refused.connect(self._refused_cell.note)
        # Queued, so that no message box opens inside a mouse event or an item editor's commit.
        session.refused.connect(self._show_refusal, Qt.ConnectionType.QueuedConnection)
        session.jobs.refused.connect(
            lambda title, error: message_boxes.tell(self, f"{title} failed", explain(error))
        )
        notices.follow(self.context)
        pages.grid.opened.connect(commands[view_menu.PAGE_EDITOR].trigger)
        pages.table.opened.connect(commands[view_menu.PAGE_EDITOR].trigger)
        pages.map_point_opened.connect(commands[view_menu.PAGE_EDITOR].trigger)
        pages.crops.opened.connect(lambda: object_grid.open_current(self.context))
        pages.table.horizontalHeader().sectionClicked.connect(
            lambda column: viewing.sort_by_column(
                self.context, pages.table.rows.names[column - 1] if column else None
            )
        )
        self.filter_bar.accepted.connect(self._leave_filter)
        pages.welcome.recent_chosen.connect(lambda paths: documents.open_paths(self.context, paths))
        pages.value_chosen.connect(
            lambda name, position: features.edit_one_value(self.context, name, position)
        )
        pages.editor_built.connect(self._equip_editor)
        docks.findings.finding_chosen.connect(lambda finding: findings.visit(self.context, finding))
        docks.objects.label_wanted.connect(commands[record_menu.LABEL].trigger)
        docks.objects.class_wanted.connect(commands[objects_menu.CLASS].trigger)
        docks.features.dialog_wanted.connect(commands[record_menu.FEATURE_EDIT].trigger)
        self._place_timer = QTimer(self, singleShot=True, interval=1500)
        self._place_timer.timeout.connect(self.workspace.remember_place)
        session.record_selection.moved.connect(self._place_timer.start)

    def _equip_editor(self) -> None:
        EditorControls(self.pages.editor, self.workspace, self.commands)
        self.canvas.hovered.connect(self.status.show_pixel)

    def _refresh(self) -> None:
        session = self.session
        self.commands.update()
        self.toolbar.refresh()
        browsing = self.workspace.view.page.is_browser or self.workspace.view.page is Page.COMPARISON
        is_filtering = (
            self.workspace.query_state.filter != Filter() or self.focusWidget() is self.filter_bar.condition
        )
        self.filter_bar.setVisible(session.is_open and (browsing or is_filtering))
        self.filter_bar.set_lists_objects(self.workspace.view.page is Page.OBJECTS)
        self._refresh_title()

    def _refresh_title(self) -> None:
        if not self.session.is_open:
            self.setWindowModified(False)
            self.setWindowTitle("Curator")
            return
        document = self.session.document
        name = document.dataset.name.replace("[*]", "[*][*]")  # Qt puts its own mark at a single one.
        state = " (read-only)" if document.read_only else ""
        self.setWindowTitle(f"{name}[*]{state} – Curator")
        self.setWindowModified(document.history.is_modified)

    def _leave_filter(self) -> None:
        self.pages.page.setFocus()
        self._refresh()

    def _show_refusal(self, reason: str) -> None:
        if reason.split(" ")[0].isalpha():  # A file or a feature keeps its own case.
            reason = reason[0].upper() + reason[1:]
        message_boxes.tell(self, reason)
        self._refused_cell.reopen()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        controls.accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        paths = controls.accept_files(event)
        # A dialog now would freeze the file manager.
        QTimer.singleShot(0, self, lambda: file_drop.open_dropped(self.context, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in Window.all:
            return
        if not saving.may_leave(self.context, retry=self.close):
            event.ignore()
            return
        self.shut_down(discard=True)

    def shut_down(self, discard: bool) -> None:
        """Stop every thread and let go of the dataset, with no questions."""
        self.workspace.settings.set_bytes("geometry", self.saveGeometry())
        self.docks.fit_to_layout(has_images=True)
        self.workspace.settings.set_bytes("panels", self.docks.state)
        self.workspace.settings.set("thumbnail_side", self.pages.grid.side)
        self.guessed_text.stop()
        self.workspace.stop()
        if self.pages.comparison:
            self.pages.comparison.stop()
        if self.pages.map:
            self.pages.map.stop()
        for cache in self.pages.caches:
            cache.stop()
        self.pages.welcome.tasks.stop()
        self.docks.changes.tasks.stop()
        replacing.close_without_asking(self.context, discard)
        self._place_timer.stop()
        self.workspace.settings.sync()
        Window.all.remove(self)
        allow_waiting(not Window.all)
        self.deleteLater()

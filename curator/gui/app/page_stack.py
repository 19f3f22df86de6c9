"""The middle of the window: one of the ways to look at the records, or the welcome."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QWidget

from curator.gui.browse.cache import RecordCache
from curator.gui.browse.grid import Grid
from curator.gui.canvas.tools.select import SelectTool
from curator.gui.pages.object_grid import ObjectGrid
from curator.gui.pages.table import Table
from curator.gui.pages.welcome import Welcome
from curator.gui.state.view_state import Page
from curator.gui.state.workspace import Workspace
from curator.messages.caffe import blobs

if TYPE_CHECKING:
    from curator.gui.pages.comparison import ComparisonPage
    from curator.gui.pages.editor import EditorPage
    from curator.gui.pages.map import MapPage


class Pages(QStackedWidget):
    """Shows the page that the view state names.

    Those that need pyqtgraph are built when they are first shown, so that the launch need not load it.
    """

    value_chosen = Signal(str, int)
    map_point_opened = Signal()
    editor_built = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        session = workspace.session
        query_state = workspace.query_state
        settings = workspace.settings
        self._view = workspace.view
        self._view.page_changed.connect(self._follow_page)
        self._session = session
        self._workspace = workspace
        self.comparison: ComparisonPage | None = None
        self.comparison_actions: list[QAction] = []
        """The buttons of that page, which is built when it is first shown."""
        self.map: MapPage | None = None
        self.welcome = Welcome(settings)
        self.grid = Grid(session, settings.get("thumbnail_side", 0), session.record_selection, "Thumbnails")
        self.crops = ObjectGrid(session, query_state, workspace.object_listing)
        self.table = Table(session)
        self._editor: EditorPage | None = None
        self._view.tools.set_default(SelectTool(session, self._view))
        self._pages: dict[Page, QWidget] = {
            Page.WELCOME: self.welcome,
            Page.GRID: self.grid,
            Page.OBJECTS: self.crops,
            Page.TABLE: self.table,
        }
        for page in self._pages.values():
            self.addWidget(page)
        self.caches: list[RecordCache[Any]] = [
            self.grid.thumbnails.cache,
            self.crops.thumbnails.cache,
            self.table.rows.cache,
        ]

        self._scan = workspace.query_state.scan
        self._fill_timer = QTimer(self, singleShot=True, interval=25)
        self._fill_timer.timeout.connect(self._let_scan_begin)
        self._scan.outdated.connect(self._fill_timer.start)

    @property
    def is_filled(self) -> bool:
        """Whether every thumbnail and row that was asked for is on show."""
        if self.comparison and not self.comparison.is_idle:
            return False
        if self.map and not self.map.is_idle:
            return False
        return not len(self.welcome.tasks) and all(cache.is_idle for cache in self.caches)

    def _let_scan_begin(self) -> None:
        if self.is_filled:
            self._scan.stop_waiting()
        elif self._scan.is_waiting:
            self._fill_timer.start()

    @property
    def editor(self) -> EditorPage:
        return self._editor or self._build_editor()

    @property
    def page(self) -> QWidget:
        """The page that the view state names."""
        name = self._view.page
        if name not in self._pages:
            builders: dict[Page, Callable[[], object]] = {
                Page.EDITOR: self._build_editor,
                Page.COMPARISON: self._build_comparison,
                Page.MAP: self._build_map,
                Page.BLOBS: self._build_blobs,
                Page.SCALARS: self._build_scalars,
            }
            builders[name]()
        return self._pages[name]

    def minimumSizeHint(self) -> QSize:
        """Count only the page on show: the others could push the window off a small screen."""
        return self.page.minimumSizeHint()

    def hasHeightForWidth(self) -> bool:
        return False

    def _follow_page(self) -> None:
        self.setCurrentWidget(self.page)
        self.updateGeometry()
        self.page.setFocus()

    def _add(self, name: Page, page: QWidget) -> None:
        self._pages[name] = page
        self.addWidget(page)

    def _build_editor(self) -> EditorPage:
        from curator.gui.pages.editor import EditorPage

        self._editor = EditorPage(self._session, self._view)
        self.caches.append(self._editor.filmstrip.thumbnails.cache)
        self._add(Page.EDITOR, self._editor)
        self.editor_built.emit()
        return self._editor

    def _build_blobs(self) -> None:
        from curator.gui.pages.blobs import BlobPage

        page = BlobPage(self._session)
        page.value_chosen.connect(self.value_chosen)
        self._add(Page.BLOBS, page)

    def _build_scalars(self) -> None:
        from curator.gui.pages.scalars import ScalarsPage

        self._add(Page.SCALARS, ScalarsPage(self._session))

    def _build_comparison(self) -> None:
        from curator.gui.pages.comparison import ComparisonPage

        self.comparison = ComparisonPage(self._workspace, self.comparison_actions)
        self.comparison.our_list.opened.connect(lambda: self._view.show_page(Page.EDITOR))
        self._add(Page.COMPARISON, self.comparison)

    def _build_map(self) -> None:
        from curator.gui.pages.map import MapPage

        self.map = MapPage(self._workspace)
        self.map.addActions(self.grid.actions())
        self.map.opened.connect(self.map_point_opened)
        self._add(Page.MAP, self.map)

    def show_best(self, remembered: Page | None) -> None:
        """Turn to the page that suits a dataset that has just been opened."""
        dataset = self._session.document.dataset
        layout = self._session.layout
        has_images = layout.has_image or layout.boxes is not None
        if dataset.message.holds_blobs:
            self._view.show_page(Page.BLOBS)
            self._session.when_shown(0, self._show_blob_as_image_if_it_is_one)
        elif dataset.message.holds_scalars and "image" not in self._session.features:
            self._view.show_page(Page.SCALARS)
        elif not has_images:
            self._view.show_page(Page.TABLE)
        elif remembered in (Page.GRID, Page.TABLE, Page.EDITOR):
            self._view.show_page(remembered)
        else:
            is_one_record = dataset.indexed and len(dataset) == 1
            self._view.show_page(Page.EDITOR if is_one_record else Page.GRID)

    def _show_blob_as_image_if_it_is_one(self) -> None:
        """Open the editor for a mean file, which has one or three channels and nothing else."""
        shown = self._session.shown
        parts = blobs(shown.frame.whole) if shown and shown.pixels is not None else []
        shape = parts[0].values.shape if len({part.title.rpartition(" ")[0] for part in parts}) == 1 else ()
        if len(shape) >= 3 and math.prod(shape[:-3]) == 1 and shape[-3] in (1, 3) and min(shape[-2:]) >= 8:
            self._view.show_page(Page.EDITOR)

"""The panels, and where they sit."""

from PySide6.QtCore import QByteArray, QObject, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from curator.gui.panels.changes import ChangesPanel
from curator.gui.panels.charts import ChartsPanel
from curator.gui.panels.features import FeaturesPanel
from curator.gui.panels.findings import FindingsPanel
from curator.gui.panels.jobs import JobsPanel
from curator.gui.panels.objects import ObjectsPanel
from curator.gui.panels.outline import OutlinePanel
from curator.gui.panels.predictions import PredictionsPanel
from curator.gui.state import classes
from curator.gui.state.view_state import Dock, Page
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import controls, plain_text

VERSION = 3
_BELOW_IN_VERSION = {1: (Dock.FINDINGS, Dock.CHANGES, Dock.JOBS), 2: (Dock.CHANGES, Dock.JOBS)}
"""The panels that began below the page in earlier versions of the stored arrangement."""
_ASIDE = (Dock.FINDINGS, Dock.CHANGES, Dock.JOBS, Dock.PREDICTIONS)
"""These share the place of Features. Below the image, any would cost a third of its height."""
_WIDTHS = [176, 264]
"""Of the left and the right column."""
_LABEL_HEIGHT = 36
"""Of the Objects panel, when it has only a label to show."""
_ANY_HEIGHT = (1 << 24) - 1
"""Qt's QWIDGETSIZE_MAX."""
_Area = Qt.DockWidgetArea


class Docks(QObject):
    """The dock widgets. With nothing open they are hidden, and their arrangement is kept."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window)
        session = workspace.session
        query_state = workspace.query_state
        audit_state = workspace.audit_state
        self._workspace = workspace
        self._window = window
        self._state = workspace.settings.get_bytes("panels")
        self._are_visible = False
        self._is_objects_auto_hidden = False
        self._is_objects_shrunk = False
        self._are_charts_moved = False
        self._is_outline_idle = False
        self._is_outline_auto_hidden = False
        self.outline = OutlinePanel(session, query_state, workspace.view)
        self.findings = FindingsPanel(session, audit_state, workspace.finding_selection)
        self.charts = ChartsPanel(session, query_state)
        self.objects = ObjectsPanel(session)
        self.features = FeaturesPanel(session, workspace.view)
        self.changes = ChangesPanel(session)
        self.jobs = JobsPanel(session.jobs)
        self.predictions = PredictionsPanel(workspace.prediction_state, query_state)
        self._homes: dict[Dock, tuple[QWidget, Qt.DockWidgetArea]] = {
            Dock.OUTLINE: (self.outline, _Area.LeftDockWidgetArea),
            Dock.OBJECTS: (self.objects, _Area.RightDockWidgetArea),
            Dock.FEATURES: (self.features, _Area.RightDockWidgetArea),
            Dock.FINDINGS: (self.findings, _Area.RightDockWidgetArea),
            Dock.CHARTS: (self.charts, _Area.BottomDockWidgetArea),
            Dock.CHANGES: (self.changes, _Area.RightDockWidgetArea),
            Dock.JOBS: (self.jobs, _Area.RightDockWidgetArea),
            Dock.PREDICTIONS: (self.predictions, _Area.RightDockWidgetArea),
        }
        self.all: dict[Dock, QDockWidget] = {}
        window.setTabPosition(_Area.BottomDockWidgetArea, QTabWidget.TabPosition.North)
        window.setTabPosition(_Area.RightDockWidgetArea, QTabWidget.TabPosition.South)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        for name, (panel, area) in self._homes.items():
            dock = QDockWidget(name.value.title(), window)
            self.all[name] = dock
            dock.setObjectName(name.value)
            dock.setFeatures(
                QDockWidget.DockWidgetFeature.DockWidgetClosable
                | QDockWidget.DockWidgetFeature.DockWidgetMovable
            )
            dock.setTitleBarWidget(_title_bar(dock))
            dock.setWidget(panel)
            window.addDockWidget(area, dock)
            dock.hide()
            dock.visibilityChanged.connect(self._report_shown, Qt.ConnectionType.QueuedConnection)
        session.replaced.connect(self._follow_layout)
        session.shown_changed.connect(self._fit_objects)
        workspace.view.page_changed.connect(self._follow_page)
        workspace.changed.connect(self._fit_outline)

    @property
    def state(self) -> QByteArray:
        """The arrangement to store, in which Charts and the Outline are as the user left them."""
        if not self._are_visible:
            return self._state
        self._place_charts(is_editing=False)
        self._set_outline_idle(False)
        state = self._window.saveState(VERSION)
        self._follow_page()
        return state

    def set_visible(self, visible: bool) -> None:
        """Bring the panels back as they were arranged, or hide them all."""
        if visible == self._are_visible:
            return
        self.fit_to_layout(has_images=True)
        self._state = self.state
        self._are_visible = visible
        if not visible:
            self._place_charts(is_editing=False)
            self._set_outline_idle(False)
            for dock in self.all.values():
                dock.hide()
        elif not self._restore():
            self.reset()
        self._follow_layout()
        self._follow_page()

    def fit_to_layout(self, has_images: bool) -> None:
        """Hide the Objects panel for a layout without images, and bring it back for one with."""
        objects = self.all[Dock.OBJECTS]
        if has_images and self._is_objects_auto_hidden:
            objects.show()
        self._is_objects_auto_hidden = not has_images and (
            self._is_objects_auto_hidden or not objects.isHidden()
        )
        if not has_images:
            objects.hide()

    def reset(self) -> None:
        """Put every panel where it starts."""
        for dock in self.all.values():
            self._window.removeDockWidget(dock)  # Or the bar of its old tabs stays behind.
        for name, (_, area) in self._homes.items():
            self._window.addDockWidget(area, self.all[name])
            self.all[name].setVisible(name not in (*_ASIDE, Dock.CHARTS))
        self._are_charts_moved = False
        self._is_outline_idle = False
        self.charts.set_narrow(False)
        for name in _ASIDE:
            self._put_aside(name)
        self._reset_widths()
        self._window.resizeDocks(
            [self.all[Dock.OBJECTS], self.all[Dock.FEATURES]], [320, 300], Qt.Orientation.Vertical
        )
        self._fit_objects()
        self._follow_page()

    def is_shown(self, name: Dock) -> bool:
        """Whether a panel can be seen. One behind another's tab cannot."""
        return self.all[name].isVisible() and not self.all[name].visibleRegion().isEmpty()

    def show(self, name: Dock) -> None:
        """Show a panel, in front of any that share its place."""
        dock = self.all[name]
        was_hidden = dock.isHidden()
        dock.show()
        dock.raise_()
        self._fit_objects()
        if was_hidden and name in (*_ASIDE, Dock.CHARTS):
            self._set_usual_height(name)

    def toggle(self, name: Dock) -> None:
        if self.is_shown(name):
            self.all[name].hide()
        else:
            self.show(name)
        self._report_shown()

    def _restore(self) -> bool:
        """Take up the stored arrangement, and return whether there was one."""
        for version in (VERSION, *_BELOW_IN_VERSION):
            if self._window.restoreState(self._state, version):
                self.all[Dock.JOBS].hide()  # It came up by itself, for work that is over.
                self._put_aside(Dock.PREDICTIONS)  # So did this, and older arrangements have no place for it.
                for name in filter(self._is_below, _BELOW_IN_VERSION.get(version, ())):
                    self._put_aside(name)
                    self._reset_widths()
                return True
        return False

    def _is_below(self, name: Dock) -> bool:
        return self._window.dockWidgetArea(self.all[name]) == _Area.BottomDockWidgetArea

    def _put_aside(self, name: Dock) -> None:
        """Give a panel the place of Features, closed."""
        dock = self.all[name]
        self._window.removeDockWidget(dock)
        self._window.addDockWidget(_Area.RightDockWidgetArea, dock)
        self._window.tabifyDockWidget(self.all[Dock.FEATURES], dock)
        dock.hide()

    def _reset_widths(self) -> None:
        columns = [self.all[Dock.OUTLINE], self.all[Dock.OBJECTS], self.all[Dock.FEATURES]]
        self._window.resizeDocks(columns, [*_WIDTHS, _WIDTHS[-1]], Qt.Orientation.Horizontal)

    def _follow_page(self) -> None:
        if self._are_visible:
            self._place_charts(is_editing=self._workspace.view.page is Page.EDITOR)
            self._fit_outline()

    def _fit_outline(self) -> None:
        """Give the Outline's room to the editor's image, unless it has classes to choose among."""
        session = self._workspace.session
        if self._are_visible and session.is_open:
            is_editing = self._workspace.view.page is Page.EDITOR
            self._set_outline_idle(is_editing and not classes.has_several(session))

    def _set_outline_idle(self, is_idle: bool) -> None:
        """Act only on a change, so that the user can still open and close the Outline."""
        if is_idle == self._is_outline_idle:
            return
        self._is_outline_idle = is_idle
        dock = self.all[Dock.OUTLINE]
        if is_idle:
            self._is_outline_auto_hidden = not dock.isHidden()
            dock.hide()
        elif self._is_outline_auto_hidden:
            dock.show()

    def _place_charts(self, is_editing: bool) -> None:
        """Move Charts from below the page to its side while that is the editor, and back afterwards."""
        charts = self.all[Dock.CHARTS]
        was_open = not charts.isHidden()
        if is_editing and self._is_below(Dock.CHARTS):
            self._put_aside(Dock.CHARTS)
        elif not is_editing and self._are_charts_moved:
            self._window.removeDockWidget(charts)
            self._window.addDockWidget(_Area.BottomDockWidgetArea, charts)
        else:
            return
        self._are_charts_moved = is_editing
        self.charts.set_narrow(is_editing)
        if was_open:
            self.show(Dock.CHARTS)

    def _set_usual_height(self, name: Dock) -> None:
        """Resize a panel. One at the side takes its room from Objects, above it."""
        shares: dict[Dock, float]
        if name is Dock.OBJECTS:
            shares = {name: 0.42}
        elif self._is_below(name):
            shares = {name: 0.36}
        elif self.all[Dock.OBJECTS].isHidden():
            shares = {name: 0.62}
        else:
            shares = {name: 0.62, Dock.OBJECTS: 0.26}
        heights = [round(self._window.height() * share) for share in shares.values()]
        self._window.resizeDocks([self.all[each] for each in shares], heights, Qt.Orientation.Vertical)

    def _fit_objects(self) -> None:
        """Shrink Objects to the record's label while it has nothing to list."""
        session = self._workspace.session
        if not session.is_open:
            return
        layout = session.layout
        # Where objects are usual, a record without any does not move the panels under the pointer.
        has_objects = (
            layout.boxes or layout.landmarks or (session.shown and len(session.shown.frame.annotation))
        )
        dock = self.all[Dock.OBJECTS]
        is_alone = not any(other.isVisible() for other in self._window.tabifiedDockWidgets(dock))
        shrinks = not has_objects and is_alone and not dock.isHidden()
        if shrinks == self._is_objects_shrunk:
            return
        self._is_objects_shrunk = shrinks
        self.objects.list.setVisible(not (shrinks and layout.label.feature))
        self.objects.setMinimumHeight(_LABEL_HEIGHT if shrinks else 0)
        self.objects.setMaximumHeight(_LABEL_HEIGHT if shrinks else _ANY_HEIGHT)
        if not shrinks and not dock.isHidden():
            self._set_usual_height(Dock.OBJECTS)

    def _report_shown(self) -> None:
        self._workspace.view.set_shown_docks(frozenset(filter(self.is_shown, self.all)))

    def _follow_layout(self) -> None:
        session = self._workspace.session
        if self._are_visible and session.is_open:
            self.fit_to_layout(has_images=session.layout.has_image or session.layout.boxes is not None)


def _title_bar(dock: QDockWidget) -> QWidget:
    """Make a title bar. The style's own close button cannot be seen in the dark theme."""
    close = controls.icon_button("close", f"Close {dock.windowTitle()}")
    close.setIconSize(QSize(12, 12))
    close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    close.clicked.connect(dock.hide)
    bar = controls.row(plain_text.label(dock.windowTitle()), close)
    bar.setContentsMargins(8, 2, 2, 2)
    return bar

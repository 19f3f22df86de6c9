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
from curator.gui.state.view_state import Dock
from curator.gui.state.workspace import Workspace
from curator.gui.widgets import controls, plain_text

VERSION = 2
_FINDINGS_BELOW_VERSION = 1
_WIDTHS = [190, 268]
"""Of the left and the right column."""
_EMPTY_HEIGHTS = {Dock.OBJECTS: 72, Dock.CHANGES: 84, Dock.JOBS: 44}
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
        self._shrunk: set[Dock] = set()
        self.outline = OutlinePanel(session, query_state, workspace.view)
        self.findings = FindingsPanel(session, audit_state, workspace.finding_selection)
        self.charts = ChartsPanel(session, query_state)
        self.objects = ObjectsPanel(session)
        self.features = FeaturesPanel(session, workspace.view)
        self.changes = ChangesPanel(session)
        self.jobs = JobsPanel(session.jobs)
        self._homes: dict[Dock, tuple[QWidget, Qt.DockWidgetArea]] = {
            Dock.OUTLINE: (self.outline, _Area.LeftDockWidgetArea),
            Dock.OBJECTS: (self.objects, _Area.RightDockWidgetArea),
            Dock.FEATURES: (self.features, _Area.RightDockWidgetArea),
            Dock.FINDINGS: (self.findings, _Area.RightDockWidgetArea),
            Dock.CHARTS: (self.charts, _Area.BottomDockWidgetArea),
            Dock.CHANGES: (self.changes, _Area.BottomDockWidgetArea),
            Dock.JOBS: (self.jobs, _Area.BottomDockWidgetArea),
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
        for signal in (session.shown_changed, session.edited, session.jobs.changed):
            signal.connect(self._fit_empty_panels)

    @property
    def state(self) -> QByteArray:
        return self._window.saveState(VERSION) if self._are_visible else self._state

    def set_visible(self, visible: bool) -> None:
        """Bring the panels back as they were arranged, or hide them all."""
        if visible == self._are_visible:
            return
        self.fit_to_layout(has_images=True)
        self._state = self.state
        self._are_visible = visible
        if not visible:
            for dock in self.all.values():
                dock.hide()
        elif self._window.restoreState(self._state, VERSION):
            self.all[Dock.JOBS].hide()  # It came up by itself, for work that is over.
        elif self._window.restoreState(self._state, _FINDINGS_BELOW_VERSION):
            self.all[Dock.JOBS].hide()
            if self._window.dockWidgetArea(self.all[Dock.FINDINGS]) == _Area.BottomDockWidgetArea:
                self._put_findings_aside()
        else:
            self.reset()
        self._follow_layout()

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
        below = [
            self.all[name] for name, (_, area) in self._homes.items() if area == _Area.BottomDockWidgetArea
        ]
        for dock in self.all.values():
            self._window.removeDockWidget(dock)  # Or the bar of its old tabs stays behind.
        for name, (_, area) in self._homes.items():
            self._window.addDockWidget(area, self.all[name])
            self.all[name].setVisible(self.all[name] not in below and name is not Dock.FINDINGS)
        for dock in below[1:]:
            self._window.tabifyDockWidget(below[0], dock)
        self._put_findings_aside()
        self._window.resizeDocks(
            [self.all[Dock.OBJECTS], self.all[Dock.FEATURES]], [320, 300], Qt.Orientation.Vertical
        )
        self._fit_empty_panels()

    def is_shown(self, name: Dock) -> bool:
        """Whether a panel can be seen. One behind another's tab cannot."""
        return self.all[name].isVisible() and not self.all[name].visibleRegion().isEmpty()

    def show(self, name: Dock) -> None:
        """Show a panel, in front of any that share its place."""
        dock = self.all[name]
        first_below = not any(other.isVisible() for other in self._window.tabifiedDockWidgets(dock))
        was_hidden = dock.isHidden()
        dock.show()
        dock.raise_()
        self._fit_empty_panels()
        opens_bottom = first_below and self._window.dockWidgetArea(dock) == _Area.BottomDockWidgetArea
        if was_hidden and (opens_bottom or name is Dock.FINDINGS):
            self._set_height(name, self._usual_height(name))

    def toggle(self, name: Dock) -> None:
        if self.is_shown(name):
            self.all[name].hide()
        else:
            self.show(name)
        self._report_shown()

    def _put_findings_aside(self) -> None:
        """Give Findings the place of Features, closed. Below the image it costs a third of the height."""
        findings = self.all[Dock.FINDINGS]
        self._window.removeDockWidget(findings)
        self._window.addDockWidget(_Area.RightDockWidgetArea, findings)
        self._window.tabifyDockWidget(self.all[Dock.FEATURES], findings)
        findings.hide()
        columns = [self.all[Dock.OUTLINE], self.all[Dock.OBJECTS], self.all[Dock.FEATURES]]
        self._window.resizeDocks(columns, [*_WIDTHS, _WIDTHS[-1]], Qt.Orientation.Horizontal)

    def _usual_height(self, name: Dock) -> int:
        share = {Dock.FINDINGS: 0.62, Dock.OBJECTS: 0.42, Dock.CHARTS: 0.36}.get(name, 0.28)
        return max(round(self._window.height() * share), 200)

    def _set_height(self, name: Dock, height: int) -> None:
        """Resize a panel. Findings takes its room from Objects, above it."""
        heights = {self.all[name]: height}
        objects = self.all[Dock.OBJECTS]
        if name is Dock.FINDINGS and not objects.isHidden():
            heights[objects] = round(self._window.height() * 0.26)
        self._window.resizeDocks(list(heights), list(heights.values()), Qt.Orientation.Vertical)

    def _fit_empty_panels(self) -> None:
        """Shrink each panel that has nothing to list to a line, and give it its room again when it has."""
        session = self._workspace.session
        if not session.is_open:
            return
        layout = session.layout
        # Where objects are usual, a record without any does not move the panels under the pointer.
        has_objects = (
            layout.boxes or layout.landmarks or (session.shown and len(session.shown.frame.annotation))
        )
        are_empty = {
            Dock.OBJECTS: not has_objects,
            Dock.CHANGES: not session.document.history.is_modified,
            Dock.JOBS: not session.jobs.all,
        }
        for name, is_empty in are_empty.items():
            dock = self.all[name]
            is_alone = not any(other.isVisible() for other in self._window.tabifiedDockWidgets(dock))
            shrinks = is_empty and is_alone and not dock.isHidden()
            if shrinks == (name in self._shrunk):
                continue
            self._shrunk ^= {name}
            panel = self._homes[name][0]
            panel.setMinimumHeight(_EMPTY_HEIGHTS[name] if shrinks else 0)
            panel.setMaximumHeight(_EMPTY_HEIGHTS[name] if shrinks else _ANY_HEIGHT)
            if not shrinks and not dock.isHidden():
                self._set_height(name, self._usual_height(name))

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

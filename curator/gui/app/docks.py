"""The panels, and where they sit."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from curator.gui.panels.changes import ChangesPanel
from curator.gui.panels.charts import ChartsPanel
from curator.gui.panels.features import FeaturesPanel
from curator.gui.panels.findings import FindingsPanel
from curator.gui.panels.jobs import JobsPanel
from curator.gui.panels.objects import ObjectsPanel
from curator.gui.panels.outline import OutlinePanel
from curator.gui.state.audit_state import AuditState
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text

VERSION = 1
_Area = Qt.DockWidgetArea


class Docks:
    """With nothing open the panels are put away, and their arrangement is kept for the next dataset."""

    def __init__(
        self,
        window: QMainWindow,
        session: Session,
        query_state: QueryState,
        audit_state: AuditState,
        state: QByteArray,
    ) -> None:
        self._window = window
        self._state = state
        self._are_out = False
        self._objects_stood_aside = False
        self.outline = OutlinePanel(session, query_state)
        self.findings = FindingsPanel(session, query_state, audit_state)
        self.charts = ChartsPanel(session, query_state)
        self.objects = ObjectsPanel(session)
        self.features = FeaturesPanel(session)
        self.changes = ChangesPanel(session)
        self.jobs = JobsPanel(session.jobs)
        self._homes: dict[str, tuple[QWidget, Qt.DockWidgetArea]] = {
            "outline": (self.outline, _Area.LeftDockWidgetArea),
            "objects": (self.objects, _Area.RightDockWidgetArea),
            "features": (self.features, _Area.RightDockWidgetArea),
            "findings": (self.findings, _Area.BottomDockWidgetArea),
            "charts": (self.charts, _Area.BottomDockWidgetArea),
            "changes": (self.changes, _Area.BottomDockWidgetArea),
            "jobs": (self.jobs, _Area.BottomDockWidgetArea),
        }
        self.all: dict[str, QDockWidget] = {}
        window.setTabPosition(_Area.BottomDockWidgetArea, QTabWidget.TabPosition.North)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        for name, (panel, area) in self._homes.items():
            dock = self.all[name] = QDockWidget(name.title(), window)
            dock.setObjectName(name)
            dock.setFeatures(
                QDockWidget.DockWidgetFeature.DockWidgetClosable
                | QDockWidget.DockWidgetFeature.DockWidgetMovable
            )
            dock.setTitleBarWidget(_title_bar(dock))
            dock.setWidget(panel)
            window.addDockWidget(area, dock)
            dock.hide()

    @property
    def state(self) -> QByteArray:
        return self._window.saveState(VERSION) if self._are_out else self._state

    def set_visible(self, out: bool) -> None:
        if out == self._are_out:
            return
        self.fit_to_layout(has_images=True)
        self._state = self.state
        self._are_out = out
        if not out:
            for dock in self.all.values():
                dock.hide()
        elif self._window.restoreState(self._state, VERSION):
            self.all["jobs"].hide()  # It came up by itself, for work that is over.
        else:
            self.reset()

    def fit_to_layout(self, has_images: bool) -> None:
        """Without images there are no objects, and the features can have their room."""
        objects = self.all["objects"]
        if has_images and self._objects_stood_aside:
            objects.show()
        self._objects_stood_aside = not has_images and (self._objects_stood_aside or not objects.isHidden())
        if not has_images:
            objects.hide()

    def reset(self) -> None:
        below = [
            self.all[name] for name, (_, area) in self._homes.items() if area == _Area.BottomDockWidgetArea
        ]
        for name, (_, area) in self._homes.items():
            self._window.addDockWidget(area, self.all[name])
            self.all[name].setVisible(self.all[name] not in below)
        for dock in below[1:]:
            self._window.tabifyDockWidget(below[0], dock)
        self._window.resizeDocks(
            [self.all["outline"], self.all["objects"]], [190, 300], Qt.Orientation.Horizontal
        )
        self._window.resizeDocks(
            [self.all["objects"], self.all["features"]], [320, 300], Qt.Orientation.Vertical
        )

    def is_shown(self, name: str) -> bool:
        """A panel behind another one's tab is not."""
        return self.all[name].isVisible() and not self.all[name].visibleRegion().isEmpty()

    def show(self, name: str) -> None:
        dock = self.all[name]
        first_below = not any(other.isVisible() for other in self._window.tabifiedDockWidgets(dock))
        was_hidden = dock.isHidden()
        dock.show()
        dock.raise_()
        if was_hidden and first_below and self._window.dockWidgetArea(dock) == _Area.BottomDockWidgetArea:
            self._window.resizeDocks(
                [dock], [max(self._window.height() * 2 // 7, 200)], Qt.Orientation.Vertical
            )

    def toggle(self, name: str) -> None:
        if self.is_shown(name):
            self.all[name].hide()
        else:
            self.show(name)


def _title_bar(dock: QDockWidget) -> QWidget:
    """The style's own close button cannot be seen in the dark theme."""
    close = controls.icon_button("close", f"Close {dock.windowTitle()}")
    close.setIconSize(QSize(12, 12))
    close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    close.clicked.connect(dock.hide)
    bar = controls.row(plain_text.label(dock.windowTitle()), close)
    bar.setContentsMargins(8, 2, 2, 2)
    return bar

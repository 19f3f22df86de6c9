"""Keeps the map's scene true to the embeddings, the edits, the filter and the chosen column."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtCore import QObject, QTimer, Signal

from curator.arrays import Array, Ints
from curator.document import Snapshot
from curator.document.query import Query
from curator.embeddings.vectors import Embeddings
from curator.errors import CuratorError, ShapesNotMeasured
from curator.gui.map import colouring
from curator.gui.map.points import Points
from curator.gui.map.scene import Scene
from curator.gui.state import classes
from curator.gui.state.remedies import explain
from curator.gui.state.view_state import Page
from curator.gui.state.workspace import Workspace
from curator.gui.workers.tasks import LatestTask
from curator.jobs import Progress
from curator.layouts import Label

CLASS = ""
"""Stands for a column: the record's label, or else the class of a box."""


@dataclass(frozen=True, eq=False)
class _Request:
    """All that a scene is made from, so that any thread can make it."""

    embeddings: Embeddings
    places: Array
    snapshot: Snapshot
    query: Query | None
    matches: Ints | None
    column: str
    labels: Mapping[Label, str]
    box_classes: Mapping[Label, str]

    def make(self, progress: Progress) -> tuple[Scene, CuratorError | None]:
        """Return the scene, and why it has only one colour if the column cannot be had."""
        if self.query is None or self.embeddings.boxes is None:
            points = Points.of_records(self.embeddings, self.places, self.snapshot)
        else:
            points = Points.of_objects(self.embeddings, self.places, self.query, progress)
        colours = colouring.plain(len(points))
        problem = None
        try:
            if self.query is not None:
                colours = self._colour(points, self.query.without_measuring(), progress)
        except CuratorError as error:
            problem = error
        return Scene.of(points, colours, self.matches), problem

    def _colour(self, points: Points, query: Query, progress: Progress) -> colouring.Colouring:
        column = self.column
        if column == CLASS:
            has_label = self.embeddings.boxes is None and query.snapshot.layout.label.feature is not None
            column = "label" if has_label else "box.label"
        values = points.values(query, column, progress)
        if self.column == CLASS and values.null_count:  # Some classes have only a name.
            names = points.values(query, "label_name" if column == "label" else "box.name", progress)
            if names.null_count < values.null_count:
                values = pc.coalesce(names.cast(pa.string()), values.cast(pa.string()))
        known = {"label": self.labels, "box.label": self.box_classes}
        return colouring.by_values(values, known.get(column))


class SceneMaker(QObject):
    """Works only while the map is the page."""

    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.scene: Scene | None = None
        self.places: Array | None = None
        """Those that the scene was made from."""
        self.column = CLASS
        self.problem = ""
        self._workspace = workspace
        self._task = LatestTask(self, "map")
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._make)
        for signal in (workspace.session.opened, workspace.session.recounted):
            signal.connect(self._forget)
        for signal in (
            workspace.map_state.changed,
            workspace.view.page_changed,
            workspace.query_state.updated,
            workspace.query_state.filtered,
        ):
            signal.connect(self._timer.start)

    @property
    def is_idle(self) -> bool:
        return not len(self._task) and not self._timer.isActive()

    def colour_by(self, column: str) -> None:
        self.column = column
        self._workspace.query_state.measuring.allow()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._task.stop()

    def _forget(self) -> None:
        """Drop a scene whose record numbers or places no longer hold."""
        self._task.forget()
        self.scene = None
        self.problem = ""
        self.changed.emit()
        self._timer.start()

    def _make(self) -> None:
        workspace = self._workspace
        session = workspace.session
        query_state = workspace.query_state
        embeddings = workspace.map_state.embeddings
        places = workspace.map_state.places
        self._task.forget()
        if places is not self.places:
            self.places = places
            self._forget()
            return
        if embeddings is None or places is None or workspace.view.page is not Page.MAP:
            return
        query = query_state.query
        if query is None and not session.is_paused:
            query_state.need_columns()
        if query is None and (self.scene is not None or embeddings.boxes is not None):
            return
        matches = query_state.matches if query_state.filter.narrows else None
        names = classes.labels(session), classes.box_classes(session)
        request = _Request(embeddings, places, session.snapshot, query, matches, self.column, *names)
        self._task.start(
            request.make, lambda made: self._adopt(*made), lambda error: self._adopt(None, error)
        )

    def _adopt(self, scene: Scene | None, problem: CuratorError | None) -> None:
        query_state = self._workspace.query_state
        if isinstance(problem, ShapesNotMeasured) and query_state.query is not None:
            query_state.measuring.request(query_state.query)
        self.scene = scene
        self.problem = explain(problem) if problem else ""
        self.changed.emit()

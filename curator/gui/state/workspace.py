"""All the state of one window."""

import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal

from curator.document.history import History
from curator.gui.state.audit_state import AuditState
from curator.gui.state.comparison_state import PREFIX, ComparisonState
from curator.gui.state.finding_selection import FindingSelection
from curator.gui.state.map_state import MapState
from curator.gui.state.model_memory import ModelMemory
from curator.gui.state.model_state import ModelState
from curator.gui.state.object_listing import ObjectListing
from curator.gui.state.prediction_state import PredictionState
from curator.gui.state.query_state import QueryState
from curator.gui.state.record_selection import RecordSelection
from curator.gui.state.session import Session
from curator.gui.state.settings import Settings
from curator.gui.state.view_state import Page, ViewState

_ASKS_FOR_FINDINGS = re.compile(r"\bfinding\s*\(", re.IGNORECASE)
_PASSING_PREFIXES = (PREFIX, "eval", "prediction", "doubt", "embedding", "object_doubt", "object_embedding")
"""Of the columns that are gone when a dataset is opened again: a comparison's, and a model's."""


class Workspace(QObject):
    """Builds the parts of a window's state. Each part knows only those that are built before it."""

    changed = Signal()
    """Anything that could enable an action or alter the title."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings = Settings()
        self.kept_history: History | None = None
        """The edits that the user, on leaving, chose to keep for later."""
        self.session = Session(self)
        self.view = ViewState(self.session, self.settings)
        self.query_state = QueryState(self.session, self.settings, self.view)
        self.audit_state = AuditState(self.session, self.query_state, self.settings)
        self.finding_selection = FindingSelection(self.session, self.query_state)
        self.object_listing = ObjectListing(self.session, self.query_state, self.view)
        self.comparison_state = ComparisonState(self.session, self.query_state, self.view)
        self.model_state = ModelState(self.session, self.query_state)
        self.model_memory = ModelMemory(self.session)
        self.map_state = MapState(self.session, self.model_state, self.view)
        self.prediction_state = PredictionState(
            self.session, self.query_state, self.audit_state, self.finding_selection, self.view.layers
        )
        for signal in (
            self.prediction_state.changed,
            self.comparison_state.changed,
            self.session.state_changed,
            self.view.changed,
            self.query_state.filtered,
            self.audit_state.changed,
            self.finding_selection.changed,
            self.object_listing.selection.selection_changed,
        ):
            signal.connect(self.changed)

    @property
    def is_idle(self) -> bool:
        """Whether nothing is being read, written or worked out."""
        tasks = (self.view.layers.task, self.prediction_state.task, self.model_state.questions)
        if any(map(len, tasks)) or len(self.model_memory.tasks):
            return False
        return self.session.is_idle and self.query_state.is_idle and self.audit_state.is_idle

    @property
    def page_selection(self) -> RecordSelection:
        """The selection that the page shows: of boxes in the object grid, and of records elsewhere."""
        if self.view.page is Page.OBJECTS:
            return self.object_listing.selection
        if self.view.page is Page.COMPARISON and self.comparison_state.lists_added:
            return self.comparison_state.added
        return self.session.record_selection

    def remember_place(self) -> None:
        """Store the current record, page and filter, for when the dataset is next opened."""
        if not self.session.is_open:
            return
        dataset = self.session.document.dataset
        record = self.session.record_selection.number or 0
        filter_ = self.query_state.wanted or self.query_state.filter
        self.settings.remember_place(
            dataset.named_paths,
            name=dataset.name,
            record=record,
            page=self.view.page.value,
            where=filter_.where,
            order_by=filter_.order_by,
            descending=filter_.descending,
        )

    def restore_filter(self, place: Mapping[str, Any]) -> None:
        """Filter and sort as `remember_place` stored. Findings are gone, and a download is not begun."""
        where = str(place.get("where") or "")
        order_by = place.get("order_by")
        if any(f"{prefix}." in f"{where} {order_by}".lower() for prefix in _PASSING_PREFIXES):
            return
        if _ASKS_FOR_FINDINGS.search(where):
            where = ""
        if (where or order_by) and self.session.downloads.is_agreed:
            self.query_state.refine(where=where, order_by=order_by, descending=bool(place.get("descending")))

    def stop(self) -> None:
        """Cancel all background work, and wait for its threads."""
        self.query_state.stop()
        self.view.layers.task.stop()
        self.prediction_state.task.stop()
        self.session.stop()
        self.model_state.stop()
        self.model_memory.stop()

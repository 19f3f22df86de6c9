"""What models say of the open dataset: embeddings, predictions, and the scores that come of them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.document.attachments import Attachment, Attachments
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session

if TYPE_CHECKING:
    from curator.models.worker import Worker


class ModelState(QObject):
    """Attaches and detaches. The data itself is in the snapshot, where it follows the records."""

    changed = Signal()
    """Something was attached or detached, or its records have other numbers."""

    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(session)
        self._session = session
        self._query_state = query_state
        self._worker: Worker | None = None
        session.attached.connect(self.changed)
        session.replaced.connect(self.changed)

    @property
    def attachments(self) -> Attachments:
        return self._session.snapshot.attachments if self._session.is_open else {}

    @property
    def worker(self) -> Worker:
        """The process in which this window's models run. Its calls block, so make them off the GUI thread."""
        from curator.models.worker import Worker

        self._worker = self._worker or Worker()
        return self._worker

    def stop(self) -> None:
        """End the worker, and with it any call that is under way."""
        if self._worker:
            self._worker.close()

    def attach(self, changes: Mapping[str, Attachment | None]) -> None:
        """Attach data by its kind, or with None detach it. A filter that names a lost column is cleared."""
        before = self._session.snapshot.attached_scopes()
        self._session.attach(changes)
        lost = before.keys() - self._session.snapshot.attached_scopes().keys()
        filter_ = self._query_state.wanted or self._query_state.filter
        if any(f"{prefix}." in filter_.where.lower() for prefix in lost):
            self._query_state.refine(where="")
        if any(f"{prefix}." in (filter_.order_by or "").lower() for prefix in lost):
            self._query_state.refine(order_by=None, descending=False)

    def detach_all(self) -> None:
        self.attach(dict.fromkeys(self.attachments))

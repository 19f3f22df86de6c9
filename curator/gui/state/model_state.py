"""What models say of the open dataset: embeddings, predictions, and the scores that come of them."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal

from curator.document.attachments import Attachment, Attachments, attached_scopes
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session


class ModelState(QObject):
    """Attaches and detaches. The data itself is in the snapshot, where it follows the records."""

    changed = Signal()
    """Something was attached or detached, or its records have other numbers."""

    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(session)
        self._session = session
        self._query_state = query_state
        session.attached.connect(self.changed)
        session.replaced.connect(self.changed)

    @property
    def attachments(self) -> Attachments:
        return self._session.snapshot.attachments if self._session.is_open else {}

    def attach(self, changes: Mapping[str, Attachment | None]) -> None:
        """Attach data by its kind, or with None detach it. A filter that names a lost column is cleared."""
        before = attached_scopes(self._session.snapshot)
        self._session.attach(changes)
        lost = before.keys() - attached_scopes(self._session.snapshot).keys()
        filter_ = self._query_state.wanted or self._query_state.filter
        if any(f"{prefix}." in filter_.where.lower() for prefix in lost):
            self._query_state.refine(where="")
        if any(f"{prefix}." in (filter_.order_by or "").lower() for prefix in lost):
            self._query_state.refine(order_by=None, descending=False)

    def detach_all(self) -> None:
        self.attach(dict.fromkeys(self.attachments))

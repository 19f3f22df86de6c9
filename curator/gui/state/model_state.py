"""What models say of the open dataset: embeddings, predictions, and the scores that come of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal

from curator.document.attachments import Attachment, Attachments
from curator.document.history import History
from curator.errors import CuratorError
from curator.geometry import Shape
from curator.gui.state.query_state import QueryState
from curator.gui.state.session import Session
from curator.gui.workers.tasks import Tasks
from curator.jobs import Progress
from curator.layouts.outline_kinds import outline_kind, outlines_classes

if TYPE_CHECKING:
    from curator.models.worker import Worker

T = TypeVar("T")


class ModelState(QObject):
    """Attaches and detaches. The data itself is in the snapshot, where it follows the records."""

    changed = Signal()
    """Something was attached or detached, or its records have other numbers."""

    def __init__(self, session: Session, query_state: QueryState) -> None:
        super().__init__(session)
        self._session = session
        self._query_state = query_state
        self._worker: Worker | None = None
        self._is_stopped = False
        self.questions = Tasks(self, "model")
        """Short calls to the worker, such as for a click's outline."""
        self.chosen_outline_kind: type[Shape] | None = None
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

    @property
    def outlines_classes(self) -> bool:
        """Whether a model's outline is painted into a class mask, since objects can have none."""
        return outlines_classes(self._session.layout)

    @property
    def outline_kind(self) -> type[Shape]:
        """What a model's outline is stored as: the user's choice, or else the best that the layout holds."""
        return outline_kind(self._session.layout, self.chosen_outline_kind)

    def ask(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        refused: Callable[[CuratorError], None],
    ) -> None:
        """Run short work that calls the worker, after any that was asked before."""

        def failed(error: BaseException) -> None:
            if not isinstance(error, CuratorError):
                raise error
            refused(error)

        self.questions.submit(lambda: work(Progress(cancelled=lambda: self._is_stopped)), done, failed)

    def forget_questions(self) -> None:
        """Drop their answers. One that is under way runs on, since cancelling would unload the model."""
        self.questions.forget()

    def stop(self) -> None:
        """End the worker, and with it any call that is under way."""
        self._is_stopped = True
        self.questions.stop()
        if self._worker:
            self._worker.close()

    def attach(self, changes: Mapping[str, Attachment | None], made_at: History | None = None) -> None:
        """Attach data by its kind, or with None detach it. A filter that names a lost column is cleared."""
        before = self._session.snapshot.attached_scopes()
        self._session.attach(changes, made_at)
        lost = before.keys() - self._session.snapshot.attached_scopes().keys()
        filter_ = self._query_state.wanted or self._query_state.filter
        if any(f"{prefix}." in filter_.where.lower() for prefix in lost):
            self._query_state.refine(where="")
        if any(f"{prefix}." in (filter_.order_by or "").lower() for prefix in lost):
            self._query_state.refine(order_by=None, descending=False)

    def detach_all(self) -> None:
        self.attach(dict.fromkeys(self.attachments))

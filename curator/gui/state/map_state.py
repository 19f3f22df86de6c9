"""Where each embedding lies on the map, and the job that works that out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from curator.arrays import Array
from curator.gui.state.model_state import ModelState
from curator.gui.state.session import Session
from curator.gui.state.view_state import Page, ViewState
from curator.gui.workers.job_queue import Job

if TYPE_CHECKING:
    from curator.embeddings.vectors import Embeddings


class MapState(QObject):
    """Lays out the map when its page is first shown. Edits and saves move no point."""

    changed = Signal()

    def __init__(self, session: Session, model_state: ModelState, view: ViewState) -> None:
        super().__init__(session)
        self._session = session
        self._model_state = model_state
        self._view = view
        self._preferred_kind = ""
        self._laid_out: dict[str, tuple[Array, Array]] = {}
        """By kind: the vectors, and their places."""
        self._jobs: dict[str, tuple[Array, Job]] = {}
        """By kind: the vectors, and the job that is laying them out."""
        model_state.changed.connect(self._follow_attachments)
        view.page_changed.connect(self.request)

    @property
    def available(self) -> list[Embeddings]:
        """The embeddings that are attached: of the records, then of their objects."""
        if not self._model_state.attachments:
            return []
        from curator.embeddings.vectors import EMBEDDINGS, OBJECT_EMBEDDINGS, embeddings_of

        found = [embeddings_of(self._session.snapshot, kind) for kind in (EMBEDDINGS, OBJECT_EMBEDDINGS)]
        return [embeddings for embeddings in found if embeddings is not None]

    @property
    def embeddings(self) -> Embeddings | None:
        """Those that the map shows."""
        available = self.available
        preferred = [each for each in available if each.kind == self._preferred_kind]
        return next(iter(preferred or available), None)

    @property
    def places(self) -> Array | None:
        """An x and a y for each row of `embeddings`, once they are known."""
        embeddings = self.embeddings
        if embeddings is None or embeddings.kind not in self._laid_out:
            return None
        vectors, places = self._laid_out[embeddings.kind]
        return places if vectors is embeddings.vectors else None

    @property
    def is_under_way(self) -> bool:
        embeddings = self.embeddings
        return embeddings is not None and embeddings.kind in self._jobs

    def show_kind(self, kind: str) -> None:
        """Choose between the embeddings of the records and those of their objects."""
        self._preferred_kind = kind
        self.request()
        self.changed.emit()

    def request(self) -> None:
        """Lay out the map, if it is on show and that is neither done nor under way."""
        embeddings = self.embeddings if self._view.page is Page.MAP else None
        if embeddings is None or self.places is not None or self.is_under_way:
            return
        from curator.embeddings.map_layout import lay_out

        kind = embeddings.kind

        def end(places: Array | None) -> None:
            if kind not in self._jobs or self._jobs[kind][1] is not job:
                return
            del self._jobs[kind]
            if places is not None:
                self._laid_out[kind] = embeddings.vectors, places
            self.changed.emit()

        job = self._session.jobs.start(
            "Laying out the map", lambda progress: lay_out(embeddings, progress), end, lambda error: end(None)
        )
        self._jobs[kind] = embeddings.vectors, job
        self.changed.emit()

    def _follow_attachments(self) -> None:
        """Forget what belongs to other vectors. A job that a save has cancelled begins again."""
        attached = {each.kind: each.vectors for each in self.available}
        for kind, (vectors, _) in list(self._laid_out.items()):
            if attached.get(kind) is not vectors:
                del self._laid_out[kind]
        for kind, (vectors, job) in list(self._jobs.items()):
            if attached.get(kind) is not vectors or job.cancelled:
                job.cancel()
                del self._jobs[kind]
        if not attached and self._view.last_browser is Page.MAP:
            self._view.last_browser = Page.GRID
        if not attached and self._view.page is Page.MAP:
            self._view.show_page(Page.GRID)
        self.request()
        self.changed.emit()

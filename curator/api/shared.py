"""The open document behind a dataset and its filtered views."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curator.api.refusals import naming_keywords
from curator.containers import Revision
from curator.document import (
    Document,
    Recovery,
)
from curator.document.history import History
from curator.errors import CuratorError
from curator.opening import open_document

if TYPE_CHECKING:
    from curator.models.worker import Worker

PathLike = str | Path


class Shared:
    """What a dataset and its filtered views have in common. It can be sent to a worker process."""

    def __init__(
        self,
        paths: Sequence[PathLike],
        layout: Any,
        label_map: Path | None,
        proto: Path | None,
        yolo_lines: str | None,
    ) -> None:
        self.document: Document = open_document(paths, layout, label_map, proto, yolo_lines=yolo_lines)
        self.document.dataset.index()
        self.label_map = label_map
        self.proto = proto
        self.is_confirmed = False
        self.renumberings = 0
        """How many saves have dropped records. Each outdates the numbers that filters hold."""
        self._worker: Worker | None = None

    @property
    def worker(self) -> Worker:
        """The process in which models draw. It keeps them loaded between calls."""
        from curator.models.worker import Worker

        self._worker = self._worker or Worker()
        return self._worker

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self.document.close()

    @naming_keywords()
    def confirm_layout(self) -> None:
        """Confirm or widen the layout against every record. Only the first call scans them."""
        if not self.is_confirmed:
            self.document.confirm_layout()
            self.is_confirmed = True

    def __reduce__(self) -> tuple[Any, ...]:
        self.confirm_layout()
        document = self.document
        label_map = self.label_map if document.imported else None  # It numbers a set's classes.
        yolo_lines = document.imported.yolo_lines if document.imported else None
        paths = document.dataset.named_paths
        reopen = partial(Shared, paths, document.layout, label_map, self.proto, yolo_lines)
        revisions = [source.revisions() for source in document.dataset.sources]
        return reopen, (), (revisions, document.history, self.renumberings)

    def __setstate__(self, state: tuple[list[tuple[Revision, ...]], History, int]) -> None:
        revisions, history, self.renumberings = state
        self.is_confirmed = True
        sources = self.document.dataset.sources
        if not all(source.holds(earlier) for source, earlier in zip(sources, revisions, strict=True)):
            raise CuratorError(f"{self.document.dataset.name} has changed since it was opened.")
        self.document.restore(Recovery(history, sources_changed=False))

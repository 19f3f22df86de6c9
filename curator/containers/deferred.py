"""A remote shard that is not fetched until its records are wanted."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from curator.arrays import Buffer
from curator.containers.source import Batch, Damage, Form, Source


class DeferredSource(Source):
    """Stands in for a source, and opens it on first use. Until then, `form` is that of its siblings."""

    def __init__(self, path: Path, form: Form, opener: Callable[[Path], Source]) -> None:
        super().__init__(path, form, [path])
        self._opener = opener
        self._opening = threading.Lock()
        self._opened: Source | None = None

    @property
    def _source(self) -> Source:
        with self._opening:
            if self._opened is None:
                self._opened = self._opener(self.path)
                self.form = self._opened.form
                self.damage = self._opened.damage
                self.unread = self._opened.unread
            return self._opened

    def __len__(self) -> int:
        return 0 if self._opened is None else len(self._opened)

    def read(self, number: int) -> bytes:
        return self._source.read(number)

    def batch(self, start: int, stop: int) -> Batch:
        return self._source.batch(start, stop)

    def payload_damage(self, number: int) -> Damage:
        return self._source.payload_damage(number)

    def index_buffers(self, start: int, stop: int) -> list[bytes] | None:
        return self._source.index_buffers(start, stop)

    def close(self) -> None:
        if self._opened is not None:
            self._opened.close()

    def _index_more(self) -> float | None:
        return self._source._index_more()

    def _restore(self, buffers: Sequence[Buffer]) -> None:
        self._source.restore_index(buffers)

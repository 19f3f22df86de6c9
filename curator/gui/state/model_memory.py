"""Remembering what models said of a dataset, so that it can be offered when that is opened again."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from curator.document.attachments import Attachments
from curator.gui.state.session import Session
from curator.gui.workers.tasks import Tasks
from curator.models.remembering import Memory, key_of, true_of_disk


class ModelMemory(QObject):
    """Writes the attachments to the cache whenever they change, and after each save."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks = Tasks(self, "model memory")
        self._session = session
        self._memory = Memory()
        self._stored_key: object = None
        session.attached.connect(self._store)
        session.replaced.connect(self._follow_sources)

    def is_for_open_dataset(self, key: object) -> bool:
        """Say whether a key is that of the open dataset, as its files are now."""
        return self._session.is_open and key == key_of(self._session.snapshot)

    def find(self, found: Callable[[object, list[str]], None]) -> None:
        """Look for what is kept of the open dataset, and hand over its key and its titles."""
        key = key_of(self._session.snapshot)
        self.tasks.submit(partial(self._memory.titles, key), partial(found, key))

    def load(
        self, key: object, done: Callable[[Attachments], None], failed: Callable[[BaseException], None]
    ) -> None:
        """Read what is kept under a key."""
        self.tasks.submit(partial(self._memory.load, key), done, failed)

    def forget(self, key: object) -> None:
        """Keep nothing under a key."""
        self.tasks.submit(partial(self._memory.store, key, {}), lambda _: None)

    def stop(self) -> None:
        """Let what is being written end, and hand over nothing more."""
        self.tasks.drain()

    def _store(self) -> None:
        snapshot = self._session.snapshot
        self._stored_key = key_of(snapshot)
        self.tasks.submit(
            partial(self._memory.store, self._stored_key, true_of_disk(snapshot)), lambda _: None
        )

    def _follow_sources(self) -> None:
        if not self._session.is_open or not self._session.snapshot.attachments:
            self._memory = Memory()  # The old one holds on to the last dataset's arrays.
        elif not self.is_for_open_dataset(self._stored_key):
            self._store()

"""Runs the steps of a save in place, each on its own thread."""

from collections.abc import Callable

from curator.errors import Cancelled, CuratorError
from curator.gui.state.session import Session
from curator.save.in_place import Save
from curator.save.staging import RenameRefused


class SaveController:
    """Drives one `Save`: it stages while editing goes on, and pauses the session for the renames alone."""

    def __init__(
        self,
        session: Session,
        saved: Callable[[list[str]], None],
        failed: Callable[[BaseException], None],
        should_retry: Callable[[RenameRefused], bool],
        start_format: str | None = None,
    ) -> None:
        """Begin the save. It ends in a call of `saved`, with any warnings, or of `failed`."""
        self._session = session
        self._saved = saved
        self._failed = failed
        self._should_retry = should_retry
        self._title = f"Saving {session.document.dataset.name}"
        self._save = Save(session.document, start_format)
        self._job = session.jobs.start(
            self._title, self._save.stage, lambda _: self._commit(), self._on_stopped, writes=True
        )
        session.state_changed.emit()

    def _commit(self) -> None:
        self._session.jobs.forget(self._job)
        if self._job.cancelled:
            self._on_stopped(Cancelled())
            return
        try:
            self._save.journal()
        except CuratorError as error:
            self._on_stopped(error)
            return
        self._session.pause(True)
        self._job = self._session.jobs.start(
            self._title,
            lambda _: self._save.commit(),
            lambda _: self._finish(),
            self._on_stopped,
            writes=True,
            can_cancel=False,
        )

    def _finish(self) -> None:
        self._save.finish()
        self._session.after_save(self._save.receipt)
        dataset = self._session.document.dataset
        note = dataset.container.rewriting_note
        self._job.outcome = " ".join(filter(None, [note, *self._save.warnings]))
        self._session.status_message.emit(f"Saved {dataset.name}" + (f". {note}" if note else ""))
        self._saved(self._save.warnings)

    def _on_stopped(self, error: BaseException) -> bool:
        if isinstance(error, RenameRefused) and self._should_retry(error):
            self._commit()
            return True
        self._save.abandon()
        self._session.pause(False)
        self._session.read_again()
        self._failed(error)
        return True

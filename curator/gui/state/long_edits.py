"""Edits that take long to work out or to encode, and so are prepared off the GUI thread."""

from collections.abc import Callable

import numpy as np

from curator.dataset.confirming import is_in_doubt
from curator.document import Edit, Snapshot
from curator.document.confirmation import confirmed
from curator.document.prepared import PreparedEdit, prepare_edit
from curator.errors import CuratorError
from curator.gui.state.session import Session
from curator.jobs import Progress
from curator.layouts import Layout

MakeEdit = Callable[[Snapshot, Progress], Edit]
_MOST_RECORDS_AT_ONCE = 20_000


def apply_to_selection(session: Session, edit: Edit) -> None:
    """Apply an edit that needs no record read. One of many records is encoded in a job first."""
    if len(edit.records) <= _MOST_RECORDS_AT_ONCE:
        session.apply(edit)
        return
    snapshot = session.snapshot

    def finish(prepared: PreparedEdit) -> None:
        with session.reporting_errors():
            _require_current(edit.title, edit, snapshot, session.snapshot)
            session.apply(prepared)

    session.jobs.start(edit.title, lambda progress: prepare_edit(snapshot, edit), finish)


def apply_when_ready(
    session: Session,
    title: str,
    make_edit: MakeEdit,
    stopped: Callable[[BaseException], bool] = lambda error: False,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Make an edit in a job, and then apply it. It is void if its records change meanwhile.

    It waits for the layout to be confirmed, unless that needs a download which the user has not allowed.
    `stopped` is as for `JobQueue.start`, and `then` follows success.
    """
    snapshot = session.snapshot
    may_scan = session.downloads.is_agreed

    def work(progress: Progress) -> tuple[PreparedEdit, Layout]:
        if may_scan:
            base = confirmed(snapshot, progress.part(0, 0.3))
            edit = make_edit(base, progress.part(0.3, 1))
        else:
            base = snapshot
            edit = make_edit(base, progress)
            _require_layout_to_cover(base, edit)
        return prepare_edit(base, edit), base.layout

    def finish(result: tuple[PreparedEdit, Layout]) -> None:
        prepared, layout = result
        edit = prepared.edit
        with session.reporting_errors():
            _require_current(title, edit, snapshot, session.snapshot)
            session.adopt_layout(snapshot.layout, layout)
            session.apply(prepared)
            session.status_message.emit("Nothing needed changing." if edit.is_empty else edit.title)
            then()

    def on_stopped(error: BaseException) -> bool:
        is_handled = stopped(error)
        if is_handled:  # It ended in a question, and so has not failed.
            session.jobs.forget(job)
        return is_handled

    job = session.jobs.start(title, work, finish, on_stopped)


def _require_current(title: str, edit: Edit, made_from: Snapshot, now: Snapshot) -> None:
    if _is_outdated(edit, made_from, now):
        raise CuratorError(f"{title}: the records changed meanwhile, so nothing was done. Try again.")


def _require_layout_to_cover(snapshot: Snapshot, edit: Edit) -> None:
    if any(is_in_doubt(snapshot.dataset, snapshot.layout, number) for number in edit.records.tolist()):
        raise CuratorError("These records hold more than the layout covers. Choose Download All first.")


def _is_outdated(edit: Edit, made_from: Snapshot, now: Snapshot) -> bool:
    """Whether the sources, or any of the edit's records, have changed since it was begun."""
    if now.dataset is not made_from.dataset:
        return True
    removed, added = now.history.difference(made_from.history)
    if edit.layout and any(other.layout for other in (*removed, *added)):
        return True
    return any(np.isin(other.records, edit.records).any() for other in (*removed, *added))

"""Starting a new dataset, and taking a source out of the open one."""

from __future__ import annotations

from functools import partial

import numpy as np

from curator.document import Document
from curator.errors import CuratorError
from curator.gui.commands import adding, saving
from curator.gui.commands.context import Context
from curator.gui.commands.replacing import replace_document
from curator.gui.dialogs.remove_source import RemoveSourceDialog
from curator.gui.state.record_order import RecordOrder
from curator.jobs import Progress


def new_dataset(context: Context) -> None:
    """Ask for a path, a layout and classes, and open an empty dataset there."""
    from curator.filling import new_document
    from curator.gui.dialogs.new_dataset import NewDatasetDialog

    if not saving.may_leave(context, partial(new_dataset, context)):
        return
    dialog = NewDatasetDialog(context.parent)
    if not dialog.run():
        return
    path, layout = dialog.choice

    def load(progress: Progress) -> Document:
        return new_document(path, layout, progress)

    def opened() -> None:
        context.session.document.remember_layout()
        offers = {
            "Add Photos…": partial(adding.choose_files, context),
            "Add Folder…": partial(adding.choose_folder, context),
        }
        context.shell.post_banner(
            adding.EMPTY_TOPIC, f"{path.name} is ready for photos. You can drop them here too.", offers
        )

    replace_document(context, load, keep_layout=True, then=opened)


def remove_source(context: Context) -> None:
    """Ask which source to take out of the dataset, once all the records are counted."""
    session = context.session
    dataset = session.document.dataset
    if not session.downloads.permit("Removing a source", partial(remove_source, context)):
        return

    def ask(_: None) -> None:
        with session.reporting_errors():
            if session.document.dataset is not dataset:
                raise CuratorError("The dataset was saved meanwhile. Try again.")
            dialog = RemoveSourceDialog(
                context.parent, session.document, session.record_selection.number or 0
            )
            if dialog.run():
                _remove(context, dialog.position)

    session.jobs.start("Counting records", dataset.index, ask)


def _remove(context: Context, position: int) -> None:
    session = context.session
    document = session.document
    name = document.dataset.paths[position].name
    current = np.array([session.record_selection.number or 0])
    session.jobs.cancel_reading()
    session.record_selection.reset(RecordOrder())  # No widget may ask for a record by its old number.
    try:
        current = document.remove_source(position)(current)
    finally:
        session.set_document(document, session.features, int(current[0]) if len(current) else 0)
    context.workspace.remember_place()
    session.status_message.emit(f"Removed {name} from the dataset. The file is still there.")

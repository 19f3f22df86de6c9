"""Opening, extending and closing datasets."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from curator import folders
from curator.dataset import Dataset
from curator.dataset.joining import extend_dataset
from curator.dataset.paths import open_sources
from curator.errors import CuratorError, explaining
from curator.gui.commands import adding, saving
from curator.gui.commands.context import Context
from curator.gui.commands.replacing import close_without_asking, replace_document
from curator.gui.dialogs import file_dialogs
from curator.gui.state.session import OpenedWith
from curator.gui.widgets import plain_text, prompts
from curator.jobs import Progress
from curator.layouts import Layout
from curator.opening import open_document
from curator.remote import locate

Paths = Sequence[str | Path]


def choose_folder(context: Context) -> None:
    """Ask for a folder, and open it."""
    if folder := file_dialogs.folder(context.parent, "Open a Database or a Folder"):
        open_paths(context, [folder])


def choose_url(context: Context) -> None:
    """Ask for a URL, and open it."""
    note = "A file, folder, glob or name@N at s3://, gs:// or https://. No password or signature is stored."
    if url := prompts.ask_text(context.parent, "Open a URL", "URL", note=note):
        open_paths(context, [url])


def choose_more(context: Context) -> None:
    """Ask for files, and add them to the open dataset."""
    if paths := file_dialogs.existing_files(context.parent, "Add Sources"):
        add_sources(context, paths)


def fill_recent(context: Context, menu: QMenu) -> None:
    """List the latest datasets in a menu."""
    menu.clear()
    for place in context.workspace.settings.places()[:10]:
        action = menu.addAction(
            plain_text.menu_text(f"{place['name']}  –  {locate(place['paths'][0]).parent}")
        )
        action.triggered.connect(lambda _=False, paths=place["paths"]: open_paths(context, paths))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def open_sample(context: Context) -> None:
    """Open the sample, drawing it first if need be. It is kept, so that edits to it last."""

    def draw(progress: Progress) -> Path:
        from curator.sample import FILE_NAME, write_sample

        folder = folders.data("sample")
        with explaining(f"write to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            drawn = folder / FILE_NAME
            return drawn if drawn.exists() else write_sample(folder)

    context.session.jobs.start("Drawing the sample", draw, lambda path: open_paths(context, [path]))


def open_paths(
    context: Context,
    paths: Paths,
    layout: str | Path | None = None,
    label_map: Path | None = None,
    schema: Path | None = None,
    then: Callable[[], None] = lambda: None,
) -> None:
    """Open a dataset. What is open stays until the new one has been read."""
    retry = partial(open_paths, context, paths, layout, label_map, schema, then)
    if not saving.may_leave(context, retry):
        return
    schema = schema or _remembered_schema(context, paths)

    def opened() -> None:
        context.session.opened_with = OpenedWith(label_map, schema)
        then()

    load = partial(open_document, paths, layout, label_map, schema)
    replace_document(context, load, bool(layout or label_map), opened)


def _remembered_schema(context: Context, paths: Paths) -> Path | None:
    with suppress(CuratorError):  # Opening will say what is wrong with the URL.
        place = context.workspace.settings.place_of([locate(path).absolute() for path in paths])
        schema = place.get("schema")
        if schema and Path(schema).is_file():
            return Path(schema)
    return None


def reopen(context: Context) -> None:
    """Read the dataset's files afresh, and offer the unsaved edits back."""
    session = context.session
    if not context.view.tools.current.may_stop():
        return
    if session.document.journal_fault and session.document.history.is_modified:
        session.refused.emit(f"Opening it again would lose your edits. {session.document.journal_fault}")
        return
    opened_with = session.opened_with
    paths = session.document.dataset.named_paths

    def opened() -> None:
        session.opened_with = opened_with

    load = partial(open_document, paths, None, opened_with.label_map, opened_with.schema)
    replace_document(context, load, then=opened, keep_edits=True)


def close_document(context: Context) -> None:
    """Close the dataset, after asking about unsaved work."""
    if saving.may_leave(context, retry=partial(close_document, context)):
        close_without_asking(context, discard=True)
        context.shell.show_welcome()


def add_sources(context: Context, paths: Paths) -> None:
    """Add sources to the end of the open dataset. What cannot be one of its sources is converted instead."""
    from curator.save.interrupted import finish_interrupted

    session = context.session
    old = session.document.dataset
    layout = session.layout
    has_added = session.document.history.first_unsaved_addition is not None

    def work(progress: Progress) -> tuple[Dataset, Layout] | None:
        finish_interrupted([locate(path).absolute() for path in paths])
        known = {path.resolve() for path in old.paths}
        try:
            opened = open_sources(paths)
        except CuratorError:  # Converting reads more kinds, and says what is wrong with the rest.
            return None
        new = [source for source in opened if source.path.resolve() not in known]
        if not new:
            raise CuratorError("That is open already.")
        try:
            dataset, wider = extend_dataset(old, new, layout, progress)
            if has_added:  # Those records move behind the new ones.
                dataset.index(progress)
        except BaseException as error:
            for source in new:
                source.close()
            if isinstance(error, CuratorError):
                return None
            raise
        return dataset, wider

    def show(result: tuple[Dataset, Layout] | None) -> None:
        if result is None:
            adding.add_paths(context, paths)
            return
        dataset, wider = result
        with session.reporting_errors():
            if session.document.dataset is not old:
                raise CuratorError("The dataset was saved meanwhile. Add the sources again.")
            session.document.extend(dataset)
            session.adopt_layout(layout, wider)
            context.shell.dismiss_banner("siblings")
            session.set_document(session.document, session.features, session.record_selection.number or 0)

    session.jobs.start("Adding sources", work, show)

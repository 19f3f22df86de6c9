"""Opening and closing datasets, and taking in whatever is dropped on the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from curator import folders
from curator.dataset import Dataset
from curator.dataset.joining import extended
from curator.dataset.paths import open_sources
from curator.document import Document, Recovery, Snapshot
from curator.document.edits_file import read_edits, write_edits
from curator.document.journal.relocation import index_for_journal
from curator.errors import CuratorError, explaining
from curator.gui.app import notices
from curator.gui.commands import saving
from curator.gui.state.session import OpenedWith
from curator.gui.widgets import file_dialogs as choosers
from curator.gui.widgets import message_boxes, plain_text, prompts
from curator.jobs import Progress
from curator.layouts import Layout
from curator.messages import Kind
from curator.opening import open_document
from curator.remote import locate
from curator.save.interrupted import finish_interrupted
from curator.text import collecting_guesses, counted

if TYPE_CHECKING:
    from curator.gui.app.window import Window

Paths = Sequence[str | Path]


def choose_files(window: Window) -> None:
    if paths := choosers.existing_files(window, "Open a Dataset"):
        open_paths(window, paths)


def choose_folder(window: Window) -> None:
    if folder := choosers.folder(window, "Open a Database or a Folder"):
        open_paths(window, [folder])


def choose_url(window: Window) -> None:
    note = "A file, folder, glob or name@N at s3://, gs:// or https://. No password or signature is stored."
    if url := prompts.ask_text(window, "Open a URL", "URL", note=note):
        open_paths(window, [url])


def choose_more(window: Window) -> None:
    if paths := choosers.existing_files(window, "Add Sources"):
        add_sources(window, paths)


def choose_edits(window: Window) -> None:
    if path := choosers.existing_file(window, "Apply an Edits File", "Edits files (*.jsonl)"):
        apply_edits(window, path)


def fill_recent(window: Window, menu: QMenu) -> None:
    menu.clear()
    for place in window.settings.places()[:10]:
        action = menu.addAction(
            plain_text.menu_text(f"{place['name']}  –  {locate(place['paths'][0]).parent}")
        )
        action.triggered.connect(lambda _=False, paths=place["paths"]: open_paths(window, paths))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def open_sample(window: Window) -> None:
    """It is kept, so that edits to it last like any others. Deleting its folder starts it afresh."""

    def draw(progress: Progress) -> Path:
        from curator.sample import write_sample

        folder = folders.data("sample")
        with explaining(f"write to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            return next(folder.glob("*.tfrecord"), None) or write_sample(folder)

    window.session.jobs.start("Drawing the sample", draw, lambda path: open_paths(window, [path]))


def open_paths(
    window: Window,
    paths: Paths,
    layout: str | Path | None = None,
    label_map: Path | None = None,
    schema: Path | None = None,
    then: Callable[[], None] = lambda: None,
) -> None:
    """What is open stays until the new dataset has been read."""
    if saving.may_leave(window, retry=partial(open_paths, window, paths, layout, label_map, schema, then)):
        used_before = None
        with suppress(CuratorError):  # Opening will say what is wrong with the URL.
            used_before = window.settings.place_of([locate(path).absolute() for path in paths]).get("schema")
        schema = schema or (Path(used_before) if used_before and Path(used_before).is_file() else None)
        load = partial(open_document, paths, layout, label_map, schema)

        def opened() -> None:
            window.session.opened_with = OpenedWith(label_map, schema)
            then()

        replace_document(window, load, bool(layout or label_map), opened)


def replace_document(
    window: Window,
    load: Callable[..., Document],
    keep_layout: bool = False,
    then: Callable[[], None] = lambda: None,
) -> None:
    """`load` takes a `progress`. If the new document opens, the unsaved edits of this moment go."""
    session = window.session
    given_up = session.document.history if session.is_open else None
    guesses: list[str] = []

    def work(progress: Progress) -> tuple[Document, dict[str, Kind]]:
        with collecting_guesses() as collected:
            document = load(progress=progress)
        guesses.extend(collected)
        try:
            index_for_journal(document.dataset, progress)
        except BaseException:
            document.close()
            raise
        return document, dict(document.dataset.sample().kinds)

    def show(result: tuple[Document, dict[str, Kind]]) -> None:
        document, features = result
        if session.jobs.writing:
            document.close()
            raise CuratorError("A write began meanwhile. Open the dataset again when it has ended.")
        close_without_asking(window, discard=session.is_open and session.document.history is given_up)
        if recovery := document.start_journal(keep_layout):
            _offer_recovery(window, document, recovery)
        place = window.settings.place_of(document.dataset.named_paths)
        record = place.get("record", 0)
        is_unfetched = document.dataset.is_remote and record >= len(document.dataset)
        session.set_document(document, features, 0 if is_unfetched else record)
        window.docks.set_visible(True)
        window.docks.fit_to_layout(has_images=document.layout.has_image or document.layout.boxes is not None)
        window.pages.show_best(place.get("page"))
        window.remember_place()
        notices.after_opening(window)
        for guess in guesses:
            window.guessed_text.show(guess)
        then()

    def explain(error: BaseException) -> bool:
        if isinstance(error, CuratorError):
            message_boxes.tell(window, "This cannot be opened", str(error))
        return True

    session.jobs.start("Opening", work, show, explain)


def _offer_recovery(window: Window, document: Document, recovery: Recovery) -> None:
    """Escape restores too: no slip of the hand should cost the edits."""
    count = counted(recovery.history.unsaved_count, "unsaved edit")
    detail = f"{document.dataset.name} has {count} from last time."
    if recovery.made_on:
        detail += f"\n\nYou were editing {recovery.made_on}. The edits follow its records here."
    if recovery.sources_changed:
        detail += (
            "\n\nAnother program has changed the files since. The edits go by record number, "
            "so look through them under Changes before you save."
        )
    if message_boxes.confirm(
        window, "Restore your unsaved edits?", detail, safe="Restore", other="Discard Them"
    ):
        document.restore(recovery)
    else:
        document.discard_edits()


def close_without_asking(window: Window, discard: bool) -> None:
    """Close the document without asking."""
    session = window.session
    if not session.is_open:
        return
    window.remember_place()
    document = session.document
    if discard and not document.read_only:
        document.abandon_save()
        document.discard_edits()
    window.canvas.use(None)
    window.banners.clear()
    session.set_document(None, {})
    document.close()


def close_document(window: Window, ask: bool = True) -> None:
    if not ask or saving.may_leave(window, retry=partial(close_document, window)):
        close_without_asking(window, discard=ask)
        window.docks.set_visible(False)
        window.pages.show_page("welcome")


def add_sources(window: Window, paths: Paths) -> None:
    session = window.session
    old = window.session.document.dataset
    layout = session.layout

    def work(progress: Progress) -> tuple[Dataset, Layout]:
        finish_interrupted([locate(path).absolute() for path in paths])
        known = {path.resolve() for path in old.paths}
        new = [source for source in open_sources(paths) if source.path.resolve() not in known]
        if not new:
            raise CuratorError("That is open already.")
        try:
            return extended(old, new, layout, progress)
        except BaseException:
            for source in new:
                source.close()
            raise

    def show(result: tuple[Dataset, Layout]) -> None:
        dataset, wider = result
        with session.reporting_errors():
            if session.document.dataset is not old:
                raise CuratorError("The dataset was saved meanwhile. Add the sources again.")
            session.document.extend(dataset)
            session.adopt_layout(layout, wider)
            window.banners.dismiss("siblings")
            session.set_document(session.document, session.features, session.record_selection.number or 0)

    session.jobs.start("Adding sources", work, show)


def apply_edits(window: Window, path: Path) -> None:
    window.session.document.note_inputs(path)
    window.session.apply_when_ready(f"Reading {path.name}", partial(read_edits, path))


def export_edits(window: Window) -> None:
    session = window.session
    snapshot = window.session.snapshot
    is_within_reach = bool((snapshot.history.touched < len(snapshot)).all())
    if not is_within_reach and not session.downloads.permit(
        "Listing these edits", window.query_state.need_columns
    ):
        return
    if path := choosers.new_file(window, "Export an Edits File", "edits.jsonl", "Edits files (*.jsonl)"):
        session.jobs.start(
            f"Writing {path.name}",
            partial(_write_edits, path, snapshot),
            lambda count: session.status_message.emit(f"Wrote {counted(count, 'edit')} to {path.name}"),
            writes=True,
        )


def _write_edits(path: Path, snapshot: Snapshot, progress: Progress) -> int:
    """An edits file that was applied may be brought up to date. No other input may be replaced."""
    from curator.export.inputs import require_not_input

    others = tuple(name for name in snapshot.also_read if not name.endswith(".jsonl"))
    require_not_input(path, replace(snapshot, also_read=others))
    return write_edits(path, snapshot, progress)


def new_window(window: Window) -> Window:
    other = type(window)()
    other.show()
    return other


def quit_all(window: Window) -> None:
    for each in list(window.all):
        if not each.close():
            return

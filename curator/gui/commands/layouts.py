"""Changing how records are read: the layout, the class names, and the message's schema."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from curator.gui.commands import documents
from curator.gui.dialogs.layout.dialog import LayoutDialog
from curator.gui.widgets import file_dialogs as choosers
from curator.jobs import Progress
from curator.layouts import Layout
from curator.layouts.detection import resolve_layout
from curator.text import counted

if TYPE_CHECKING:
    from curator.gui.app.window import Window

SCHEMA_SUFFIXES = (".proto", ".desc", ".protoset", ".binpb")


def edit(window: Window) -> None:
    dialog = LayoutDialog(window, window.session)
    if dialog.run() and dialog.chosen != window.session.layout:
        change(window, dialog.chosen)


def choose_label_map(window: Window) -> None:
    if path := choosers.existing_file(
        window, "Apply a Label Map", "Label maps (*.pbtxt *.prototxt *.txt *.names)"
    ):
        change(window, label_map=path)


def choose_image_folder(window: Window) -> None:
    if folder := choosers.folder(window, "Folder of the Image Files"):
        layout = window.session.layout
        window.banners.dismiss("images")
        change(window, replace(layout, image=replace(layout.image, root=str(folder))))


def change(window: Window, layout: Layout | Path | None = None, label_map: Path | None = None) -> None:
    """Another layout, other class names, or both."""
    session = window.session
    if isinstance(layout, Path):
        session.document.note_inputs(layout)
    snapshot = session.snapshot

    def work(progress: Progress) -> Layout:
        return resolve_layout(snapshot.dataset.sample(), layout or replace(snapshot.layout), label_map)

    def show(resolved: Layout) -> None:
        session.set_layout(resolved)
        if resolved.has_image and not snapshot.layout.has_image:
            window.pages.show_page("grid")
            window.docks.fit_to_layout(has_images=True)
        names = counted(len(resolved.class_names), "class name")
        session.status_message.emit(
            f"{names} from {label_map.name}" if label_map else f"Layout: {resolved.title}"
        )

    session.jobs.start("Reading the label map" if label_map else "Changing the layout", work, show)


def choose_schema(window: Window) -> None:
    kinds = f"Schemas ({' '.join('*' + suffix for suffix in SCHEMA_SUFFIXES)})"
    if path := choosers.existing_file(window, "Apply a .proto File or Descriptor Set", kinds):
        apply_schema(window, path)


def apply_schema(window: Window, schema: Path) -> None:
    """It is remembered, because the journal's edits name its fields."""
    paths = window.session.document.dataset.named_paths
    remember = partial(window.settings.remember_place, paths, schema=str(schema))
    documents.open_paths(window, paths, schema=schema, then=remember)

"""Changing how records are read: the layout, the class names, and the message's schema."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from curator.gui.commands import documents
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.state.view_state import Page
from curator.jobs import Progress
from curator.layouts import Layout
from curator.layouts.detection import resolve_layout
from curator.text import counted

SCHEMA_SUFFIXES = (".proto", ".desc", ".protoset", ".binpb")


def edit(context: Context) -> None:
    """Open the layout editor."""
    from curator.gui.dialogs.layout.dialog import LayoutDialog

    dialog = LayoutDialog(context.parent, context.session)
    if dialog.run() and dialog.chosen != context.session.layout:
        change(context, dialog.chosen)


def choose_label_map(context: Context) -> None:
    """Ask for a label map, and take its class names."""
    if path := file_dialogs.existing_file(
        context.parent, "Apply a Label Map", "Label maps (*.pbtxt *.prototxt *.txt *.names)"
    ):
        change(context, label_map=path)


def choose_image_folder(context: Context) -> None:
    """Ask where the image files are that the records name."""
    if folder := file_dialogs.folder(context.parent, "Folder of the Image Files"):
        layout = context.session.layout
        context.shell.dismiss_banner("images")
        change(context, replace(layout, image=replace(layout.image, root=str(folder))))


def change(context: Context, layout: Layout | Path | None = None, label_map: Path | None = None) -> None:
    """Take another layout, other class names, or both."""
    session = context.session
    if isinstance(layout, Path):
        session.document.note_inputs(layout)
    snapshot = session.snapshot

    def work(progress: Progress) -> Layout:
        return resolve_layout(snapshot.dataset.sample(), layout or replace(snapshot.layout), label_map)

    def show(resolved: Layout) -> None:
        session.set_layout(resolved)
        if resolved.has_image and not snapshot.layout.has_image:
            context.view.show_page(Page.GRID)
        names = counted(len(resolved.class_names), "class name")
        session.status_message.emit(
            f"{names} from {label_map.name}" if label_map else f"Layout: {resolved.title}"
        )

    session.jobs.start("Reading the label map" if label_map else "Changing the layout", work, show)


def choose_schema(context: Context) -> None:
    """Ask for a schema, and read the records with it."""
    kinds = f"Schemas ({' '.join('*' + suffix for suffix in SCHEMA_SUFFIXES)})"
    if path := file_dialogs.existing_file(context.parent, "Apply a .proto File or Descriptor Set", kinds):
        apply_schema(context, path)


def apply_schema(context: Context, schema: Path) -> None:
    """Open the dataset again with a schema. It is remembered, as the journal's edits name its fields."""
    paths = context.session.document.dataset.named_paths
    remember = partial(context.workspace.settings.remember_place, paths, schema=str(schema))
    documents.open_paths(context, paths, schema=schema, then=remember)

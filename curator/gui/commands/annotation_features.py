"""Making a place for what is drawn: in records that have none, or whose label would have it ignored."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from curator.containers import Framework, usual_container
from curator.document import Document, Edit, SetFeatures
from curator.document.renumbering import renumber_one
from curator.errors import CuratorError
from curator.export import Plan
from curator.gui.commands import exporting, replacing, viewing
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.add_annotations import AnnotatingDialog
from curator.gui.state.view_state import Page
from curator.gui.widgets import message_boxes
from curator.jobs import Progress
from curator.layouts import Editor, Label
from curator.layouts.layout import Coordinates
from curator.opening import open_document

Then = Callable[[], None]


def is_trained_on(spec: Coordinates, label: Label | None) -> bool:
    """Say whether training uses this kind of shape on a record with this label."""
    return not spec.when_label or label is None or label in spec.when_label


def ask_to_relabel(context: Context, spec: Coordinates, noun: str) -> Callable[[Editor], None] | None:
    """Return the step that makes training use what is drawn, or None if the user declines."""
    session = context.session
    label = session.shown.frame.annotation.label if session.shown else None
    names = session.layout.label.names
    if is_trained_on(spec, label):
        return lambda editor: None
    options = {f"Label {names.get(each, '')} ({each})": each for each in spec.when_label}
    now = f"{names.get(label, '') if isinstance(label, int) else ''} ({label})".strip()
    answer = message_boxes.ask(
        context.parent,
        "Change the record's label?",
        f"Training ignores {noun} on a record labelled {now}.",
        *options,
    )
    if answer is None:
        return None

    def relabel(editor: Editor) -> None:
        editor.set_label(options[answer])
        for other in (session.layout.boxes, session.layout.landmarks):
            if other and other.when_label and options[answer] not in other.when_label:
                editor.clear(other)

    return relabel


def add_annotation_features(context: Context) -> None:
    """Give every record the features for the kinds of shape that the user chooses."""
    add_features_for(context, None, then=lambda: None)


def add_features_for(context: Context, needed: str | None, then: Then) -> None:
    """Offer a place for "boxes", "landmarks", "polygons", "rotated boxes", "masks" or "class masks"."""
    session = context.session
    if not session.document.dataset.message.has_free_features:
        _convert_to_examples(context, needed or ("landmarks" if session.layout.boxes else "boxes"), then)
        return
    if not session.document.dataset.indexed:
        raise CuratorError("Every record must gain the new features. Try again when indexing has ended.")
    dialog = AnnotatingDialog(context.parent, session.layout, needed)
    if dialog.run():
        layout, defaults = dialog.outcome
        everything = np.arange(len(session.snapshot))
        layout = replace(layout, origin="given", gaps=())
        add_defaults = SetFeatures(defaults, only_missing=True)
        session.apply(Edit.on("Add annotation features", everything, add_defaults, layout=layout))
        then()


def _convert_to_examples(context: Context, needed: str, then: Then) -> None:
    session = context.session
    snapshot = session.snapshot
    detail = (
        f"A {snapshot.dataset.message.title} has no place for {needed}. Curator can write the images "
        "and labels, with your edits, to a new TFRecord file, and carry on there. "
        "The original stays as it is."
    )
    if session.is_saving or not message_boxes.ask(
        context.parent, "Convert to TensorFlow Examples?", detail, "Convert…"
    ):
        return
    own = snapshot.dataset.named_paths[0]
    number = renumber_one(session.record_selection.number or 0, snapshot.dropped)
    out = file_dialogs.new_file(
        context.parent,
        "Save the Examples",
        own.with_name(own.stem + usual_container(Framework.TENSORFLOW).suffix),
    )
    if out is None:
        return

    def go_on() -> None:
        session.record_selection.wait_for(number)
        viewing.show_page(context, Page.EDITOR)
        session.when_shown(number, resume)

    def resume() -> None:
        with session.reporting_errors():
            then()

    def load(progress: Progress) -> Document:
        document = open_document([out])
        document.dataset.index(progress)  # What the user carries on with may touch every record.
        return document

    def reopen() -> None:
        if session.document.history is snapshot.history:
            replacing.replace_document(context, load, then=go_on)

    exporting.start(
        context, out, Plan(to_layout="object-detection", overwrite=True, allow_loss=True), then=reopen
    )

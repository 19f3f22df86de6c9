"""Taking in whatever is dropped on the window, or chosen in the Open dialog."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from curator.document.review import is_review
from curator.errors import CuratorError, explaining
from curator.gui.commands import adding, documents, embeddings, handover, layouts, predictions
from curator.gui.commands.context import Context
from curator.gui.dialogs import file_dialogs
from curator.gui.widgets import message_boxes
from curator.layouts.label_maps import could_be_label_map
from curator.remote import is_remote
from curator.text import counted

_COPY = "Copy Records In"


def choose_files(context: Context) -> None:
    """Ask for files, and open them as one dataset. A model's results or a review go to the open one."""
    paths = file_dialogs.existing_files(context.parent, "Open a Dataset")
    if not paths or _take_model_results(context, paths):
        return
    if context.session.is_open and len(paths) == 1 and is_review(paths[0]):
        handover.take_file(context, paths[0])
    else:
        documents.open_paths(context, paths)


def open_dropped(context: Context, paths: Sequence[Path]) -> None:
    """Open dropped files. Side files go to the dataset that they came with, or else the open one."""
    session = context.session
    if _take_model_results(context, paths):
        return
    label_map = next((path for path in paths if _is_label_map(path)), None)
    layout = _first_with_suffix(paths, ".toml")
    edits = next(filter(is_review, paths), None) or _first_with_suffix(paths, ".jsonl")
    schema = _first_with_suffix(paths, *layouts.SCHEMA_SUFFIXES)
    data = [path for path in paths if path not in (label_map, layout, edits, schema)]
    mean = _first_with_suffix(data, ".binaryproto")
    if mean and any(path.suffix != mean.suffix for path in data):  # It cannot be one dataset with the rest.
        data.remove(mean)
        documents.open_paths(context.shell.new_window(), [mean])
    with session.reporting_errors():
        if data:
            answer = _add_or_replace(context, data) if session.is_open else "Replace"
            if answer == "Add" and len(session.snapshot) and not _is_photo(data[0]):
                documents.add_sources(context, data)
            elif answer in ("Add", _COPY):
                adding.add_paths(context, data)
            elif answer:
                chosen = context if answer == "Replace" else context.shell.new_window()
                then = partial(handover.take_file, chosen, edits) if edits else lambda: None
                documents.open_paths(chosen, data, layout, label_map, schema, then)
        elif paths and not session.is_open:
            raise CuratorError(f"{paths[0].name} belongs with a dataset. Open the dataset first.")
        elif schema:
            layouts.apply_schema(context, schema)
        elif label_map or layout:
            layouts.change(context, layout, label_map)
        elif edits:
            handover.take_file(context, edits)


def _take_model_results(context: Context, paths: Sequence[Path]) -> bool:
    """Give embeddings, probabilities or predictions to the open dataset. Returns whether they were such."""
    with context.session.reporting_errors():
        if len(paths) == 1 and embeddings.take_dropped(context, paths[0]):
            return True
        return predictions.take_dropped(context, paths)
    return False


def _is_label_map(path: Path) -> bool:
    """Tell a label map from an annotation file, which can have much the same name."""
    if not could_be_label_map(path) or path.suffix.lower() not in (".txt", ".json"):
        return could_be_label_map(path)
    from curator.exchange import is_annotation_set

    return not is_annotation_set(path)


def _is_photo(path: Path) -> bool:
    from curator.adding.incoming import is_photo

    with explaining(f"read {path}"):
        return not is_remote(path) and is_photo(path)


def _first_with_suffix(paths: Sequence[Path], *suffixes: str) -> Path | None:
    return next((path for path in paths if path.suffix.lower() in suffixes), None)


def _add_or_replace(context: Context, data: list[Path]) -> str | None:
    session = context.session
    what = data[0].name if len(data) == 1 else counted(len(data), "file")
    detail = f"It can replace {session.document.dataset.name}, be added to its end, or open beside it."
    answers: tuple[str, ...] = ("Replace",)
    can_add = session.can_edit and not session.is_saving
    if can_add and (_is_photo(data[0]) or not len(session.snapshot)):
        answers = ("Add", "Replace")
    elif can_add:
        answers = ("Replace", "Add", _COPY)
        detail += f"\n\nAdd keeps a file of like records as a source of its own. {_COPY} always copies."
    return message_boxes.ask(context.parent, f"Open {what}?", detail, *answers, "New Window")

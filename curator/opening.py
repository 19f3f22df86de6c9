"""From paths to a document. Every front end opens datasets through here."""

from collections.abc import Sequence
from pathlib import Path

from curator.containers import listed_shards
from curator.dataset import Dataset
from curator.dataset.confirming import confirm_layout
from curator.dataset.joining import require_first_records_alike
from curator.dataset.loose_photos import is_mostly_photos
from curator.dataset.save_markers import listed_saves, markers_at
from curator.document import Document
from curator.errors import CuratorError
from curator.jobs import SILENT, Progress
from curator.layouts import Layout
from curator.layouts.detection import LayoutDoesNotFit, resolve_layout
from curator.remote import is_remote, locate


def open_document(
    paths: Sequence[str | Path],
    layout: str | Path | None = None,
    label_map: Path | None = None,
    proto: Path | None = None,
    message: str | None = None,
    progress: Progress = SILENT,
    yolo_lines: str | None = None,
) -> Document:
    """Open files, folders, globs or an annotation set as one document, and choose its layout.

    It returns as soon as the first records are readable, and `document.dataset.index` finds the rest.
    The text of an annotation set is read first, which is what `progress` follows.
    """
    places = [locate(path).absolute() for path in paths]
    if listed_saves() or markers_at(places):
        _finish_saves(places)
    dataset, label_map = _open_or_import(places, label_map, yolo_lines, progress)
    reached = [*dataset.paths, *(dataset.imported.marked_folders if dataset.imported else ())]
    if markers_at(reached):  # A glob, a link or an annotation file has led to other folders.
        dataset.close()
        _finish_saves(reached)
        dataset, label_map = _open_or_import(places, label_map, yolo_lines, progress)
    try:
        schema_imports: list[Path] = []
        if proto or message:
            from curator.messages.schemas import choose_message, imported_files

            chosen = choose_message(dataset.sample_payloads(), proto, message)
            schema_imports = imported_files(proto, chosen) if proto else []
            dataset = Dataset(dataset.sources, chosen, dataset.imported, dataset.asked_for)
        found = _first_layout(dataset, layout, label_map, progress)
        document = Document(dataset, require_first_records_alike(dataset, found))
        document.note_inputs(None if isinstance(layout, Layout) else layout, proto, *schema_imports)
        return document
    except BaseException:
        dataset.close()
        raise


def _first_layout(
    dataset: Dataset, wanted: str | Path | None, label_map: Path | None, progress: Progress
) -> Layout:
    """Choose the layout from the first records. A named one is refused only if no record at all fits it."""
    try:
        return resolve_layout(dataset.sample(), wanted, label_map)
    except LayoutDoesNotFit:
        confirm_layout(dataset, resolve_layout(dataset.sample()), progress)
        return resolve_layout(dataset.sample(), wanted, label_map)


def _finish_saves(places: Sequence[Path]) -> None:
    """Finish interrupted saves. The code that writes is loaded only now that there are some."""
    from curator.save.interrupted import finish_interrupted

    finish_interrupted(places)


def _open_or_import(
    paths: Sequence[Path], label_map: Path | None, yolo_lines: str | None, progress: Progress
) -> tuple[Dataset, Path | None]:
    """Open the paths as records, or else as an annotation set, whose readers are slow to load."""
    try:
        records = Dataset.open(paths)
    except CuratorError:
        imported = _import(paths, label_map, yolo_lines, progress)
        if imported is None:
            raise
        return imported, None  # The set has taken its class names from the label map.
    if not (records.container.message and all(map(_is_photo_folder, paths))):
        return records, label_map
    records.close()
    imported = _import(paths, label_map, yolo_lines, progress)
    return (Dataset.open(paths), label_map) if imported is None else (imported, None)


def _is_photo_folder(path: Path) -> bool:
    return not is_remote(path) and listed_shards(path) is None and is_mostly_photos(path)


def _import(
    paths: Sequence[Path], label_map: Path | None, yolo_lines: str | None, progress: Progress
) -> Dataset | None:
    if any(map(is_remote, paths)):
        return None
    from curator.exchange import open_set

    return open_set(paths, label_map, progress, yolo_lines=yolo_lines)

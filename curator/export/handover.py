"""Writing an edits file or a review, which may replace an earlier one but no other input."""

from dataclasses import replace
from pathlib import Path

from curator.document import Snapshot
from curator.document.edits_file import write_edits
from curator.document.review import is_review, write_review
from curator.document.tags import Marks
from curator.export.inputs import require_not_input
from curator.jobs import SILENT, Progress


def export_edits(path: Path, snapshot: Snapshot, progress: Progress = SILENT) -> int:
    """Write the unsaved edits. Returns how many lines they take."""
    _require_replaceable(path, snapshot)
    return write_edits(path, snapshot, progress)


def export_review(path: Path, snapshot: Snapshot, marks: Marks, progress: Progress = SILENT) -> None:
    """Write the unsaved edits, the layout and these marks."""
    _require_replaceable(path, snapshot)
    write_review(path, snapshot, marks, progress)


def _require_replaceable(path: Path, snapshot: Snapshot) -> None:
    others = [name for name in snapshot.also_read if not (name.endswith(".jsonl") or is_review(Path(name)))]
    require_not_input(path, replace(snapshot, also_read=tuple(others)))

"""Changing records, and saving the changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np

from curator.api.refusals import naming_keywords
from curator.api.selection import Selection
from curator.api.shared import PathLike
from curator.dataset.splits import SPLIT
from curator.document import (
    Drop,
    Edit,
    Operation,
    SetFeatures,
    Step,
    bulk_changes,
    bulk_edits,
)
from curator.document.class_renaming import rename_class
from curator.errors import CuratorError, naming
from curator.layouts import Editor, Label
from curator.layouts.class_edits import label_changes
from curator.messages import Feature, Kind
from curator.messages.values import from_json
from curator.remote import locate
from curator.save.in_place import save


class Editing(Selection):
    """The methods of `Records` that edit. Each call is one undo step."""

    @contextmanager
    def edit(self, index: SupportsIndex, frame: int = 0) -> Iterator[Editor]:
        """Change one record's objects, in pixels. The block is one undo step, and an exception voids it."""
        number = self._number(index)
        document = self._shared.document
        self._shared.confirm_layout()
        editor = Editor(document.snapshot.frame(number, frame))
        with naming_keywords():
            yield editor
        if changes := editor.changes:
            record = document.snapshot.record(number)  # The block may have edited it in other ways.
            document.apply(Edit("Edit objects", (Step.changing(number, record, changes),)))

    def set(self, feature: str, values: Any) -> None:
        """Give all of these records the same values, checked against the feature's kind. None removes it."""
        old = self[0].frame.whole.get(feature) if len(self) else None
        with naming(feature):
            new = None if values is None else _feature_from(values, old)
        self._apply(f"Set {feature}", SetFeatures({feature: new}))

    def relabel(self, label: Label) -> None:
        """Give all of these records one label, by id or by name."""
        kinds: dict[str, Feature] = dict(self[0].frame.whole) if len(self) else {}
        self._apply("Relabel", SetFeatures(label_changes(self.layout, kinds, label)))

    def move_to_split(self, name: str) -> None:
        """Put all of these records in one split, old or new."""
        self.set(SPLIT, name)

    @naming_keywords()
    def merge_classes(self, old: Label, new: Label) -> int:
        """Give these records' boxes of the class `old` the class `new`. Returns how many records changed.

        Each class is an id or a name. Where boxes have no classes, the records' labels are merged.
        """
        merge = bulk_edits.merge_classes if self.layout.has_box_classes else bulk_edits.merge_labels
        document = self._shared.document
        edit = merge("Merge classes", document.snapshot, old, new, within=self._chosen)
        document.apply(edit)
        return len(edit.records)

    @naming_keywords()
    def rename_class(self, old: Label, name: str) -> int:
        """Rename a class, given by id or name, in the whole dataset. Returns how many records changed.

        Saving writes the name to the label map too. Where boxes have no classes, a label is renamed.
        """
        self._shared.confirm_layout()
        document = self._shared.document
        edit = rename_class(document.snapshot, old, name, of_labels=not self.layout.has_box_classes)
        document.apply(edit)
        return len(edit.records)

    def scale_boxes(self, x: float, y: float | None = None, **options: Any) -> int:
        """Multiply the sides of each box. Like every bulk change, it returns how many records changed."""
        return self._change(bulk_changes.ScaleBoxes(x, x if y is None else y, **options))

    def shift_boxes(self, x: float, y: float, **options: Any) -> int:
        """Move each box right and down, by pixels."""
        return self._change(bulk_changes.ShiftBoxes(x, y, **options))

    def pad_boxes(self, x: float, y: float | None = None, **options: Any) -> int:
        """Move the edges of each box outwards, by pixels."""
        return self._change(bulk_changes.PadBoxes(x, x if y is None else y, **options))

    def square_boxes(self, **options: Any) -> int:
        """Make each box square, about its centre."""
        return self._change(bulk_changes.SquareBoxes(**options))

    def swap_xy(self, boxes: bool = True, landmarks: bool = True) -> int:
        """Exchange the stored x and y values."""
        return self._change(bulk_changes.SwapXY(boxes, landmarks))

    def reorder_points(self, order: str | Iterable[int | str], skeleton: str | None = None) -> int:
        """Keep these landmarks in this order, such as `[1, 0, 2]` or `"mean(36-41), 30"`."""
        text = order if isinstance(order, str) else ",".join(map(str, order))
        return self._change(bulk_changes.ReorderPoints(text, skeleton))

    def swap_red_blue(self, allow_loss: bool = False) -> int:
        """Exchange red and blue in each image. A JPEG is encoded again, which is a loss."""
        return self._change(bulk_changes.SwapRedBlue(allow_loss))

    def set_from(self, feature: str, expression: str) -> int:
        """Give a feature each record's value of an SQL expression."""
        return self._change(bulk_changes.SetFromExpression(feature, expression))

    @naming_keywords()
    def add(self, what: Selection | PathLike | Sequence[PathLike], allow_loss: bool = False) -> list[str]:
        """Add photos, folders of them or other records to the end of the whole dataset, as one undo step.

        They are converted to its layout. Returns what that lost and guessed.
        """
        from curator.adding import add_records
        from curator.filling import add_paths

        self._shared.confirm_layout()
        document = self._shared.document
        if isinstance(what, Selection):
            other = what._shared.document.snapshot
            addition = add_records(document.snapshot, other, np.setdiff1d(what.numbers, other.dropped))
        else:
            addition = add_paths(document.snapshot, [what] if isinstance(what, str | Path) else what)
        if not allow_loss:
            addition.require_lossless()
        document.apply(addition.edit)
        return addition.notes

    @naming_keywords()
    def remove_source(self, path: PathLike) -> None:
        """Go on without one of the dataset's files, and without its unsaved edits. The file stays."""
        document = self._shared.document
        paths = [each.resolve() for each in document.dataset.paths]
        wanted = locate(path).resolve()
        if wanted not in paths:
            raise CuratorError(f"{path} is not a source of {document.dataset.name}.")
        document.remove_source(paths.index(wanted))
        self._shared.renumberings += 1

    def drop(self) -> None:
        """Leave these records out of the next save or export."""
        self._apply("Drop", Drop())

    def undo(self) -> bool:
        """Take back the whole dataset's last edit. Returns whether there was one."""
        return self._shared.document.undo() is not None

    def redo(self) -> bool:
        """Make the last undone edit again. Returns whether there was one."""
        return self._shared.document.redo() is not None

    @naming_keywords()
    def save(self, start_format: str | None = None) -> list[str]:
        """Write the whole dataset's edits into its sources. Returns warnings about side files.

        A folder of bare photos needs a `start_format`: "coco", "yolo", "voc" or "labelme".
        """
        shared = self._shared
        renumbers = len(shared.document.snapshot.dropped) > 0 or shared.document.imported is not None
        warnings = save(shared.document, start_format=start_format)
        if renumbers:
            shared.renumberings += 1
        return warnings

    @naming_keywords()
    def _change(self, change: bulk_changes.BulkChange) -> int:
        self._shared.confirm_layout()
        document = self._shared.document
        edit = change.edit(document.snapshot, self.numbers)
        document.apply(edit)
        return len(edit.records)

    def _apply(self, title: str, operation: Operation) -> None:
        self._shared.document.apply(Edit.on(title, self.numbers, operation))


def _feature_from(values: Any, old: Feature | None) -> Feature:
    """Make a feature of one value or many, of the same kind and steps as the `old` one."""
    items = [values] if isinstance(values, str | bytes) else np.ravel(np.asarray(values, object)).tolist()
    items = [item.item() if isinstance(item, np.generic) else item for item in items]
    kind = old.kind if old is not None and old.kind is not Kind.NONE else None
    new = from_json(items, kind)
    if old and new and old.steps is not None:
        return old.with_values(new.values)
    return new

"""The labels and classes that records hold, whether or not a label map names them. No Qt here."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from curator.layouts import Annotation, Label

if TYPE_CHECKING:
    from curator.dataset.columns import Columns

MOST_CLASSES = 50_000
"""Past this, a label is no class but a name or a measure."""


@dataclass
class Seen:
    labels: dict[Label, str] = field(default_factory=dict)
    box_classes: dict[Label, str] = field(default_factory=dict)

    @classmethod
    def in_columns(cls, columns: Columns) -> Seen:
        seen = cls()
        labels = columns.records["label"].unique().drop_null()
        if len(labels) <= MOST_CLASSES:
            seen.labels = {label: str(label) for label in labels.sort().to_pylist()}
        pairs = columns.boxes.select(["label", "name"]).group_by(["label", "name"]).aggregate([])
        if len(pairs) <= MOST_CLASSES:
            for pair in pairs.sort_by([("label", "ascending"), ("name", "ascending")]).to_pylist():
                seen._note(pair["label"], pair["name"])
        return seen

    def note_boxes(self, annotation: Annotation) -> None:
        for id_, name in dict.fromkeys(zip(annotation.classes, annotation.names, strict=True)):
            self._note(id_, name)

    def _note(self, id_: int | None, name: str | None) -> None:
        if (class_ := name if id_ is None else id_) is not None:
            self.box_classes.setdefault(class_, name or str(id_))

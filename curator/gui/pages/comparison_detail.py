"""One record of a comparison: both annotations on one image, and what differs in words."""

from __future__ import annotations

from dataclasses import dataclass, field

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QVBoxLayout, QWidget

from curator.compare.changes import Change, Part
from curator.compare.comparison import Comparison
from curator.compare.pairing import Evidence
from curator.gui.canvas.picture_view import PictureView
from curator.gui.render.ghosts import paint_ghosts
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.remedies import explain
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.tables import Cell, ListTable, RowsModel
from curator.gui.workers.tasks import LatestTask
from curator.layouts import Annotation


@dataclass(frozen=True)
class _Detail:
    caption: str = ""
    shown: LoadedRecord | None = None
    ghosts: Annotation | None = None
    other_image: LoadedRecord | None = None
    """Their record, if its image differs."""
    changes: list[Change] = field(default_factory=list)


class _LayeredView(PictureView):
    ghosts: Annotation | None = None

    def paint_overlay(self, painter: QPainter) -> None:
        super().paint_overlay(painter)
        if self.ghosts is not None:
            paint_ghosts(painter, self.ghosts, self.placement, captions=True)


class ComparisonDetail(QWidget):
    """Their image appears beside ours only if the two differ."""

    def __init__(self) -> None:
        super().__init__()
        self.task = LatestTask(self, "comparison")
        self.picture = controls.named(_LayeredView(), "Both annotations")
        self.other_picture = controls.named(PictureView(), "Their image")
        self.caption = plain_text.ElidedLabel(muted=True)
        self.caption.setContentsMargins(6, 2, 6, 2)
        self._rows = RowsModel("What", "Ours", "Theirs")
        self.table = ListTable(self._rows, "Differences", "", stretched=1)
        self.table.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.table.setColumnWidth(0, 120)
        self.table.setFixedHeight(100)
        pictures = QHBoxLayout()
        for view in (self.picture, self.other_picture):
            view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            pictures.addWidget(view, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(1)
        column.addLayout(pictures, 1)
        column.addWidget(self.caption)
        column.addWidget(self.table)
        self.picture.moved.connect(lambda: self.other_picture.follow(self.picture))
        self.other_picture.moved.connect(lambda: self.picture.follow(self.other_picture))

    def show_record(
        self, comparison: Comparison | None, number: int | None, frame: int, is_added: bool
    ) -> None:
        """Read and show one of our records with its partner, or a record that only they have."""
        self.task.forget()
        if comparison is None or number is None:
            self._show(_Detail())
            return
        self.task.start(
            lambda progress: (
                _read_added(comparison, number) if is_added else _read(comparison, number, frame)
            ),
            self._show,
            lambda error: self._show(_Detail(explain(error))),
        )

    def _show(self, detail: _Detail) -> None:
        self.picture.ghosts = detail.ghosts
        self.picture.show_record(detail.shown)
        self.picture.viewport().update()
        self.other_picture.setVisible(detail.other_image is not None)
        self.other_picture.show_record(detail.other_image)
        self.caption.setText(detail.caption)
        self._rows.show_rows([[Cell(text) for text in change[1:]] for change in detail.changes])
        self.table.set_empty_text("" if detail.ghosts is None else "Nothing differs.")


def _read_added(comparison: Comparison, number: int) -> _Detail:
    shown = LoadedRecord.load(comparison.theirs, number)
    return _Detail(f"Only {comparison.title} has this record. Take Theirs adds it. {shown.problem}", shown)


def _read(comparison: Comparison, number: int, frame: int) -> _Detail:
    shown = LoadedRecord.load(comparison.ours, number, frame)
    partner = comparison.partner(number)
    if comparison.ours.is_dropped(number):
        return _Detail("This record is dropped.", shown)
    if partner is None:
        return _Detail(f"Only we have this record. Take Theirs drops it. {shown.problem}", shown)
    diff = comparison.record_diff(number)
    evidence = Evidence(comparison.pairing.evidence[number]).title
    verb = "Guessed" if comparison.pairing.guessed[number] else "Paired"
    caption = f"Dashed: their record {partner}. {verb} by {evidence}."
    other_image = LoadedRecord.load(comparison.theirs, partner, frame) if Part.IMAGE in diff.parts else None
    return _Detail(caption, shown, comparison.annotation(number, shown.frame), other_image, diff.changes)

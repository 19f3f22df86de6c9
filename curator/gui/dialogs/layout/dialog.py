"""The layout editor: the settings, why they were guessed, and a live preview on several records."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from curator.errors import CuratorError
from curator.gui.dialogs import file_dialogs
from curator.gui.dialogs.layout.form import LayoutForm
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.thumbnails import Thumbnail, make_thumbnail
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.layouts import Layout, store
from curator.layouts.detection import resolve_layout

_ROWS = 2
_COLUMNS = 3
_SIDE = 168
_CURRENT = "current"
"""Stands among the layouts' names for the one in use."""


class LayoutDialog(FormDialog):
    """Gathers the `chosen` layout. If asked to, it stores it too, and stays open should that fail."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Layout", "Use This Layout", width=1000)
        self.chosen = session.layout
        self._session = session
        self._snapshot = session.snapshot
        self._first_previewed = session.record_selection.number or 0
        self.tasks = LatestTask(self, "layout")
        self._preview_timer = QTimer(self, singleShot=True, interval=80)
        self._preview_timer.timeout.connect(self._preview)

        known = {**store.built_in(), **store.saved()}
        starts = {f"Current: {self.chosen.title}": _CURRENT, "Detect afresh": None}
        starts |= {layout.title or name: name for name, layout in known.items()}
        self.start = controls.choice("Start from", starts)
        self.fields = LayoutForm(list(session.features))
        self.evidence = controls.named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Why this layout")
        self.evidence.setMinimumHeight(60)
        self.tiles = [ThumbnailLabel(_SIDE) for _ in range(_ROWS * _COLUMNS)]
        self.remember = QCheckBox("Use it for every dataset with these features, as")
        self.name = controls.named(QLineEdit(placeholderText="Name"), "Name of the saved layout")
        self._arrange()

        self.start.activated.connect(self._on_start_chosen)
        self.fields.edited.connect(self._preview_timer.start)
        self.name.textEdited.connect(lambda text: self.remember.setChecked(bool(text)))
        self.finished.connect(self.tasks.stop)
        self._start_with(self.chosen)

    @property
    def is_idle(self) -> bool:
        """Whether the preview is complete."""
        return not self._preview_timer.isActive() and not len(self.tasks)

    def gather(self) -> None:
        self.chosen = self._entered_layout()
        if not self.remember.isChecked():
            return
        name = self.name.text().strip()
        if not name:
            raise CuratorError("Give the layout a name.")
        for_others = replace(self.chosen, matches=tuple(self._session.features))
        self.chosen = store.save(for_others, name)

    def _arrange(self) -> None:
        settings = QVBoxLayout()
        settings.addWidget(controls.row(plain_text.label("Start from"), self.start, stretched=1))
        settings.addWidget(self.fields, 1)
        grid = QGridLayout()
        for position, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(position, _COLUMNS))
        preview = QVBoxLayout()
        preview.addWidget(
            controls.row(
                plain_text.label("Preview"),
                controls.push_button("Other Records", self._preview_other_records),
            )
        )
        preview.addLayout(grid)
        preview.addWidget(plain_text.label("Why this layout"))
        preview.addWidget(self.evidence, 1)
        both = QHBoxLayout()
        both.setSpacing(16)
        both.addLayout(settings, 1)
        both.addLayout(preview)
        self.column.insertLayout(0, both, 1)
        to_file = controls.push_button("Save to a File…", self._write_file)
        to_file.setToolTip("For --layout on the command line")
        self.form.addRow(controls.row(self.remember, self.name, to_file, stretched=1))

    def _entered_layout(self) -> Layout:
        layout = self.fields.entered_layout()
        store.validate(layout)
        start = self._starting_layout
        only_classes_differ = replace(layout, label=start.label, objects=start.objects) == start
        return layout if only_classes_differ else replace(layout, name="custom", title="Your own")

    def _start_with(self, layout: Layout) -> None:
        self._starting_layout = layout
        self.evidence.setPlainText("\n".join(f"• {explain(reason)}" for reason in layout.evidence))
        self.fields.show_layout(layout)

    def _on_start_chosen(self) -> None:
        name = self.start.currentData()
        if name == _CURRENT:
            self._start_with(self._snapshot.layout)
            return
        sample = self._snapshot.dataset.sample
        self.tasks.start(lambda _: resolve_layout(sample(), name), self._start_with, self._on_refusal)

    def _on_refusal(self, error: CuratorError) -> None:
        self.complain(explain(error))

    def _preview_other_records(self) -> None:
        self._first_previewed += len(self.tiles)
        self._preview()

    def _preview(self) -> None:
        try:
            snapshot = replace(self._snapshot, layout=self._entered_layout())
        except CuratorError as error:
            self.complain(explain(error))
            return
        self.complain("")
        count = len(snapshot)
        numbers = [(self._first_previewed + step) % count for step in range(min(len(self.tiles), count))]
        make = partial(make_thumbnail, snapshot, side=_SIDE, ratio=self.devicePixelRatioF())
        self.tasks.start(lambda _: list(map(make, numbers)), self._show_tiles, self._on_refusal)

    def _show_tiles(self, thumbnails: list[Thumbnail]) -> None:
        for tile, thumbnail in zip(self.tiles, thumbnails, strict=False):
            tile.show_thumbnail(thumbnail)

    def _write_file(self) -> None:
        with self.complaining():
            layout = self._entered_layout()
            if path := file_dialogs.new_file(self, "Save the Layout", "layout.toml", "Layouts (*.toml)"):
                store.write_layout(path, layout)

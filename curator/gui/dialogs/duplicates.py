"""Groups of duplicates side by side, one group at a time."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from curator.arrays import Ints
from curator.document import Drop, Edit, Snapshot
from curator.errors import CuratorError
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.thumbnails import Thumbnail, caption_of, paint_thumbnail
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.text import counted, size_text

_COLUMNS = 4
_SIDE = 250


class DuplicatesDialog(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        groups: Sequence[Ints],
        at: int,
        dismiss: Callable[[Ints], None],
    ) -> None:
        super().__init__(parent, "Duplicates", verb=None)
        self._session = session
        self._groups = groups
        self._at = at
        self._dismiss = dismiss
        self._task = LatestTask(self, "duplicates")
        self.heading = plain_text.label()
        self._columns = [
            (
                ThumbnailLabel(_SIDE),
                plain_text.label(muted=True),
                controls.push_button("Keep Only This", partial(self._keep, column)),
            )
            for column in range(min(max(map(len, groups)), _COLUMNS))
        ]
        grid = QGridLayout()
        for column, parts in enumerate(self._columns):
            for row, widget in enumerate(parts):
                grid.addWidget(widget, row, column)
            parts[1].setFixedSize(_SIDE, 3 * self.fontMetrics().lineSpacing())
        self._back, self._on = (
            controls.push_button(text, partial(self._turn, by))
            for text, by in (("Previous", -1), ("Next", 1))
        )
        self.form.addRow(controls.row(self.heading, self._back, self._on))
        self.form.addRow(grid)
        best = controls.push_button("Keep the Best, Drop the Rest", partial(self._keep, 0))
        for button in (controls.push_button("Not Duplicates", self._pass_over), best):
            self.buttons.addButton(button, self.buttons.ButtonRole.ActionRole)
        self.ok.setAutoDefault(False)
        best.setDefault(True)
        best.setFocus()
        self.finished.connect(self._task.stop)
        self._turn(0)

    @property
    def is_idle(self) -> bool:
        return not len(self._task)

    def _turn(self, by: int) -> None:
        if self._at + by == len(self._groups):
            self.reject()
            return
        self._at += by
        group = self._groups[self._at]
        more = f" The best {_COLUMNS} are shown." if len(group) > _COLUMNS else ""
        self.heading.setText(
            f"Group {self._at + 1:,} of {len(self._groups):,}: {counted(len(group), 'record')}.{more}"
        )
        self._back.setEnabled(self._at > 0)
        self._on.setEnabled(self._at + 1 < len(self._groups))
        describe = partial(_describe, self._session.snapshot, ratio=self.devicePixelRatioF())
        self._task.start(
            lambda progress: list(map(describe, group[:_COLUMNS].tolist())),
            self._show,
            lambda e: self.complain(str(e)),
        )

    def _show(self, members: list[tuple[Thumbnail, str]]) -> None:
        for column, (picture, facts, keep) in enumerate(self._columns):
            keep.setVisible(column < len(members))
            picture.show_thumbnail(members[column][0]) if column < len(members) else picture.clear()
            facts.setText(
                ("The best: " if column == 0 else "") + members[column][1] if column < len(members) else ""
            )

    def _keep(self, column: int) -> None:
        group = self._groups[self._at]
        with self.complaining():
            if self._session.snapshot.is_dropped(int(group[column])):
                raise CuratorError("That one is dropped already. Undo that first, or none would be left.")
            self._session.apply(Edit.on("Drop duplicates", group[group != group[column]], Drop()))
            self._turn(1)

    def _pass_over(self) -> None:
        with self.complaining():
            self._dismiss(self._groups[self._at])
            self._turn(1)


def _describe(snapshot: Snapshot, number: int, ratio: float) -> tuple[Thumbnail, str]:
    shown = LoadedRecord.load(snapshot, number, at_most=round(_SIDE * ratio))
    annotation = shown.frame.annotation
    state = " (dropped)" if snapshot.is_dropped(number) else ""
    image = (
        "" if shown.problem else f"{shown.frame.image.description()}, {size_text(len(shown.origin or b''))}"
    )
    objects = ": ".join(
        filter(None, [counted(len(annotation), "object") if len(annotation) else "", caption_of(annotation)])
    )
    return Thumbnail(
        paint_thumbnail(shown, _SIDE, ratio), "", shown.problem
    ), f"record {number}{state}\n{image}\n{objects}"

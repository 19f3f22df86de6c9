"""Groups of duplicates side by side, one group at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton, QWidget

from curator.arrays import Ints
from curator.document import Snapshot
from curator.gui.dialogs.thumbnail_label import ThumbnailLabel
from curator.gui.render.thumbnails import Thumbnail, caption_of, paint_thumbnail
from curator.gui.state.current_record import LoadedRecord
from curator.gui.state.remedies import explain
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.gui.workers.tasks import LatestTask
from curator.text import counted, size_text

_COLUMNS = 4
_SIDE = 250


class _Column(NamedTuple):
    """The widgets for one record of a group."""

    picture: ThumbnailLabel
    facts: QLabel
    keep: QPushButton


class _Member(NamedTuple):
    thumbnail: Thumbnail
    facts: str


class DuplicatesDialog(FormDialog):
    """Asks about each group in turn, from the one at `start`. A group lists its best record first.

    Each answer goes at once to `keep_only(group, record)` or `dismiss(group)`, which may refuse it.
    """

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        groups: Sequence[Ints],
        start: int,
        keep_only: Callable[[Ints, int], None],
        dismiss: Callable[[Ints], None],
    ) -> None:
        super().__init__(parent, "Duplicates", verb=None)
        self._session = session
        self._groups = groups
        self._position = start
        self._keep_only = keep_only
        self._dismiss = dismiss
        self._task = LatestTask(self, "duplicates")

        self.heading = plain_text.label()
        self._previous = controls.push_button("Previous", partial(self._step, -1))
        self._next = controls.push_button("Next", partial(self._step, 1))
        self.form.addRow(controls.row(self.heading, self._previous, self._next))
        largest_group = max(map(len, groups))
        self._columns = [self._make_column(place) for place in range(min(largest_group, _COLUMNS))]
        grid = QGridLayout()
        for place, column in enumerate(self._columns):
            for row, widget in enumerate(column):
                grid.addWidget(widget, row, place)
        self.form.addRow(grid)

        keep_best = controls.push_button("Keep the Best, Drop the Rest", partial(self._on_keep, 0))
        for button in (controls.push_button("Not Duplicates", self._on_dismiss), keep_best):
            self.buttons.addButton(button, self.buttons.ButtonRole.ActionRole)
        self.ok.setAutoDefault(False)
        keep_best.setDefault(True)
        keep_best.setFocus()
        self.finished.connect(self._task.stop)
        self._show_group()

    @property
    def is_idle(self) -> bool:
        """Whether the pictures are all there."""
        return not len(self._task)

    @property
    def _group(self) -> Ints:
        return self._groups[self._position]

    def _make_column(self, place: int) -> _Column:
        facts = plain_text.label(muted=True)
        facts.setFixedSize(_SIDE, 3 * self.fontMetrics().lineSpacing())
        keep = controls.push_button("Keep Only This", partial(self._on_keep, place))
        return _Column(ThumbnailLabel(_SIDE), facts, keep)

    def _step(self, by: int) -> None:
        """Go to a neighbouring group. After the last, the dialog closes."""
        if self._position + by == len(self._groups):
            self.reject()
            return
        self._position += by
        self._show_group()

    def _show_group(self) -> None:
        group = self._group
        heading = f"Group {self._position + 1:,} of {len(self._groups):,}: {counted(len(group), 'record')}."
        if len(group) > _COLUMNS:
            heading += f" The best {_COLUMNS} are shown."
        self.heading.setText(heading)
        self._previous.setEnabled(self._position > 0)
        self._next.setEnabled(self._position + 1 < len(self._groups))
        for place, column in enumerate(self._columns):
            column.keep.setVisible(place < len(group))
        load = partial(_load_member, self._session.snapshot, ratio=self.devicePixelRatioF())
        self._task.start(
            lambda progress: [load(number) for number in group[:_COLUMNS].tolist()],
            self._show_members,
            lambda error: self.complain(explain(error)),
        )

    def _show_members(self, members: list[_Member]) -> None:
        for column in self._columns:
            column.picture.clear()
            column.facts.clear()
        for column, member in zip(self._columns, members, strict=False):
            column.picture.show_thumbnail(member.thumbnail)
            column.facts.setText(member.facts)
        self._columns[0].facts.setText(f"The best: {members[0].facts}")

    def _on_keep(self, place: int) -> None:
        with self.complaining():
            self._keep_only(self._group, int(self._group[place]))
            self._step(1)

    def _on_dismiss(self) -> None:
        with self.complaining():
            self._dismiss(self._group)
            self._step(1)


def _load_member(snapshot: Snapshot, number: int, ratio: float) -> _Member:
    """Paint a record, and describe it in three lines: its number, its image and its objects."""
    shown = LoadedRecord.load(snapshot, number, at_most=round(_SIDE * ratio))
    annotation = shown.frame.annotation
    title = f"record {number} (dropped)" if snapshot.is_dropped(number) else f"record {number}"
    image = ""
    if not shown.problem:
        image = f"{shown.frame.image.description()}, {size_text(len(shown.origin or b''))}"
    count = counted(len(annotation), "object") if len(annotation) else ""
    objects = ": ".join(filter(None, [count, caption_of(annotation)]))
    thumbnail = Thumbnail(paint_thumbnail(shown, _SIDE, ratio), "", shown.problem)
    return _Member(thumbnail, f"{title}\n{image}\n{objects}")

"""Copies of one picture side by side, one group at a time: within a dataset, or leaked from another."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from curator.arrays import Ints
from curator.document import Snapshot
from curator.gui.dialogs.side_by_side import Member, SideBySide
from curator.gui.state.session import Session
from curator.gui.widgets import controls, plain_text
from curator.gui.widgets.form_dialog import FormDialog
from curator.text import counted

_MOST_PANES = 3
_SHARE_OF_WINDOW = 0.94


class _CopiesDialog(FormDialog):
    """Asks about each of `count` groups in turn. A subclass shows the one at `position`."""

    def __init__(self, parent: QWidget, title: str, panes: int, count: int, start: int) -> None:
        super().__init__(parent, title, verb=None)
        self.position = start
        self.count = count
        self.heading = plain_text.ElidedLabel()
        self.pictures = SideBySide(panes)
        self._previous = controls.push_button("Previous", partial(self._step, -1))
        self._next = controls.push_button("Next", partial(self._step, 1))
        self._previous.setShortcut("PgUp")
        self._next.setShortcut("PgDown")
        self.form.addRow(controls.row(self.heading, self.pictures.zoom_buttons, self._previous, self._next))
        self.column.insertWidget(1, self.pictures, 1)
        self.ok.setAutoDefault(False)
        self.pictures.failed.connect(self.complain)
        self.finished.connect(self.pictures.stop)
        self.resize(parent.window().size() * _SHARE_OF_WINDOW)

    @property
    def is_idle(self) -> bool:
        """Whether the pictures are all there."""
        return self.pictures.is_idle

    def _show_group(self) -> None:
        raise NotImplementedError

    def _add_answer(self, text: str, act: Callable[[], object], is_default: bool = False) -> None:
        button = controls.push_button(text, partial(self._answer, act))
        self.buttons.addButton(button, self.buttons.ButtonRole.ActionRole)
        if is_default:
            button.setDefault(True)
            button.setFocus()

    def _answer(self, act: Callable[[], object]) -> None:
        with self.complaining():
            act()
            self._step(1)

    def _step(self, by: int) -> None:
        """Go to a neighbouring group. After the last, the dialog closes."""
        if self.position + by == self.count:
            self.reject()
            return
        self.position += by
        self.complain("")
        self._previous.setEnabled(self.position > 0)
        self._next.setEnabled(self.position + 1 < self.count)
        self._show_group()


class DuplicatesDialog(_CopiesDialog):
    """Shows each group's best record beside its copies, from the group at `start`.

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
        super().__init__(parent, "Duplicates", min(max(map(len, groups)), _MOST_PANES), len(groups), start)
        self._session = session
        self._groups = groups
        self._keep_only = keep_only
        self._ranks: list[int] = []
        """The places in the group of the records on show."""
        for place, pane in enumerate(self.pictures.panes):
            keep = partial(self._keep, place)
            pane.column.addWidget(controls.push_button("Keep Only This", partial(self._answer, keep)))
        self._more = controls.push_button("More Copies", self._show_more)
        self.buttons.addButton(self._more, self.buttons.ButtonRole.ResetRole)
        self._add_answer("Not Duplicates", lambda: dismiss(self._group))
        self._add_answer("Keep the Best, Drop the Rest", partial(self._keep, 0), is_default=True)
        self._step(0)

    @property
    def _group(self) -> Ints:
        return self._groups[self.position]

    def _show_group(self) -> None:
        size = len(self._group)
        self.heading.setText(f"Group {self.position + 1:,} of {self.count:,}: {counted(size, 'record')}.")
        self._more.setVisible(size > _MOST_PANES)
        self._show_copies(1)

    def _show_more(self) -> None:
        following = self._ranks[-1] + 1
        self._show_copies(following if following < len(self._group) else 1)

    def _show_copies(self, first: int) -> None:
        group = self._group
        self._ranks = [0, *range(first, len(group))[: _MOST_PANES - 1]]
        members = []
        for rank in self._ranks:
            role = f"Copy {rank:,} of {len(group) - 1:,}" if rank else "The best"
            members.append(Member(self._session.snapshot, int(group[rank]), role))
        self.pictures.show_members(members)

    def _keep(self, place: int) -> None:
        self._keep_only(self._group, int(self._group[self._ranks[place]]))


class LeaksDialog(_CopiesDialog):
    """Shows each leaked record beside its match in the `other` dataset. `pairs` has a row of both numbers.

    Each answer goes at once to `drop(records)` or `dismiss(records)`, which may refuse it.
    """

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        other: Snapshot,
        pairs: Ints,
        start: int,
        drop: Callable[[Ints], None],
        dismiss: Callable[[Ints], None],
    ) -> None:
        super().__init__(parent, "Leaks", 2, len(pairs), start)
        self._session = session
        self._other = other
        self._pairs = pairs
        self._add_answer("Not a Leak", lambda: dismiss(pairs[self.position, :1]))
        self._add_answer("Drop from This Dataset", lambda: drop(pairs[self.position, :1]), is_default=True)
        self._step(0)

    def _show_group(self) -> None:
        ours, theirs = self._pairs[self.position].tolist()
        self.heading.setText(f"Leak {self.position + 1:,} of {self.count:,}.")
        here = Member(self._session.snapshot, ours, "This dataset")
        self.pictures.show_members([here, Member(self._other, theirs, "The other")])

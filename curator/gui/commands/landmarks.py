"""Placing landmarks: storing the points, and keeping them when the user turns to something else."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from curator.arrays import Array
from curator.document import Edit, SetFeatures
from curator.errors import CuratorError
from curator.gui.canvas.tools.drawing_tools import LandmarkTool
from curator.gui.commands.context import Context
from curator.gui.commands.objects import needs_every_point
from curator.gui.widgets import message_boxes
from curator.layouts import UNLABELLED, Editor
from curator.layouts.skeletons import Skeleton
from curator.text import counted

_PART_OF_PLACING = ("place.", "undo", "redo", "delete", "escape")
_ONLY_LOOKING = ("zoom.", "panel.", "theme.", "help.", "hide.all", "page.editor")
_NAN_WARNING = "This layout can mark a missing point only with NaN, which most trainers cannot take."


class Placing(LandmarkTool):
    """Asks for an object's unlabelled points; or for all of them, if it has none such."""

    def __init__(
        self, context: Context, skeleton: Skeleton, index: int | None, relabel: Callable[[Editor], None]
    ) -> None:
        """With no `index`, the points make a new object. `relabel` becomes part of the edit."""
        assert context.session.shown is not None
        self._context = context
        self._shown = context.session.shown
        self._index = index
        self._relabel = relabel
        annotation = self._shown.frame.annotation
        self._old_points: Array = np.full((len(skeleton.points), 2), np.nan)
        self._old_states: Array = np.full(len(skeleton.points), UNLABELLED)
        if index is not None and index < len(annotation.points):
            self._old_points = annotation.points[index]
            self._old_states = annotation.visibility[index]
        super().__init__(context.session, skeleton, self._old_points, self._old_states)

    def finish(self) -> None:
        if self._may_store(self._points):
            with self.session.reporting_errors():
                self._store(self._points, self._states)
            self.discard()
        else:
            self.ask_again_for_missing()

    def discard(self) -> None:
        """End the placing, and store nothing more."""
        self.forget_points()
        self._context.shell.canvas.use(None)

    def may_stop(self) -> bool:
        """End the placing with the points so far stored, unless the user would rather go on."""
        if self._may_store(self._with_old_points()[0]):
            with self.session.reporting_errors():
                self._store_so_far()
            self.discard()
        return self._context.shell.canvas.tool is not self

    def leave(self) -> None:
        """It is too late to ask, so the points so far are stored, or the user is told why not."""
        if not self.placed_count:
            return
        try:
            if self._count_unstorable(self._with_old_points()[0]):
                raise CuratorError("This layout needs every point.")
            self._store_so_far()
        except CuratorError as error:
            lost = counted(self.placed_count, "landmark")
            self.session.refused.emit(f"The {lost} that you placed could not be stored. {error}")

    def _with_old_points(self) -> tuple[Array, Array]:
        """The points and their states, where those not yet asked for are as the record has them."""
        points = self._points.copy()
        states = self._states.copy()
        waiting = self._due[self._done :]
        points[waiting] = self._old_points[waiting]
        states[waiting] = self._old_states[waiting]
        return points, states

    def _count_unstorable(self, points: Array) -> int:
        if not self.placed_count or not needs_every_point(self.session):
            return 0
        return int(np.isnan(points).any(axis=1).sum())

    def _may_store(self, points: Array) -> bool:
        """Ask about missing points that only NaN could stand for."""
        if not (missing := self._count_unstorable(points)):
            return True
        question = f"Leave {counted(missing, 'landmark')} out?"
        return not message_boxes.confirm(
            self._context.parent, question, _NAN_WARNING, safe="Keep Placing", other="Store NaN"
        )

    def _store_so_far(self) -> None:
        count = counted(self.placed_count, "landmark")
        self._store(*self._with_old_points())
        self.session.status_message.emit(f"Kept the {count} that you placed on record {self._shown.number}.")

    def _store(self, points: Array, states: Array) -> None:
        """Edit the record on which the placing began, which may be on show no longer."""
        if not self.placed_count:
            return
        began = self._shown
        snapshot = self.session.snapshot
        if snapshot.dataset is not began.snapshot.dataset and len(snapshot) != len(began.snapshot):
            raise CuratorError("The records were renumbered meanwhile.")
        editor = Editor(began.updated(snapshot).frame)
        if len(editor.annotation) != len(began.frame.annotation):
            raise CuratorError("The record's objects changed meanwhile.")
        self._relabel(editor)
        if self._index is None:
            editor.add_points(points, states)
        else:
            editor.set_points(self._index, points, states)
        self.forget_points()
        if changes := editor.changes:
            self.session.apply(Edit.on("Place landmarks", began.number, SetFeatures(changes)))


def under_way(context: Context) -> Placing | None:
    tool = context.shell.canvas.tool
    return tool if isinstance(tool, Placing) else None


def has_unstored_points(context: Context) -> bool:
    placing = under_way(context)
    return placing is not None and placing.placed_count > 0


def may_stop(context: Context) -> bool:
    """Store any points that have been placed. False if the user would rather go on placing."""
    placing = under_way(context)
    return placing is None or not placing.placed_count or placing.may_stop()


def may_run(context: Context, action_id: str) -> bool:
    """Any action that is no part of placing, and does more than change the view, ends it first."""
    return action_id.startswith(_PART_OF_PLACING + _ONLY_LOOKING) or may_stop(context)


def undo(context: Context) -> None:
    """Take back the latest point; or, if none has been placed, the latest edit."""
    placing = under_way(context)
    if placing and placing.can_go_back:
        placing.back()
    else:
        context.session.undo()


def redo(context: Context) -> None:
    placing = under_way(context)
    if placing and placing.can_go_forward:
        placing.forward()
    elif may_stop(context):
        context.session.redo()


def skip(context: Context) -> None:
    if placing := under_way(context):
        placing.skip()


def finish(context: Context) -> None:
    if placing := under_way(context):
        placing.finish()


def cancel(context: Context) -> None:
    """Esc is the one way to drop placed points, and it asks first."""
    if (placing := under_way(context)) is None:
        return
    question = f"Discard the {counted(placing.placed_count, 'landmark')} that you placed?"
    if not placing.placed_count or message_boxes.ask(
        context.parent, question, "", "Discard", refusal="Keep Placing"
    ):
        placing.discard()

"""An object's landmarks while they are being placed, one after another."""

import numpy as np

from curator.arrays import Array, Floats
from curator.geometry import UNLABELLED
from curator.layouts import Layout


def needs_every_point(layout: Layout) -> bool:
    """Say whether a layout is a fixed list, in which a trainer cannot be told that one point is missing."""
    spec = layout.landmarks
    return spec is not None and spec.single and not spec.visibility and spec.order != "xyv"


class KeypointDraft:
    """Asks for the unlabelled points in turn; or for all of them, if none is unlabelled."""

    def __init__(self, points: Array, visibility: Array, count: int | None = None) -> None:
        """Only the first `count` points are asked for, where a class has fewer than there is room for."""
        self._count = count
        self._old_points = points
        self._old_visibility = visibility
        self.points = points.copy()
        """A point that is skipped, or not yet placed, is NaN."""
        self.visibility = visibility.copy()
        if not self._is_missing.any():
            self.points[:count] = np.nan
            self.visibility[:count] = UNLABELLED
        self.queue: list[int] = np.flatnonzero(self._is_missing).tolist()
        """The points to ask for, in order."""
        self.answered = 0
        """How many of those have been placed or skipped."""
        self._undone: list[tuple[Floats, int]] = []

    @property
    def next_point(self) -> int | None:
        """The point that is asked for now, or None once all are answered."""
        return self.queue[self.answered] if self.answered < len(self.queue) else None

    @property
    def placed_count(self) -> int:
        """How many points the user has placed."""
        answered = self.queue[: self.answered]
        return int((~self._is_missing[answered]).sum())

    @property
    def can_redo(self) -> bool:
        """Whether an answer has been taken back, and none given since."""
        return bool(self._undone)

    def put(self, at: Floats, visibility: int) -> None:
        """Answer for the next point."""
        self._undone.clear()
        self._answer(at, visibility)

    def undo(self) -> None:
        """Take back the latest answer."""
        self.answered -= 1
        point = self.queue[self.answered]
        self._undone.append((self.points[point].copy(), int(self.visibility[point])))
        self.points[point] = np.nan
        self.visibility[point] = UNLABELLED

    def redo(self) -> None:
        """Give again the answer that was taken back last."""
        self._answer(*self._undone.pop())

    def ask_again_for_missing(self) -> None:
        """Move the skipped points to the end of the queue, as unanswered."""
        is_missing = self._is_missing
        self.queue.sort(key=lambda point: bool(is_missing[point]))
        self.answered = len(self.queue) - int(is_missing.sum())
        self._undone.clear()

    def merge_with_old(self) -> tuple[Array, Array]:
        """Return the points and their visibility, with the unanswered ones as the record has them."""
        points = self.points.copy()
        visibility = self.visibility.copy()
        unanswered = self.queue[self.answered :]
        points[unanswered] = self._old_points[unanswered]
        visibility[unanswered] = self._old_visibility[unanswered]
        return points, visibility

    def reopen(self) -> None:
        """Count the stored points as placed again, all but the last."""
        self.answered = len(self.queue)
        self.undo()

    def forget(self) -> None:
        """Count no point as placed, because they have been stored or discarded."""
        self.answered = 0

    @property
    def _is_missing(self) -> Array:
        return np.asarray(np.isnan(self.points[: self._count]).any(axis=1))

    def _answer(self, at: Floats, visibility: int) -> None:
        point = self.queue[self.answered]
        self.points[point] = at
        self.visibility[point] = visibility
        self.answered += 1

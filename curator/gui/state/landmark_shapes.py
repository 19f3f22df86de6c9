"""Which shape a dataset's landmarks usually have."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject

from curator.arrays import Floats
from curator.document import Snapshot
from curator.errors import CuratorError
from curator.gui.state.session import Session
from curator.jobs import Progress
from curator.layouts.mean_shapes import mean_shape, relative_sets
from curator.layouts.skeletons import Skeleton
from curator.text import counted

_REACH = 100
"""How many records on either side are searched for landmarks."""
_ENOUGH_SETS = 100
_FEWEST_SETS = 5
"""With fewer sets than this, a skeleton's own shape is the better guess."""


def find_mean_shape(
    snapshot: Snapshot, near: int, skeleton: Skeleton, progress: Progress
) -> tuple[Floats, str]:
    """Return the shape to fit into a box, and words that say where it comes from.

    The dataset's own comes first, because datasets differ in how tightly their boxes are drawn.
    """
    numbers = range(max(near - _REACH, 0), min(near + _REACH + 1, len(snapshot)))
    sets: list[Floats] = []
    for number in progress.over(sorted(numbers, key=lambda number: abs(number - near))):
        with suppress(CuratorError):  # A record that cannot be read has nothing to add.
            sets += relative_sets(snapshot.frame(number).annotation, len(skeleton.points), skeleton.classes)
        if len(sets) >= _ENOUGH_SETS:
            break
    shape = mean_shape(sets)
    if shape is not None and (len(sets) >= _FEWEST_SETS or not skeleton.shape):
        return shape, f"the mean shape of {counted(len(sets), 'nearby object')}"
    if skeleton.shape:
        return np.array(skeleton.shape), f"the usual shape of {skeleton.name}"
    raise CuratorError("This skeleton has no mean shape yet. Place every landmark of one object first.")


class SeenShape(QObject):
    """The latest whole set of landmarks that was on show, for drawing a skeleton that has no shape."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._latest: Floats | None = None
        session.shown_changed.connect(self._look)

    def shape_of(self, skeleton: Skeleton) -> Floats | None:
        """Return the skeleton's own shape, or else one that has been seen."""
        if skeleton.shape:
            return np.array(skeleton.shape)
        if self._latest is not None and len(self._latest) == len(skeleton.points):
            return self._latest
        return None

    def _look(self) -> None:
        if self._session.shown is None:
            self._latest = None
            return
        points = self._session.shown.frame.annotation.points
        whole = points[np.isfinite(points).all(axis=(1, 2))]
        if len(whole):
            self._latest = whole[-1]
